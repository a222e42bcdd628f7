//! Applying an effect onto a live instance.

use bevy::prelude::*;

use super::{Apply, Bearer, EffectApplied, bearer::Visit, state::State};
use crate::{
    actor::{Turn, announce},
    definition::{EffectDefinition, Lifetime, Stacking},
    time::{Cycle, Rate, Span},
};

impl Bearer<'_> {
    #[inline]
    pub(super) fn restack(
        &mut self,
        instance: Entity,
        definition: &EffectDefinition,
        apply: &Apply,
    ) -> Entity {
        let duration = self.one_duration(definition, apply.duration);
        let outcome = self.visit(instance, Visit::Change, |state| {
            let before = (state.stacks, state.magnitude);
            state.stacks = definition.clamp_stacks(state.stacks.saturating_add(apply.stacks));
            state.magnitude = apply.magnitude;
            state.source = apply.source;
            state.own_duration = apply.duration.and_then(Lifetime::span);
            stack_time(state, definition.stacking(), duration);
            if let Some(tick) = definition.tick.as_ref().filter(|tick| tick.restart) {
                state.tick = (state.tick.zip(tick.span())).map(|(old, p)| Cycle::new(p, old.rate));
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
