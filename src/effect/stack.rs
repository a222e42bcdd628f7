//! Applying an effect onto a live instance.

use bevy::prelude::*;

use super::{Apply, Bearer, EffectApplied, bearer::Visit, state::State};
use crate::{
    actor::{Turn, announce},
    definition::{EffectDefinition, Lifetime, Stacking, StatId, TickDefinition},
    time::{Cycle, Rate, Span},
};

/// What a reapplication needs of the definition. Copying it out is cheaper than sharing the whole.
pub(super) struct Restack {
    unscaled: Option<Span>,
    scale: Option<StatId>,
    stacking: Stacking,
    max_stacks: u32,
    restarted_period: Option<Span>,
}

impl Restack {
    #[inline]
    pub(super) fn new(definition: &EffectDefinition, apply: &Apply) -> Self {
        let restarts = definition.tick().filter(|tick| tick.restart);
        Self {
            unscaled: apply.unscaled_duration(definition),
            scale: definition.scale,
            stacking: definition.stacking(),
            max_stacks: definition.max_stacks(),
            restarted_period: restarts.and_then(TickDefinition::span),
        }
    }
}

impl Bearer<'_> {
    #[inline]
    pub(super) fn restack(&mut self, instance: Entity, rules: Restack, apply: &Apply) -> Entity {
        let duration = self.scaled(rules.unscaled, rules.scale);
        let outcome = self.visit(instance, Visit::Change, |state| {
            let before = (state.stacks, state.magnitude);
            state.stacks = rules
                .max_stacks
                .min(state.stacks.saturating_add(apply.stacks));
            state.magnitude = apply.magnitude;
            state.source = apply.source;
            state.own_duration = apply.duration.and_then(Lifetime::span);
            stack_time(state, rules.stacking, duration);
            if let Some((tick, period)) = state.tick.as_mut().zip(rules.restarted_period) {
                *tick = Cycle::new(period, tick.rate);
            }
            (state.stacks, before != (state.stacks, state.magnitude))
        });
        if let Some((stacks, modifiers_changed)) = outcome {
            if modifiers_changed {
                self.propagate(instance);
            }
            let applied = EffectApplied {
                reapplied: true,
                ..self.applied(instance, apply, stacks)
            };
            announce(self.world, self.moment(Turn::After), [applied]);
        }
        instance
    }
}

/// What reapplying does to the remaining time. `None` is for ever.
fn stack_time(state: &mut State, stacking: Stacking, duration: Option<Span>) {
    let left = state.remaining;
    let shorter = |a: Option<Span>, b: Option<Span>| a.into_iter().chain(b).min();
    match stacking {
        Stacking::Refresh => state.restart(duration),
        Stacking::PerStack => state.restart(duration.map(|each| each * state.stacks)),
        Stacking::Pandemic(fraction) => state.restart(duration.map(|duration| {
            let most = Rate::new(fraction).scale(duration);
            duration + left.map_or(most, |left| left.min(most))
        })),
        Stacking::Extend(max) => {
            let sum = left.zip(duration).map(|(left, more)| left + more);
            let capped = shorter(sum, max.span());
            state.set_remaining(left.zip(capped).map(|(left, capped)| left.max(capped)));
        }
        Stacking::Keep | Stacking::Ignore | Stacking::Separate => {}
    }
}
