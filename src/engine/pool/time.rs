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
