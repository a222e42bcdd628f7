//! Applying an effect onto a live instance.

use bevy::ecs::entity::Entity;
use bevy::log::{debug, trace};

use super::{
    apply::{Accepted, is_scaled_to_zero},
    instance::Instance,
};
use crate::definition::{Lifetime, Stacking, TickDefinition};
use crate::engine::{Slot, Walk};
use crate::time::{Cycle, Rate, Span};

impl Walk<'_> {
    #[inline]
    pub(super) fn restack(&mut self, slot: Slot, accepted: &Accepted) -> Entity {
        let &Accepted {
            definition,
            apply,
            captured,
        } = accepted;
        let (actor, id) = (self.actor.id, apply.id);
        let unscaled = apply.unscaled_duration(definition);
        let (mut duration, mut live_values) = (unscaled, None);
        if definition.derived.has_formulas {
            let inputs = self.inputs().with_source(captured);
            duration = inputs.duration(definition, unscaled);
            live_values = Some(inputs.live_values(definition));
            if is_scaled_to_zero(unscaled, duration) {
                debug!("{actor}: \"{id}\" is scaled to zero, and changes nothing");
                return self.tell_applied(slot, apply.source, true);
            }
        }
        let is_resized = self.edit(slot, |instance| {
            let before = (instance.stacks, instance.magnitude);
            instance.stacks = definition.clamp_stacks(instance.stacks.saturating_add(apply.stacks));
            instance.magnitude = apply.magnitude;
            instance.own_duration = apply.duration.and_then(Lifetime::span);
            instance.set_captured(captured);
            live_values
                .into_iter()
                .for_each(|values| instance.set_live_values(values));
            stack_time(instance, definition.stacking(), duration);
            let restarted = definition
                .tick()
                .filter(|tick| tick.restart)
                .and_then(TickDefinition::span);
            if let Some((tick, period)) = instance.tick.as_mut().zip(restarted) {
                *tick = Cycle::new(period, tick.rate);
            }
            before != (instance.stacks, instance.magnitude)
        });
        self.set_source(slot, apply.source);
        trace!("{actor}: \"{id}\" was applied again");
        if is_resized {
            self.propagate(slot);
            if definition.exclusive_strongest() {
                self.reconsider(slot);
            }
        }
        let entity = self.tell_applied(slot, apply.source, true);
        if definition.derived.causes_rules_on_apply {
            self.queue_applied(slot);
        }
        entity
    }
}

/// What reapplying does to the remaining time. `None` is for ever.
#[inline]
fn stack_time(instance: &mut Instance, stacking: Stacking, duration: Option<Span>) {
    let left = instance.remaining;
    let shorter = |a: Option<Span>, b: Option<Span>| a.into_iter().chain(b).min();
    match stacking {
        Stacking::Refresh => instance.restart(duration),
        Stacking::PerStack => instance.restart(duration.map(|each| each * instance.stacks)),
        Stacking::Pandemic(fraction) => instance.restart(duration.map(|duration| {
            let most = Rate::new(fraction).scale(duration);
            duration + left.map_or(most, |left| left.min(most))
        })),
        Stacking::Extend(max) => {
            let sum = left.zip(duration).map(|(left, more)| left + more);
            let capped = shorter(sum, max.span());
            instance.set_remaining(left.zip(capped).map(|(left, capped)| left.max(capped)));
        }
        Stacking::Longest if duration.is_none() || left.is_some() && left <= duration => {
            instance.restart(duration)
        }
        Stacking::Keep | Stacking::Longest | Stacking::Ignore | Stacking::Separate => {}
    }
}
