use std::{fmt, sync::Arc, time::Duration};

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use super::state::{EffectState, Status};
use crate::{
    definition::{EffectDefinition, EffectId, StatId, Tag},
    effect::{
        end::removal::end_on_removal, load::unbound::note_if_unbound, time::pending::EffectTimer,
    },
    format::world_effect,
    time::{Cycle, Span},
};

/// One instance of an effect, on an entity of its own that [`EffectOf`](crate::effect::EffectOf) relates
/// to its actor.
///
/// Counting down does not trip change detection. A refresh, a stack, a new rate or a jump in time
/// does.
#[derive(Component, Clone, Reflect, Serialize, Deserialize)]
#[component(on_add = note_if_unbound, on_remove = end_on_removal, map_entities)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "world_effect::Effect", into = "world_effect::Effect")]
pub struct Effect {
    pub(in crate::effect) timer: EffectTimer,
    /// Boxed, so that the frame's pass over every effect reads 16 bytes of each.
    pub(in crate::effect) state: Box<EffectState>,
}

impl Effect {
    /// Which effect this is.
    pub fn id(&self) -> EffectId {
        self.state.id()
    }

    /// Its definition. Without one, as after a hot reload that removed it, it only counts down.
    pub fn definition(&self) -> Option<&EffectDefinition> {
        self.state.definition().map(Arc::as_ref)
    }

    /// The time left, before any `rate`, or `None` if it is permanent.
    pub fn remaining(&self) -> Option<Duration> {
        self.remaining_span().map(Duration::from)
    }

    /// The time left at its current `rate`. `None` if it is permanent, or its rate is 0.
    pub fn remaining_at_rate(&self) -> Option<Duration> {
        Some((self.state.until_end()? - self.pending_time()).into())
    }

    /// The time that a full bar stands for, or `None` if it is permanent.
    pub fn duration(&self) -> Option<Duration> {
        self.state.total.map(Duration::from)
    }

    /// The share of its duration that is left, from 1 down to 0. A permanent effect stays at 1.
    pub fn fraction_remaining(&self) -> f32 {
        let times = self.remaining_span().zip(self.state.total);
        times.map_or(1.0, |(left, total)| left.share_of(total) as f32)
    }

    /// How many stacks it has.
    pub fn stacks(&self) -> u32 {
        self.state.stacks
    }

    /// The factor on its ticks and modifiers.
    pub fn magnitude(&self) -> f64 {
        self.state.magnitude
    }

    /// Who applied it, for as long as that entity lives.
    pub fn source(&self) -> Option<Entity> {
        self.state.known_source()
    }

    /// A stat of its source, as the latest application captured it. Those that its formulas, or
    /// those of its follow-ups, read are captured, and others may not be.
    pub fn source_stat(&self, stat: impl Into<StatId>) -> Option<f64> {
        self.state.captured().get(stat.into())
    }

    /// What one tick is worth now, with its stacks and magnitude. `None` if it has no `tick`.
    pub fn tick_amount(&self) -> Option<f64> {
        self.state.tick_worth()
    }

    /// The time between its ticks at their current rate. `None` if it has no period, or that rate is 0.
    pub fn tick_period(&self) -> Option<Duration> {
        let whole = Cycle::new(self.state.period()?, self.state.tick?.rate);
        whole.until_due().map(Duration::from)
    }

    /// Whether its definition has this tag.
    pub fn has_tag(&self, tag: impl Into<Tag>) -> bool {
        self.state.has_tag(tag.into())
    }

    /// Whether it modifies, ticks and blocks: it is defined, not suppressed and not ended.
    pub fn is_acting(&self) -> bool {
        self.state.acting().is_some()
    }

    /// Whether it is outranked in its exclusive group, another effect `suppresses` it, or what it
    /// `requires` is missing.
    pub fn is_suppressed(&self) -> bool {
        self.state.status == Status::Suppressed
    }

    /// Whether it has ended, and is about to be despawned.
    pub fn is_ended(&self) -> bool {
        self.state.is_ended()
    }

    /// Whether it has ended with time left, or while it was permanent.
    pub(crate) fn has_ended_early(&self) -> bool {
        self.is_ended() && self.state.remaining != Some(Span::ZERO)
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.state.status == Status::Frozen
    }

    pub(crate) fn shared_definition(&self) -> Option<&Arc<EffectDefinition>> {
        self.state.definition()
    }

    pub(crate) fn serial(&self) -> u64 {
        self.state.serial
    }

    pub(crate) fn is_unbound(&self) -> bool {
        self.state.status == Status::Unbound
    }
}

/// Every load and clone maps entities, so this is where the instance is marked as unbound.
impl MapEntities for Effect {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.catch_up(Span::ZERO, |state, _| {
            if let Some(source) = state.known_source() {
                state.source = Some(mapper.get_mapped(source));
            }
            if !state.is_ended() {
                state.status = Status::Unbound;
            }
        });
    }
}

impl fmt::Debug for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Effect")
            .field("id", &self.id())
            .field("remaining", &self.remaining())
            .field("duration", &self.duration())
            .field("stacks", &self.stacks())
            .field("magnitude", &self.magnitude())
            .field("source", &self.source())
            .field("status", &self.state.status)
            .finish_non_exhaustive()
    }
}
