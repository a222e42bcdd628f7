//! Pools in the walk. Their breakpoints are where regeneration reaches a level or an end, and where
//! `runs_for` stops it.

use std::mem;

use super::{
    set::Pools,
    state::{Pace, PoolState},
};
use crate::definition::PoolId;
use crate::engine::{Slot, Stop, Walk, stat::Stats};
use crate::event::{EventTime, Phase};
use crate::time::{Offline, Span, TimeMode};

impl Walk<'_> {
    pub(in crate::engine) fn plan_pools(&mut self) {
        let (before_end, passed) = (
            self.step.before_end,
            self.step.tempo.length - self.step.before_end,
        );
        let is_away = self.step.mode == TimeMode::Away && !before_end.is_zero();
        let Some(pools) = self
            .actor
            .pools
            .as_mut()
            .filter(|pools| is_away || pools.0.is_due_within(before_end))
        else {
            return;
        };
        pools.0.states.rescheduled.clear();
        for slot in 0..pools.0.states.len() {
            let Some(pools) = &self.actor.pools else {
                break;
            };
            let state = &pools.0.states[slot];
            let (wait, limit) = (
                pools.0.now().until(state.due),
                runs_for(state).filter(|&limit| is_away && limit > passed),
            );
            self.plan(limit.map(|limit| limit - passed), Stop::RegenStops, slot);
            self.plan(Some(wait), Stop::Regen, slot);
        }
    }

    /// It must follow each gain, drain and cost. The levels that those have reached act at once.
    #[inline]
    pub(in crate::engine) fn follow_moved_pools(&mut self) {
        self.step.changed.pools = true;
        self.plan_rescheduled_pools(Self::queue_levels);
        self.wake_holds();
    }

    /// It must follow each other change to pools.
    #[inline]
    pub(super) fn plan_resized_pools(&mut self) {
        self.plan_rescheduled_pools(|walk, slot| walk.plan(Some(Span::ZERO), Stop::Level, slot));
    }

    /// `at_level` is called for each that is at one now.
    #[inline]
    pub(super) fn plan_rescheduled_pools(&mut self, at_level: impl Fn(&mut Self, Slot)) {
        self.step.has_touched_pools = true;
        let Some(pools) = &mut self.actor.pools else {
            return;
        };
        for slot in mem::take(&mut pools.0.states.rescheduled) {
            match self
                .actor
                .pools
                .as_ref()
                .map(|pools| pools.0.now().until(pools.0.states[slot].due))
            {
                Some(Span::ZERO) => at_level(self, slot),
                wait => self.plan(wait, Stop::Regen, slot),
            }
        }
        // A new actor may start in a level of another pool.
        if self.engine.timeline.length.is_none() && !self.step.has_planned_pools {
            self.check_levels();
        }
    }

    pub(super) fn edit_pool<R: Default>(
        &mut self,
        slot: Slot,
        change: impl FnOnce(&mut PoolState, Option<&Stats>) -> R,
    ) -> R {
        self.catch_up_pool(slot);
        let (at, stats) = (
            self.engine
                .timeline
                .time_in(Phase::Crossings)
                .of(self.actor.age, 0),
            self.actor.stats.as_ref(),
        );
        let pools = self.actor.pools.as_mut();
        pools
            .map(|pools| pools.edit(slot, at, |state, _| change(state, stats)))
            .unwrap_or_default()
    }

    /// A level that regeneration has reached acts at once. Any other waits until the queue is empty.
    pub(in crate::engine) fn regenerate(&mut self, slot: Slot) {
        let is_due = |pools: &Pools| pools.0.now().until(pools.0.states[slot].due).is_zero();
        if self.actor.pools.as_ref().is_some_and(is_due) {
            let has_drifted = self.edit_pool(slot, |state, _| state.has_drifted());
            self.plan_rescheduled_pools(|walk, due| match due == slot && has_drifted {
                true => walk.queue_levels(due),
                false => walk.plan(Some(Span::ZERO), Stop::Level, due),
            });
        }
    }

    pub(in crate::engine) fn stop_regen(&mut self, slot: Slot) {
        self.edit_pool(slot, |state, _| {
            if !state.pace.is_still() {
                state.pace = Pace::Stopped;
            }
        });
        self.plan_resized_pools();
    }

    /// Reads the `max` and `regen` of these pools again.
    #[inline]
    pub(in crate::engine) fn follow_pools(&mut self, ids: &[PoolId]) {
        let pools = self.actor.pools.as_ref().filter(|_| !ids.is_empty());
        if let Some(slots) = pools.map(|pools| pools.0.states.slots_of(ids)) {
            for slot in slots {
                self.step.changed.pools |= self.edit_pool(slot, PoolState::follow);
            }
            self.plan_resized_pools();
        }
    }

    pub(super) fn edit_pools(&mut self, mut change: impl FnMut(&mut PoolState, Option<&Stats>)) {
        if let Some(pools) = &mut self.actor.pools {
            pools.edit_all(|state| change(state, self.actor.stats.as_ref()));
            (self.step.changed.pools, self.step.has_touched_pools) = (true, true);
        }
    }

    /// Says what the skip or the absence lets each pool do.
    pub(in crate::engine) fn set_paces(&mut self) {
        let mode = self.step.mode;
        let ageing = self
            .actor
            .pools
            .as_ref()
            .map(|pools| pools.0.ageing)
            .unwrap_or_default();
        self.edit_pools(|state, _| {
            state.pace = match (mode, state.definition.as_ref().map(|own| own.offline)) {
                (_, None) => Pace::Normal,
                (TimeMode::Away, _) if state.is_newer_than_save(ageing) => Pace::Absent,
                (TimeMode::Away, Some(Offline::Freeze)) => Pace::Frozen,
                (TimeMode::Away, _) if runs_for(state) == Some(Span::ZERO) => Pace::Stopped,
                (_, Some(policy)) if mode.emits_ticks(policy) => Pace::Normal,
                _ => Pace::RisingOnly,
            }
        });
    }

    pub(in crate::engine) fn reset_paces(&mut self) {
        self.edit_pools(|state, stats| {
            state.pace = Pace::Normal;
            if mem::take(&mut state.is_max_held) {
                state.follow(stats);
            }
        });
    }

    /// Before frozen effects are set aside.
    pub(in crate::engine) fn hold_maxes(&mut self) {
        self.edit_pools(|state, _| state.is_max_held = true);
    }

    /// After that. Each `max` that it would change stays held, and so does that of a frozen pool.
    pub(in crate::engine) fn release_steady_maxes(&mut self) {
        self.edit_pools(|state, stats| {
            state.is_max_held = state.pace.is_still() || state.read_max(stats) != state.max;
        });
    }

    #[inline]
    pub(in crate::engine) fn restart_pool_clock(&mut self) {
        if let Some(pools) = self.actor.pools.as_mut().filter(|pools| pools.0.is_due()) {
            let now = pools.0.now();
            for slot in 0..pools.0.states.len() {
                if now.until(pools.0.states[slot].due).is_zero() {
                    pools.edit(slot, EventTime::NOW, |_, _| {});
                }
            }
            pools.0.states.rescheduled.clear();
            let soonest = pools
                .0
                .states
                .iter()
                .map(|state| now.until(state.due))
                .min();
            pools.0.restart(soonest);
            self.step.has_touched_pools = true;
        }
    }

    #[inline]
    pub(in crate::engine) fn report_pools(&mut self) {
        if let Some(pools) = self
            .actor
            .pools
            .as_mut()
            .filter(|_| self.step.has_touched_pools)
        {
            self.step.paid_out |= self.step.mode.is_jump() && pools.has_payout();
            pools
                .0
                .log
                .report(self.actor.id, &mut self.engine.outbox.events);
        }
    }
}

fn runs_for(state: &PoolState) -> Option<Span> {
    state.definition.as_ref()?.runs_for.as_ref()?.span()
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, time};
    use crate::event::PoolEmptied;

    #[test]
    fn energy_keeps_its_part_of_a_point_and_may_be_overfilled() {
        let mut rig = Rig::new(
            r#"(pools: {"energy": (max: 20, start: 0, regen: 1, per: "5m", overfill: true)})"#,
        );
        assert_eq!(rig.pool("hero", "energy"), 0.0);
        rig.away("12m 30s");
        assert_eq!(rig.pool("hero", "energy"), 2.5);
        rig.drain("hero", "energy", 2.0);
        rig.away("150");
        let energy = rig.pool_status("hero", "energy");
        assert_eq!(
            (energy.value(), energy.max(), energy.fraction()),
            (1.0, Some(20.0), 0.05)
        );
        let waits = [
            energy.time_until(1.0),
            energy.time_until(2.0),
            energy.time_until_full(),
        ];
        assert_eq!(waits, ["0", "5m", "95m"].map(|it| Some(time(it))));
        assert_eq!(
            [energy.time_until(21.0), energy.time_until_empty()],
            [None, None]
        );
        rig.gain("hero", "energy", 30.0);
        rig.away("1h");
        assert_eq!(rig.pool("hero", "energy"), 31.0);
        rig.drain("hero", "energy", 12.0);
        rig.away("1h");
        assert_eq!(rig.pool("hero", "energy"), 20.0);
    }

    #[test]
    fn a_pool_is_empty_at_the_nanosecond_and_not_before() {
        let mut rig = Rig::new(r#"(pools: {"oil": (max: 1, regen: -1, per: "7h")})"#);
        assert_eq!(
            rig.pool_status("lamp", "oil").time_until_empty(),
            Some(time("7h"))
        );
        rig.step(time("7h") - time("1ns"));
        assert_eq!(
            (rig.pool("lamp", "oil"), rig.take::<PoolEmptied>().len()),
            (1e-9, 0)
        );
        rig.step(time("1ns"));
        assert_eq!(
            (rig.pool("lamp", "oil"), rig.take::<PoolEmptied>().len()),
            (0.0, 1)
        );
    }

    #[test]
    fn large_amounts_are_exact_and_stop_at_the_largest_number() {
        let mut rig = Rig::new(
            r#"(pools: {"gold": (), "ore": (regen: 1e22, per: 3), "gems": (max: 1e24, start: 0, regen: 1e17, per: "1h")})"#,
        );
        let exact = |rig: &mut Rig, id| rig.pool_status("hero", id).exact_value().to_string();
        rig.gain("hero", "gold", 1e23);
        (0..10).for_each(|_| _ = rig.gain("hero", "gold", 0.1));
        rig.gain("hero", "gold", 12_345_678.9);
        rig.away("1");
        assert_eq!(exact(&mut rig, "gold"), "100000000000000012345679.9");
        assert_eq!(exact(&mut rig, "ore"), "3333333333333333333333.333333333");
        rig.gain("hero", "gems", 1e24 - 1e23);
        assert_eq!(
            rig.pool_status("hero", "gems").time_until_full(),
            Some(time("1000000h") - time("1"))
        );
        rig.advance("hero", time("200y"));
        rig.gain("hero", "gold", f64::MAX);
        assert_eq!(
            ["gold", "ore", "gems"].map(|id| rig.pool("hero", id)),
            [f64::MAX, 2.103840000333333e31, 1e24]
        );
    }
}
