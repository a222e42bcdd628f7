//! Applying an effect onto a live instance.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    actor::{Phase, announce},
    definition::{EffectDefinition, Lifetime, Stacking, TickDefinition},
    effect::{Apply, EffectApplied, EffectContext, context::Access, instance::state::EffectState},
    stat::CapturedStats,
    time::{Cycle, Rate, Span},
};

/// The fields of the definition that a reapplication needs. Copying them is cheaper than cloning
/// the `Arc`.
pub(crate) struct Restack {
    unscaled: Option<Span>,
    /// The definition, if it has formulas to read or a group to rank again.
    definition: Option<Arc<EffectDefinition>>,
    stacking: Stacking,
    max_stacks: u32,
    restarted_period: Option<Span>,
}

impl Restack {
    #[inline]
    pub(crate) fn new(definition: &Arc<EffectDefinition>, apply: &Apply) -> Self {
        let restarts = definition.tick().filter(|tick| tick.restart);
        Self {
            unscaled: apply.unscaled_duration(definition),
            definition: (definition.derived.has_formulas || definition.exclusive_strongest())
                .then(|| definition.clone()),
            stacking: definition.stacking(),
            max_stacks: definition.max_stacks(),
            restarted_period: restarts.and_then(TickDefinition::span),
        }
    }
}

impl EffectContext<'_> {
    #[inline]
    pub(crate) fn restack(
        &mut self,
        instance: Entity,
        rules: Restack,
        apply: &Apply,
        captured: CapturedStats,
    ) -> Entity {
        let (mut duration, mut live_values) = (rules.unscaled, None);
        if let Some(definition) = &rules.definition {
            let inputs = self.inputs(definition, &captured);
            duration = inputs.scaled(definition, rules.unscaled);
            live_values = Some(inputs.live_values(definition));
            if is_scaled_to_zero(rules.unscaled, duration) {
                debug!(
                    "{}: \"{}\" is scaled to zero, and changes nothing",
                    self.step.actor, apply.id
                );
                if let Some(state) = self.state(instance) {
                    let unchanged = apply.magnitude(state.magnitude);
                    self.announce_reapplied(instance, &unchanged, state.stacks);
                }
                return instance;
            }
        }
        let outcome = self.edit(instance, Access::Change, |state| {
            let before = (state.stacks, state.magnitude);
            state.stacks = rules
                .max_stacks
                .min(state.stacks.saturating_add(apply.stacks));
            state.magnitude = apply.magnitude;
            state.source = apply.source;
            state.own_duration = apply.duration.and_then(Lifetime::span);
            state.set_captured(captured);
            live_values
                .into_iter()
                .for_each(|it| state.set_live_values(it));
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
                if rules.definition.is_some_and(|it| it.exclusive_strongest()) {
                    self.update_suppression();
                }
            }
            self.announce_reapplied(instance, apply, stacks);
        }
        instance
    }

    #[inline]
    fn announce_reapplied(&mut self, instance: Entity, apply: &Apply, stacks: u32) {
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
}

/// Unlike an instant effect, such an application has been resisted.
pub(super) fn is_scaled_to_zero(unscaled: Option<Span>, scaled: Option<Span>) -> bool {
    scaled == Some(Span::ZERO) && scaled != unscaled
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
        Stacking::Longest if duration.is_none() || left.is_some() && left <= duration => {
            state.restart(duration)
        }
        Stacking::Keep | Stacking::Longest | Stacking::Ignore | Stacking::Separate => {}
    }
}
