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
            instance.set_own_duration(apply.duration.and_then(Lifetime::span));
            instance.set_captured(captured);
            live_values
                .into_iter()
                .for_each(|values| instance.set_live_values(values));
            stack_time(instance, definition.stacking(), duration);
            instance.set_given_duration(definition, duration);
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
        self.set_target(slot, apply.target);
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
        Stacking::Keep
        | Stacking::Longest
        | Stacking::Ignore
        | Stacking::Separate
        | Stacking::Toggle => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::effect::Apply;
    use crate::engine::rig::{Rig, time};
    use crate::event::EffectApplied;

    const BASICS: &str = r#"(
        stats: {"power": (base: 1000)},
        effects: {
            "fury": (duration: 10, modifiers: [(stat: "power", op: PercentAdd(0.18))], max_stacks: 2),
            "combo": (duration: 3, stacking: PerStack, max_stacks: 4),
        },
    )"#;

    #[test]
    fn stacks_rise_to_the_cap_and_refresh_at_it() {
        let mut rig = Rig::new(BASICS);
        rig.apply("hero", "fury");
        assert_eq!(rig.stat("hero", "power"), 1180.0);
        rig.apply("hero", "fury");
        rig.play("4");
        rig.apply("hero", "fury");
        assert_eq!(rig.stat("hero", "power"), 1360.0);
        assert_eq!(rig.remaining("hero", "fury"), time("10"));
        let applied = rig.take::<EffectApplied>();
        let applied = Vec::from_iter(applied.iter().map(|event| (event.stacks, event.reapplied)));
        assert_eq!(applied, [(1, false), (2, true), (2, true)]);
    }

    #[test]
    fn the_latest_application_sets_the_magnitude() {
        let mut rig = Rig::new(BASICS);
        rig.apply("hero", Apply::new("fury").magnitude(2.0));
        rig.apply("hero", Apply::new("fury").magnitude(0.5));
        assert_eq!(rig.stat("hero", "power"), 1180.0);
    }

    #[test]
    fn per_stack_gives_one_duration_for_each_stack() {
        let mut rig = Rig::new(BASICS);
        rig.apply("hero", Apply::new("combo").stacks(2));
        assert_eq!(rig.remaining("hero", "combo"), time("6"));
        rig.play("1");
        rig.apply("hero", Apply::new("combo").stacks(9));
        assert_eq!(rig.remaining("hero", "combo"), time("12"));
    }

    const POLICIES: &str = r#"(
        stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
        effects: {
            "rot": (duration: 10, stacking: Pandemic(0.3)),
            "drunk": (duration: 60, stacking: Extend("150s")),
            "mark": (duration: 10, stacking: Keep, max_stacks: 3),
            "bleed": (duration: 10, max_stacks: 3, per_source: true, tick: (every: 1, amount: 2)),
            "burn": (duration: 5, tick: (every: 1)),
        },
    )"#;

    #[test]
    fn pandemic_carries_a_share_over() {
        let mut rig = Rig::new(POLICIES);
        rig.apply("hero", "rot");
        rig.apply("hero", "rot");
        assert_eq!(rig.remaining("hero", "rot"), time("13"));
        rig.play("12");
        rig.apply("hero", "rot");
        assert_eq!(rig.remaining("hero", "rot"), time("11"));
    }

    #[test]
    fn extend_stops_at_its_cap_and_never_shortens() {
        let mut rig = Rig::new(POLICIES);
        for expected in ["60", "120", "150", "150"] {
            rig.apply("hero", "drunk");
            assert_eq!(rig.remaining("hero", "drunk"), time(expected));
        }
        rig.apply("foe", Apply::new("drunk").duration(time("1h")));
        rig.apply("foe", "drunk");
        assert_eq!(rig.remaining("foe", "drunk"), time("1h"));
    }

    #[test]
    fn keep_adds_a_stack_and_no_time() {
        let mut rig = Rig::new(POLICIES);
        rig.apply("hero", "mark");
        rig.play("4");
        rig.apply("hero", "mark");
        let mark = rig.effect("hero", "mark");
        assert_eq!((mark.stacks, rig.remaining("hero", "mark")), (2, time("6")));
    }

    #[test]
    fn each_source_stacks_on_its_own_or_takes_the_shared_one_over() {
        let mut rig = Rig::new(POLICIES);
        for source in ["wolf", "wolf", "bear"] {
            rig.apply_from("hero", "bleed", source);
            rig.apply_from("hero", "burn", source);
        }
        assert_eq!(rig.ids("hero"), ["bleed", "burn", "bleed"]);
        assert_eq!(rig.effect("hero", "burn").source, Some(rig.id("bear")));
        rig.play("1");
        assert_eq!(rig.ticks("hero", "bleed"), (2, 6.0));
    }
}
