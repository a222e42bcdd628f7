//! Applying an effect onto a live instance.

use bevy::prelude::*;

use super::resolve::Accepted;
use crate::{
    actor::{Phase, announce},
    definition::{Lifetime, Stacking, TickDefinition},
    effect::{Apply, EffectApplied, EffectContext, context::Access, instance::state::EffectState},
    time::{Cycle, Rate, Span},
};

impl EffectContext<'_> {
    #[inline(always)]
    pub(crate) fn restack(&mut self, instance: Entity, accepted: &Accepted) {
        let Accepted {
            definition,
            apply,
            captured,
        } = accepted;
        let (actor, id) = (self.step.actor, apply.id);
        let unscaled = apply.unscaled_duration(definition);
        let (mut duration, mut live_values) = (unscaled, None);
        if definition.derived.has_formulas {
            let inputs = self.inputs(definition, captured);
            duration = inputs.scaled(definition, unscaled);
            live_values = Some(inputs.live_values(definition));
            if is_scaled_to_zero(unscaled, duration) {
                debug!("{actor}: \"{id}\" is scaled to zero, and changes nothing");
                if let Some(state) = self.state(instance) {
                    let unchanged = apply.magnitude(state.magnitude);
                    self.announce_reapplied(instance, &unchanged, state.stacks);
                }
                return;
            }
        }
        let outcome = self.edit(instance, Access::Change, |state| {
            let before = (state.stacks, state.magnitude);
            let has_new_source = state.source != apply.source;
            state.stacks = definition.clamp_stacks(state.stacks.saturating_add(apply.stacks));
            state.magnitude = apply.magnitude;
            state.source = apply.source;
            state.own_duration = apply.duration.and_then(Lifetime::span);
            state.set_captured(captured);
            live_values
                .into_iter()
                .for_each(|it| state.set_live_values(it));
            stack_time(state, definition.stacking(), duration);
            let restarted = definition
                .tick()
                .filter(|it| it.restart)
                .and_then(TickDefinition::span);
            if let Some((tick, period)) = state.tick.as_mut().zip(restarted) {
                *tick = Cycle::new(period, tick.rate);
            }
            (
                state.stacks,
                before != (state.stacks, state.magnitude),
                has_new_source,
            )
        });
        if let Some((stacks, modifiers_changed, has_new_source)) = outcome {
            if has_new_source {
                self.index_source(instance, apply.source);
            }
            trace!("{actor}: \"{id}\" was applied again, and has {stacks} stacks");
            if modifiers_changed {
                self.propagate(instance);
                if definition.exclusive_strongest() {
                    self.update_suppression();
                }
            }
            self.announce_reapplied(instance, apply, stacks);
            if definition.derived.causes_rules_on_apply {
                self.queue_applied(instance);
            }
        }
    }

    #[inline(always)]
    fn announce_reapplied(&mut self, instance: Entity, apply: &Apply, stacks: u32) {
        let applied = EffectApplied {
            reapplied: true,
            ..self.applied(instance, apply, stacks)
        };
        announce(
            self.world,
            self.step.event_time(Phase::Consequences),
            applied,
        );
    }
}

/// Unlike an instant effect, such an application has been resisted.
pub(super) fn is_scaled_to_zero(unscaled: Option<Span>, scaled: Option<Span>) -> bool {
    scaled == Some(Span::ZERO) && scaled != unscaled
}

/// What reapplying does to the remaining time. `None` is for ever.
#[inline]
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
