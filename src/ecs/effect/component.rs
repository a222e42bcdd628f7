//! The copy of an instance that the game reads.

use std::{fmt, sync::Arc, time::Duration};

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use super::{removal::end_on_removal, unbound::note_if_unbound};
use crate::{
    definition::{EffectDefinition, EffectId, StatId, Tag},
    engine::effect::{Instance, Status, known},
    format::{v3::EffectRecord, world_effect},
    time::{Binding, Clocked, Moment},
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
pub struct Effect(pub(crate) Clocked<Instance>);

impl Effect {
    /// Which effect this is.
    pub fn id(&self) -> EffectId {
        self.0.id()
    }

    /// Its definition. Without one, as after a hot reload that removed it, it only counts down.
    pub fn definition(&self) -> Option<&EffectDefinition> {
        self.0.definition().map(Arc::as_ref)
    }

    /// The time left, before any `rate`, or `None` if it is permanent.
    pub fn remaining(&self) -> Option<Duration> {
        self.0.remaining_at(self.0.now()).map(Duration::from)
    }

    /// The time left at its current `rate`. `None` if it is permanent, or its rate is 0.
    pub fn remaining_at_rate(&self) -> Option<Duration> {
        self.0.until_end(self.0.now()).map(Duration::from)
    }

    /// The time that a full bar stands for, or `None` if it is permanent.
    pub fn duration(&self) -> Option<Duration> {
        self.0.total.map(Duration::from)
    }

    /// The share of its duration that is left, from 1 down to 0. A permanent effect stays at 1.
    pub fn fraction_remaining(&self) -> f32 {
        let times = self.0.remaining_at(self.0.now()).zip(self.0.total);
        times.map_or(1.0, |(left, total)| left.share_of(total) as f32)
    }

    /// How many stacks it has.
    pub fn stacks(&self) -> u32 {
        self.0.stacks
    }

    /// The factor on its ticks and modifiers.
    pub fn magnitude(&self) -> f64 {
        self.0.magnitude
    }

    /// Who applied it, for as long as that entity lives.
    pub fn source(&self) -> Option<Entity> {
        known(self.0.source)
    }

    /// The other entity of the use or the rule by which its actor last applied it to itself, as for a cast.
    pub fn target(&self) -> Option<Entity> {
        known(self.0.target())
    }

    /// A stat of its source, as the latest application captured it. Those that its formulas, or
    /// those of its follow-ups, read are captured, and others may not be.
    pub fn source_stat(&self, stat: impl Into<StatId>) -> Option<f64> {
        self.0.captured().get(stat.into())
    }

    /// What one tick is worth now, with its stacks and magnitude. `None` if it has no `tick`.
    pub fn tick_amount(&self) -> Option<f64> {
        self.0.tick_worth()
    }

    /// The time between its ticks at their current rate. `None` if it has no period, or that rate is 0.
    pub fn tick_period(&self) -> Option<Duration> {
        self.0.tick_period().map(Duration::from)
    }

    /// Whether its definition has this tag.
    pub fn has_tag(&self, tag: impl Into<Tag>) -> bool {
        self.0.has_tag(tag.into())
    }

    /// Whether it modifies, ticks and blocks: it is defined, not suppressed and not ended.
    pub fn is_acting(&self) -> bool {
        self.0.acting().is_some()
    }

    /// Whether it is outranked in its exclusive group, another effect `suppresses` it, or what it
    /// `requires` is missing.
    pub fn is_suppressed(&self) -> bool {
        self.0.status == Status::Suppressed
    }

    /// Whether it is suppressed in a group with `queue`, and so stands still.
    pub fn is_queued(&self) -> bool {
        self.0.is_queued()
    }

    /// Whether it has ended, and is about to be despawned.
    pub fn is_ended(&self) -> bool {
        self.0.is_ended()
    }

    /// An unbound copy.
    #[inline]
    pub(crate) fn new(instance: Instance) -> Self {
        let now = instance.as_of;
        Self(Clocked::new(instance, now))
    }

    /// That of an instance whose actor's time is `now`.
    pub(in crate::ecs) fn of(instance: &Instance, now: Moment, binding: &Binding) -> Self {
        let mut copy = Clocked::new(instance.clone(), now);
        copy.bind(binding);
        copy.start(now, None);
        Self(copy)
    }

    /// Marks it as the plugin's own, and starts its count from its instance.
    #[inline]
    pub(super) fn bind(&mut self, binding: &Binding) {
        self.0.bind(binding);
        self.0.start(self.0.as_of, None);
    }

    /// Whether the plugin has written it. If not, the game has put it here by a load or a clone.
    #[inline]
    pub(crate) fn is_bound(&self) -> bool {
        self.0.binding().is_bound()
    }

    /// As it is now, for this entity.
    pub(crate) fn to_instance(&self, entity: Entity) -> Instance {
        let mut instance = Instance::clone(&self.0);
        instance.pass_to(self.0.now());
        instance.entity = entity;
        instance
    }
}

/// Every load and clone maps entities, so this is where the instance stops acting until it is bound.
impl MapEntities for Effect {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        *self = Self::new(self.to_instance(self.0.entity));
        if let Some(source) = self.source() {
            self.0.source = Some(mapper.get_mapped(source));
        }
        if let Some(target) = self.target() {
            self.0.set_target(Some(mapper.get_mapped(target)));
        }
        if !self.is_ended() {
            self.0.status = Status::Unbound;
        }
    }
}

impl From<Effect> for world_effect::Effect {
    fn from(Effect(copy): Effect) -> Self {
        Self {
            state: EffectRecord::new(&copy, copy.now(), |entity| entity),
            ended: copy.is_ended(),
        }
    }
}

impl From<world_effect::Effect> for Effect {
    fn from(stored: world_effect::Effect) -> Self {
        let mut instance = stored.state.to_instance(|&entity| entity);
        if stored.ended {
            instance.status = Status::Ended;
        }
        Self::new(instance)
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
            .field("status", &self.0.status)
            .finish_non_exhaustive()
    }
}
