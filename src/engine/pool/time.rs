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
        let before_end = self.step.before_end;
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
        let (now, passed) = (
            pools.0.now(),
            self.step.length.unwrap_or_default() - before_end,
        );
        for (slot, state) in pools.0.states.iter().enumerate() {
            let limit = runs_for(state).filter(|&limit| is_away && limit > passed);
            let stop = limit.map(|limit| (limit - passed, Stop::RegenStops(slot)));
            for (wait, stop) in stop
                .into_iter()
                .chain([(now.until(state.due), Stop::Regen(slot))])
            {
                if wait <= before_end {
                    self.engine.lists.agenda.push(before_end - wait, stop);
                }
            }
        }
    }

    /// It must follow each change to pools.
    #[inline]
    pub(in crate::engine) fn plan_moved_pools(&mut self) {
        (self.step.checks_levels, self.step.has_touched_pools) = (true, true);
        while let Some(pools) = &mut self.actor.pools
            && let Some(slot) = pools.0.states.rescheduled.pop()
        {
            let wait = pools.0.now().until(pools.0.states[slot].due);
            self.plan(
                Some(wait),
                if wait.is_zero() {
                    Stop::Level(slot)
                } else {
                    Stop::Regen(slot)
                },
            );
        }
    }

    fn edit_pool<R: Default>(
        &mut self,
        slot: Slot,
        change: impl FnOnce(&mut PoolState, Option<&Stats>) -> R,
    ) -> R {
        self.catch_up_pool(slot);
        let (at, stats) = (
            self.step.event_time(Phase::Ticks),
            self.actor.stats.as_deref(),
        );
        let pools = self.actor.pools.as_mut();
        pools
            .map(|pools| pools.edit(slot, at, |state, _| change(state, stats)))
            .unwrap_or_default()
    }

    pub(in crate::engine) fn regenerate(&mut self, slot: Slot) {
        let is_due = |pools: &&mut Pools| pools.0.now().until(pools.0.states[slot].due).is_zero();
        if self.actor.pools.as_ref().is_some_and(is_due) {
            self.edit_pool(slot, |_, _| {});
            self.plan_moved_pools();
        }
    }

    pub(in crate::engine) fn stop_regen(&mut self, slot: Slot) {
        self.edit_pool(slot, |state, _| {
            if !state.pace.is_still() {
                state.pace = Pace::Stopped;
            }
        });
        self.plan_moved_pools();
    }

    /// Reads the `max` and `regen` of these pools again.
    #[inline]
    pub(in crate::engine) fn follow_pools(&mut self, ids: &[PoolId]) {
        let pools = self.actor.pools.as_ref().filter(|_| !ids.is_empty());
        if let Some(slots) = pools.map(|pools| pools.0.states.slots_of(ids)) {
            for slot in slots {
                self.step.changed.pools |= self.edit_pool(slot, PoolState::follow);
            }
            self.plan_moved_pools();
        }
    }

    pub(super) fn edit_pools(&mut self, mut change: impl FnMut(&mut PoolState, Option<&Stats>)) {
        if let Some(pools) = &mut self.actor.pools {
            pools.edit_all(|state| change(state, self.actor.stats.as_deref()));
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

    /// Holds each `max` that setting frozen effects aside would change, and that of a frozen pool.
    pub(in crate::engine) fn hold_maxes_during(&mut self, freeze: fn(&mut Self)) {
        self.edit_pools(|state, _| state.is_max_held = true);
        freeze(self);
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
            pools.0.log.report(self.actor.id, &mut self.engine.outbox);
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
    fn amounts_are_exact_up_to_1e24() {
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
            [1e24; 3]
        );
    }
}
