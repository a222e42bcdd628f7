//! Applying an effect onto a live instance.

use bevy::prelude::*;

use crate::{
    actor::{Phase, announce},
    definition::{EffectDefinition, Lifetime, Stacking, StatId, TickDefinition},
    effect::{Apply, EffectApplied, EffectContext, context::Access, instance::state::EffectState},
    time::{Cycle, Rate, Span},
};

/// The fields of the definition that a reapplication needs. Copying them is cheaper than cloning
/// the `Arc`.
pub(crate) struct Restack {
    unscaled: Option<Span>,
    scale: Option<StatId>,
    stacking: Stacking,
    max_stacks: u32,
    restarted_period: Option<Span>,
}

impl Restack {
    #[inline]
    pub(crate) fn new(definition: &EffectDefinition, apply: &Apply) -> Self {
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

impl EffectContext<'_> {
    #[inline]
    pub(crate) fn restack(&mut self, instance: Entity, rules: Restack, apply: &Apply) -> Entity {
        let duration = self.scaled(rules.unscaled, rules.scale);
        let outcome = self.edit(instance, Access::Change, |state| {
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
            trace!(
                "{}: \"{}\" was applied again, and has {stacks} stacks",
                self.step.actor, apply.id
            );
            if modifiers_changed {
                self.propagate(instance);
            }
            let applied = EffectApplied {
                reapplied: true,
                ..self.applied(instance, apply, stacks)
            };
            announce(
                self.world,
                self.step.event_time(Phase::Consequences),
                [applied],
            );
        }
        instance
    }
}

/// What reapplying does to the remaining time. `None` is for ever.
fn stack_time(state: &mut EffectState, stacking: Stacking, duration: Option<Span>) {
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
