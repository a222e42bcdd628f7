//! Cooldowns in the walk. Each charge that comes back is a breakpoint.

use bevy::ecs::entity::Entity;
use smallvec::SmallVec;

use super::{
    recharge::{Recharge, Timing},
    set::Cooldowns,
};
use crate::definition::{CooldownDefinition, CooldownId, Definitions};
use crate::engine::{Outbox, Slot, Stop, Walk, stat::Stats};
use crate::event::EventTime;
use crate::time::{Offline, Span};

impl Cooldowns {
    #[inline]
    fn is_due(&self, slot: Slot) -> bool {
        self.0.now().until(self.0.recharges[slot].due).is_zero()
    }

    /// Returns how many charges have come back. If the next recharge must read its `scale`, it also returns
    /// the nanoseconds of its own time that are left over.
    #[inline]
    fn regain(&mut self, slot: Slot, definitions: &Definitions) -> (CooldownId, u32, Option<u128>) {
        let now = self.0.now();
        let overrun = self.0.recharges[slot].pass_to(now);
        self.edit(slot, |recharge| {
            let id = recharge.id;
            let Some(overrun) = overrun else {
                return (id, 0, None);
            };
            recharge.spent -= 1;
            match (recharge.spent > 0).then(|| definitions.cooldown(id)) {
                None => (id, 1, None),
                Some(Some(own)) if own.scale.is_some() => {
                    recharge.timing = Timing::AwaitsScale;
                    (id, 1, Some(overrun))
                }
                Some(own) => {
                    let next = own.map_or(recharge.total, CooldownDefinition::span);
                    (id, 1 + recharge.restart(next, overrun), None)
                }
            }
        })
    }

    #[inline]
    fn restart_clock(&mut self) {
        for slot in 0..self.0.recharges.len() {
            if self.is_due(slot) {
                self.edit(slot, |_| {});
            }
        }
        self.0.recharges.rescheduled.clear();
        let now = self.0.now();
        self.0
            .restart(self.0.recharges.iter().map(|own| now.until(own.due)).min());
    }

    /// Whether a recharge that is due has another after it, which must read its `scale` at that instant.
    #[inline]
    pub(crate) fn needs_walk(&self) -> bool {
        let is_scaled = |own: &Recharge| {
            own.spent > 1
                && self
                    .definition(own.id)
                    .is_some_and(|own| own.scale.is_some())
        };
        (0..self.0.recharges.len())
            .any(|slot| self.is_due(slot) && is_scaled(&self.0.recharges[slot]))
    }

    /// Gives back the charges of a frame that needs no walk, and returns whether there were any.
    #[inline]
    pub(crate) fn regain_unwalked(
        &mut self,
        actor: Entity,
        stats: Option<&Stats>,
        definitions: &Definitions,
        outbox: &mut Outbox,
    ) -> bool {
        let mut regained = SmallVec::<[_; 2]>::new();
        for slot in 0..self.0.recharges.len() {
            if self.is_due(slot)
                && let (id, count @ 1.., _) = self.regain(slot, definitions)
            {
                regained.push((id, count));
            }
        }
        self.restart_clock();
        regained.sort_unstable();
        let ready = regained
            .iter()
            .filter_map(|&one| self.ready(actor, one, stats));
        ready.for_each(|ready| outbox.tell(EventTime::NOW, ready));
        !regained.is_empty()
    }
}

impl Walk<'_> {
    pub(in crate::engine) fn plan_recharges(&mut self) {
        let before_end = self.step.before_end;
        if let Some(all) = self
            .actor
            .cooldowns
            .as_mut()
            .filter(|all| all.0.is_due_within(before_end))
        {
            let count = all.0.recharges.len();
            all.0.recharges.rescheduled.clear();
            (0..count).for_each(|slot| self.plan_recharge(slot));
        }
    }

    #[inline]
    fn plan_recharge(&mut self, slot: Slot) {
        let all = self.actor.cooldowns.as_ref();
        self.plan(
            all.map(|all| all.0.now().until(all.0.recharges[slot].due)),
            Stop::Charge,
            slot,
        );
    }

    /// It must follow each change to cooldowns.
    #[inline]
    pub(super) fn plan_moved_recharges(&mut self) {
        self.step.changed.cooldowns = true;
        self.plan_rescheduled();
    }

    #[inline]
    fn plan_rescheduled(&mut self) {
        while let Some(slot) = self
            .actor
            .cooldowns
            .as_mut()
            .and_then(|all| all.0.recharges.rescheduled.pop())
        {
            self.plan_recharge(slot);
        }
    }

    pub(in crate::engine) fn regain_charge(&mut self, slot: Slot) {
        let Some(all) = &mut self.actor.cooldowns else {
            return;
        };
        if !all.is_due(slot) {
            return;
        }
        let (id, count, awaits_scale) = all.regain(slot, self.definitions);
        self.lists
            .restarting
            .extend(awaits_scale.map(|overrun| (slot, overrun)));
        self.count_regained(id, count);
        self.plan_rescheduled();
        if self.lists.restarting.len() == 1 {
            self.plan(Some(Span::ZERO), Stop::Restart, 0);
        }
    }

    /// Starts the recharges that wait for their scale, now that the stats have settled.
    #[inline]
    pub(in crate::engine) fn restart_recharges(&mut self) {
        while let Some((slot, overrun)) = self.lists.restarting.pop() {
            self.restart_recharge(slot, overrun);
        }
    }

    /// Starts one of them ahead of the others.
    pub(super) fn restart_now(&mut self, id: CooldownId) {
        let slot = self
            .actor
            .cooldowns
            .as_ref()
            .and_then(|all| all.0.recharges.slot(id));
        let waiting = self
            .lists
            .restarting
            .iter()
            .find(|&&(other, _)| Some(other) == slot);
        if let Some(&(slot, overrun)) = waiting {
            self.restart_recharge(slot, overrun);
        }
    }

    /// A rule that has ended or restarted it meanwhile has also ended its wait.
    fn restart_recharge(&mut self, slot: Slot, overrun: u128) {
        let recharge = self
            .actor
            .cooldowns
            .as_ref()
            .map(|all| &all.0.recharges[slot]);
        let waiting = recharge.filter(|own| own.timing == Timing::AwaitsScale && own.spent > 0);
        let Some(definition) = waiting.and_then(|own| self.definitions.cooldown(own.id)) else {
            return;
        };
        self.prepare_to_read(&definition.scale, None);
        let next = self.inputs().recharge_time(definition);
        let count = self
            .actor
            .cooldowns
            .as_mut()
            .map(|all| all.edit(slot, |own| own.restart(next, overrun)));
        self.count_regained(definition.id(), count.unwrap_or(0));
        self.plan_rescheduled();
    }

    /// Reads the rates of these cooldowns again.
    #[inline]
    pub(in crate::engine) fn follow_rates(&mut self, ids: &[CooldownId]) {
        let all = self.actor.cooldowns.as_mut().filter(|_| !ids.is_empty());
        if all.is_some_and(|all| all.follow_rates(ids, self.actor.stats.as_ref())) {
            self.plan_moved_recharges();
        }
    }

    pub(in crate::engine) fn freeze_recharges(&mut self) {
        let definitions = self.definitions;
        self.set_timing(Timing::Frozen, |own| {
            own.timing == Timing::Runs
                && definitions
                    .cooldown(own.id)
                    .is_some_and(|own| own.offline == Offline::Freeze)
        });
    }

    pub(in crate::engine) fn unfreeze_recharges(&mut self) {
        self.set_timing(Timing::Runs, |own| own.timing == Timing::Frozen);
        self.actor
            .cooldowns
            .iter_mut()
            .for_each(|all| all.show_resets());
    }

    fn set_timing(&mut self, timing: Timing, wanted: impl Fn(&Recharge) -> bool) {
        if let Some(all) = &mut self.actor.cooldowns {
            for slot in 0..all.0.recharges.len() {
                if wanted(&all.0.recharges[slot]) {
                    all.edit(slot, |own| own.timing = timing);
                }
            }
        }
    }

    #[inline]
    pub(in crate::engine) fn restart_cooldown_clock(&mut self) {
        if let Some(all) = self.actor.cooldowns.as_mut().filter(|all| all.0.is_due()) {
            all.restart_clock();
        }
    }

    #[inline]
    pub(super) fn count_regained(&mut self, id: CooldownId, count: u32) {
        if count > 0 {
            self.step.changed.cooldowns = true;
            let sum = self.lists.regained.entry(id).or_default();
            *sum = sum.saturating_add(count);
        }
    }

    /// One event for each cooldown, by id.
    #[inline]
    pub(in crate::engine) fn report_charges(&mut self) {
        let (lists, outbox) = (&mut *self.lists, &mut self.engine.outbox);
        if let Some(all) = self
            .actor
            .cooldowns
            .as_ref()
            .filter(|_| !lists.regained.is_empty())
        {
            lists.regained.sort_unstable_keys();
            let ready =
                |(&id, &count)| all.ready(self.actor.id, (id, count), self.actor.stats.as_ref());
            lists
                .regained
                .iter()
                .filter_map(ready)
                .for_each(|ready| outbox.tell(EventTime::NOW, ready));
        }
        lists.regained.clear();
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::event::CooldownReady;

    const COOLDOWNS: &str = r#"(
        stats: {"scale": (base: 1), "rate": (base: 1)},
        effects: {
            "focus": (duration: 4, modifiers: [(stat: "scale", op: PercentAdd(-0.2))]),
            "alacrity": (duration: 4.1, modifiers: [(stat: "rate", op: PercentAdd(0.25))]),
        },
        cooldowns: {
            "blink": (duration: 5, scale: "scale", charges: 2),
            "dash": (duration: 4, charges: 3),
            "meteor": (duration: 10, rate: "rate"),
            "ultimate": (duration: 120, offline: Freeze),
        },
    )"#;

    #[test]
    fn a_recharge_that_starts_as_a_buff_ends_does_without_it() {
        at_any_rate(COOLDOWNS, |rig| {
            rig.apply("hero", "focus");
            rig.try_use("hero", "blink").unwrap();
            rig.try_use("hero", "blink").unwrap();
            rig.play("6");
            assert_eq!(rig.charges("hero", "blink"), (1, time("3")));
        });
    }

    #[test]
    fn charges_come_back_one_at_a_time() {
        at_any_rate(COOLDOWNS, |rig| {
            (0..3).for_each(|_| rig.try_use("hero", "dash").unwrap());
            rig.play("9");
            assert_eq!(rig.charges("hero", "dash"), (2, time("3")));
            assert_eq!(
                ready(rig).iter().map(|&(_, count, _)| count).sum::<u32>(),
                2
            );
        });
    }

    #[test]
    fn a_rate_buff_stops_counting_at_the_instant_it_ends_in_play_and_away() {
        for pass in [Rig::play, Rig::away] {
            at_any_rate(COOLDOWNS, |rig| {
                rig.apply("hero", "alacrity");
                rig.try_use("hero", "meteor").unwrap();
                assert_eq!(
                    rig.status("hero", "meteor").remaining_at_rate(),
                    Some(time("8"))
                );
                pass(rig, "6");
                assert_eq!(rig.charges("hero", "meteor"), (0, time("2.975")));
            });
        }
    }

    #[test]
    fn reloading_neither_resets_a_cooldown_nor_thaws_a_frozen_one() {
        let mut rig = Rig::new(COOLDOWNS);
        rig.try_use("hero", "meteor").unwrap();
        rig.try_use("hero", "ultimate").unwrap();
        rig.play("2");
        rig.away("0");
        assert_eq!(rig.charges("hero", "meteor"), (0, time("8")));
        rig.away("1h");
        assert_eq!(
            (rig.charges("hero", "ultimate"), ready(&mut rig)),
            ((0, time("118")), vec![("meteor", 1, 1)])
        );
    }

    fn ready(rig: &mut Rig) -> Vec<(&'static str, u32, u32)> {
        let ready = rig.take::<CooldownReady>();
        ready
            .iter()
            .map(|e| (e.id.as_str(), e.count, e.charges))
            .collect()
    }
}
