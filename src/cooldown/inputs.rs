//! What the formulas of an actor's cooldowns read.

use std::{sync::Arc, time::Duration};

use bevy::prelude::*;

use crate::{
    definition::{CooldownDefinition, EffectDefinition, EffectFilter, Variable},
    effect::{Effect, Effects},
    pool::Pools,
    stat::{Stats, live_value, stat_value},
    time::{Rate, Span},
};

#[derive(Clone, Copy, Default)]
pub(super) struct Inputs<'a> {
    pub(super) stats: Option<&'a Stats>,
    pub(super) effects: &'a [SeenEffect],
    pub(super) pools: Option<&'a Pools>,
}

/// An instance that some cooldown depends on. It is read before the actor is borrowed for a change.
pub(crate) struct SeenEffect {
    pub(super) definition: Arc<EffectDefinition>,
    stacks: u32,
    pub(super) is_acting: bool,
    /// At its current rate.
    pub(super) until_end: Option<Duration>,
}

impl SeenEffect {
    /// Oldest first, without frozen ones.
    #[inline]
    pub(super) fn all<'a>(
        list: Option<&Effects>,
        get: impl Fn(Entity) -> Option<&'a Effect>,
    ) -> Vec<Self> {
        let Some(list) = list else {
            return Vec::new();
        };
        let seen = list
            .candidates(EffectFilter::READ_BY_COOLDOWNS)
            .filter_map(|instance| {
                let effect = get(instance).filter(|it| !it.is_frozen() && !it.is_ended())?;
                Some(Self {
                    definition: effect.shared_definition()?.clone(),
                    stacks: effect.stacks(),
                    is_acting: effect.is_acting(),
                    until_end: effect.remaining_at_rate(),
                })
            });
        seen.collect()
    }

    pub(crate) fn on(world: &World, actor: Entity) -> Vec<Self> {
        Self::all(world.get(actor), |instance| world.get(instance))
    }
}

impl<'a> Inputs<'a> {
    /// Enough for `charges`, and for a `scale` that reads only stats.
    pub(super) fn of_stats(stats: Option<&'a Stats>) -> Self {
        Self { stats, ..default() }
    }

    #[inline]
    pub(super) fn read(self, variable: &Variable) -> f64 {
        let mut effects = self.effects.iter();
        match variable {
            Variable::Stat(stat) => stat_value(self.stats, stat),
            Variable::Pool(id) => self.pools.map_or(0.0, |pools| pools.value(*id)),
            Variable::Stacks(id) => (effects.filter(|it| it.definition.id() == *id))
                .map(|it| f64::from(it.stacks))
                .sum(),
            Variable::Tag(tag) => {
                (effects.any(|it| it.is_acting && it.definition.tags.contains(tag))).into()
            }
            other => other.default_value(),
        }
    }

    #[inline]
    pub(super) fn max_charges(self, of: &CooldownDefinition) -> u32 {
        of.charges_for(|variable| self.read(variable))
    }

    /// The length of a recharge that starts now.
    #[inline]
    pub(super) fn duration(self, of: &CooldownDefinition) -> Span {
        let scale = (of.scale.as_ref()).map(|it| it.evaluate(|variable| self.read(variable)));
        scale.map_or(of.span(), |scale| of.span().scaled(scale))
    }
}

#[inline]
pub(super) fn rate(of: &CooldownDefinition, stats: Option<&Stats>) -> Rate {
    let usual = of.schedule.map_or(Rate::ONE, |_| Rate::ZERO);
    (of.rate.as_ref()).map_or(usual, |rate| Rate::new(live_value(rate, stats)))
}
