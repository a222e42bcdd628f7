use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    bind::bind_on_insert,
    inputs::Inputs,
    recharge::{Recharge, Recharges},
    resets::ResetClock,
};
use crate::{
    actor::SpawnOrder,
    definition::{CheckedDefinitions, CooldownDefinition, CooldownId},
    format::v1,
    stat::Stats,
    time::{Cycle, DueTimer, Rate, Span, TimeMode, TimerLength},
};

/// Gives an actor every cooldown that is defined. Use them through
/// [`CooldownsMut`](crate::cooldown::CooldownsMut).
///
/// Only those that are recharging take memory or time. Counting down does not trip change
/// detection; spending or regaining a charge, a new rate or a jump in time does.
#[derive(Component, Debug, Default, Reflect, Serialize, Deserialize)]
#[component(on_insert = bind_on_insert)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v1::Recharges", into = "v1::Recharges")]
#[require(SpawnOrder)]
pub struct Cooldowns {
    pub(super) timer: DueTimer,
    /// Boxed, so that the frame's pass over every actor reads 16 bytes of each.
    pub(super) state: Box<CooldownState>,
}

#[derive(Debug, Default)]
pub(super) struct CooldownState {
    timer_length: TimerLength,
    /// Their times do not include the pending time of `timer`.
    pub(super) running: Recharges,
    pub(super) definitions: Option<CheckedDefinitions>,
    /// Present if some cooldown has `resets`, once the wall clock is known.
    pub(super) reset_clock: Option<Box<ResetClock>>,
    /// Whether some rate may have been read from `Stats`, which the game may since have removed.
    pub(super) has_read_stats: bool,
}

/// A cooldown has regained charges. Those of one step come as one event.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct CooldownReady {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// How many charges came back.
    pub count: u32,
    /// How many there are to spend now. It is 0 while more are spent than `charges` now gives.
    pub charges: u32,
}

/// Cooldowns whose recharge has reached zero, each with the nanoseconds of its own time left over.
pub(super) type DueCharges = SmallVec<[(CooldownId, u128); 2]>;

impl Cooldowns {
    #[inline]
    pub(super) fn pending_time(&self) -> Span {
        self.timer.elapsed(self.state.timer_length)
    }

    pub(crate) fn is_bound(&self) -> bool {
        self.state.definitions.is_some()
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.state.running.is_empty()
    }

    /// Applies the pending time and then edits the recharges. No charge may be due.
    pub(super) fn edit<R>(&mut self, change: impl FnOnce(&mut Recharges) -> R) -> R {
        let pending = self.pending_time();
        for recharge in self.state.running.iter_mut() {
            recharge.cycle = recharge.cycle.after(pending);
        }
        let result = change(&mut self.state.running);
        self.reschedule();
        result
    }

    #[inline]
    fn is_caught_up(&self) -> bool {
        self.pending_time().is_zero() && !self.timer.is_due()
    }

    /// Applies the pending time, and drops the recharges that have given their last charge back.
    pub(super) fn catch_up(&mut self) {
        if !self.is_caught_up() {
            self.edit(|_| {});
        }
    }

    /// As [`edit`](Self::edit), for one cooldown. A full one comes with nothing spent. Only the first edit
    /// of a frame visits the others.
    #[inline]
    pub(super) fn edit_one<R>(
        &mut self,
        id: CooldownId,
        change: impl FnOnce(&mut Recharge) -> R,
    ) -> R {
        let find = |running: &mut Recharges| {
            running.position(id).unwrap_or_else(|| {
                running.push(Recharge::full(id));
                running.len() - 1
            })
        };
        if !self.is_caught_up() {
            return self.edit(|running| {
                let at = find(running);
                change(&mut running[at])
            });
        }
        let at = find(&mut self.state.running);
        let result = change(&mut self.state.running[at]);
        if self.state.running[at].spent == 0 {
            self.state.running.remove(at);
        } else {
            let until_due = self.until_due(&self.state.running[at]);
            self.timer
                .shorten_to(&mut self.state.timer_length, until_due);
        }
        result
    }

    #[inline]
    fn until_due(&self, recharge: &Recharge) -> Option<Span> {
        let moves = recharge.cycle.rate != Rate::ZERO || !self.waits_for_reset(recharge);
        recharge.cycle.until_due().filter(|_| moves)
    }

    pub(super) fn waits_for_reset(&self, recharge: &Recharge) -> bool {
        self.definition(recharge.id)
            .is_some_and(|it| it.schedule.is_some())
    }

    pub(super) fn reschedule(&mut self) {
        self.state.running.retain(|recharge| recharge.spent > 0);
        let soonest = self
            .state
            .running
            .iter()
            .filter_map(|it| self.until_due(it));
        (self.timer, self.state.timer_length) = DueTimer::start(soonest.min());
    }

    /// Applies the pending time and `span`. Each recharge stops at zero, and those that have are
    /// added to `due`.
    pub(super) fn run_down(&mut self, span: Span, mode: TimeMode, due: &mut DueCharges) {
        let pending = self.pending_time();
        let CooldownState {
            running,
            definitions,
            ..
        } = &mut *self.state;
        for recharge in running.iter_mut() {
            let definition = || definitions.as_ref()?.cooldown(recharge.id);
            let frozen = mode.is_jump() && definition().is_some_and(|it| mode.freezes(it.offline));
            let passed = if frozen { pending } else { pending + span };
            // One that waits for a reset may show zero, and still only the wall clock ends it.
            if recharge.cycle.rate == Rate::ZERO
                && definition().is_some_and(|it| it.schedule.is_some())
            {
                continue;
            }
            due.extend((recharge.cycle.run_down(passed)).map(|overrun| (recharge.id, overrun)));
        }
        (self.timer, self.state.timer_length) = Default::default();
    }

    /// Starts the next recharge of a cooldown that has regained a charge, and lets the overrun pass
    /// in it. Returns how many more charges that regained.
    pub(super) fn restart(&mut self, id: CooldownId, overrun: u128, inputs: Inputs) -> u32 {
        if self.recharge(id).is_none_or(|it| it.spent == 0) {
            return 0;
        }
        let next = self.definition(id).map(|it| inputs.duration(it));
        self.recharge_mut(id).map_or(0, |recharge| {
            let next = next.unwrap_or(recharge.total);
            (recharge.total, recharge.cycle.left) = (next, next);
            let laps = recharge.cycle.skip(overrun, next);
            recharge.regain(laps, next)
        })
    }

    /// The time until the next recharge starts that reads a `scale`, of those that `wanted` picks.
    pub(super) fn until_scale_is_read(
        &self,
        wanted: impl Fn(&CooldownDefinition) -> bool,
    ) -> Option<Span> {
        let reads_scale = |recharge: &&Recharge| {
            let definition = || self.definition(recharge.id);
            recharge.spent > 1 && definition().is_some_and(|it| it.scale.is_some() && wanted(it))
        };
        (self.state.running.iter().filter(reads_scale))
            .filter_map(|it| it.cycle.after(self.pending_time()).until_due())
            .min()
    }

    pub(super) fn definition(&self, id: CooldownId) -> Option<&CooldownDefinition> {
        self.state.definitions.as_ref()?.cooldown(id)
    }

    fn recharge_mut(&mut self, id: CooldownId) -> Option<&mut Recharge> {
        let at = self.state.running.position(id)?;
        self.state.running.get_mut(at)
    }

    /// Regains the charge of a recharge that has reached zero.
    pub(super) fn regain_one(&mut self, id: CooldownId) -> u32 {
        (self.recharge_mut(id)).map_or(0, |recharge| recharge.regain(1, recharge.total))
    }

    /// A recharge as it is now. One that waits for a reset runs with the wall clock, if that is known.
    #[inline]
    pub(super) fn cycle_now(&self, recharge: &Recharge, of: &CooldownDefinition) -> Cycle {
        match of.schedule.and(self.state.reset_clock.as_ref()) {
            Some(_) => Cycle::new(recharge.cycle.left, Rate::ONE),
            None => recharge.cycle.after(self.pending_time()),
        }
    }

    /// The event for `count` regained charges, if the cooldown is defined.
    pub(super) fn ready(
        &self,
        entity: Entity,
        id: CooldownId,
        count: u32,
        stats: Option<&Stats>,
    ) -> Option<CooldownReady> {
        let most = Inputs::of_stats(stats).max_charges(self.definition(id)?);
        let charges = most.saturating_sub(self.recharge(id).map_or(0, |it| it.spent));
        Some(CooldownReady {
            entity,
            id,
            count,
            charges,
        })
    }
}

/// A clone is due at once, which makes the next frame read its rates from the actor that has it.
impl Clone for Cooldowns {
    fn clone(&self) -> Self {
        let caught_up = |recharge: &Recharge| Recharge {
            cycle: recharge.cycle.after(self.pending_time()),
            ..*recharge
        };
        let state = CooldownState {
            timer_length: default(),
            running: self.state.running.iter().map(caught_up).collect(),
            definitions: self.state.definitions.clone(),
            reset_clock: self.state.reset_clock.clone(),
            has_read_stats: self.state.has_read_stats,
        };
        Self {
            timer: default(),
            state: Box::new(state),
        }
    }
}

impl From<v1::Recharges> for Cooldowns {
    fn from(saved: v1::Recharges) -> Self {
        let mut cooldowns = Self::default();
        cooldowns.state.running = saved.0.into_iter().map(Recharge::from).collect();
        cooldowns
    }
}

impl From<Cooldowns> for v1::Recharges {
    fn from(mut cooldowns: Cooldowns) -> Self {
        cooldowns.edit(|_| {});
        Self(
            cooldowns
                .state
                .running
                .by_id()
                .into_iter()
                .map(|it| it.clone().into())
                .collect(),
        )
    }
}
