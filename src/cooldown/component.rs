use std::{cmp::Reverse, mem};

use bevy::ecs::entity::MapEntities;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    inputs::{Inputs, rate},
    recharge::Recharge,
    resets::ResetClock,
};
use crate::{
    actor::{MissingDefinition, SpawnOrder, report_missing},
    definition::{CooldownDefinition, CooldownId, Definitions, Readers},
    format::v1,
    stat::{CapturedStats, Stats},
    time::{Cycle, DueTimer, Rate, Span, TimeMode, TimerLength},
};

/// Gives an actor every cooldown that is defined. Use them through
/// [`CooldownsMut`](crate::CooldownsMut).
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
    timer_length: TimerLength,
    /// Sorted by id. Their times do not include the pending time of `timer`.
    pub(super) running: Vec<Recharge>,
    pub(super) definitions: Option<Definitions>,
    /// The stats that `charges` and `cost` read, for those who have no access to `Stats`.
    pub(super) stats: CapturedStats,
    /// Present if some cooldown has `resets`, once the wall clock is known.
    pub(super) reset_clock: Option<Box<ResetClock>>,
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
    pub(super) fn pending_time(&self) -> Span {
        self.timer.elapsed(self.timer_length)
    }

    pub(crate) fn is_bound(&self) -> bool {
        self.definitions.is_some()
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    /// Applies the pending time and then edits the recharges. No charge may be due.
    pub(super) fn edit<R>(&mut self, change: impl FnOnce(&mut Vec<Recharge>) -> R) -> R {
        let pending = self.pending_time();
        for recharge in &mut self.running {
            recharge.cycle = recharge.cycle.after(pending);
        }
        let result = change(&mut self.running);
        self.reschedule();
        result
    }

    pub(super) fn waits_for_reset(&self, recharge: &Recharge) -> bool {
        self.definition(recharge.id)
            .is_some_and(|it| it.schedule.is_some())
    }

    pub(super) fn reschedule(&mut self) {
        self.running.retain(|recharge| recharge.spent > 0);
        let moving = self
            .running
            .iter()
            .filter(|it| it.cycle.rate != Rate::ZERO || !self.waits_for_reset(it));
        let soonest = moving.filter_map(|it| it.cycle.until_due());
        (self.timer, self.timer_length) = DueTimer::start(soonest.min());
    }

    /// Applies the pending time and `span`. Each recharge stops at zero, and those that have are
    /// added to `due`.
    pub(super) fn run_down(&mut self, span: Span, mode: TimeMode, due: &mut DueCharges) {
        let pending = self.pending_time();
        for recharge in &mut self.running {
            let definition = || self.definitions.as_ref()?.cooldown(recharge.id);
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
        (self.timer, self.timer_length) = Default::default();
    }

    /// Starts the next recharge of a cooldown that has regained a charge, and lets the overrun pass
    /// in it. Returns how many more charges that regained.
    pub(super) fn restart(&mut self, id: CooldownId, overrun: u128, inputs: Inputs) -> u32 {
        let next = self.definition(id).map(|it| self.duration(it, inputs));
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
        (self.running.iter().filter(reads_scale))
            .filter_map(|it| it.cycle.after(self.pending_time()).until_due())
            .min()
    }

    pub(super) fn definition(&self, id: CooldownId) -> Option<&CooldownDefinition> {
        self.definitions.as_ref()?.cooldown(id)
    }

    fn recharge_mut(&mut self, id: CooldownId) -> Option<&mut Recharge> {
        let at = self.running.binary_search_by_key(&id, |it| it.id).ok()?;
        self.running.get_mut(at)
    }

    /// Regains the charge of a recharge that has reached zero.
    pub(super) fn regain_one(&mut self, id: CooldownId) -> u32 {
        (self.recharge_mut(id)).map_or(0, |recharge| recharge.regain(1, recharge.total))
    }

    /// A recharge as it is now. One that waits for a reset runs with the wall clock, if that is known.
    #[inline]
    pub(super) fn cycle_now(&self, recharge: &Recharge, of: &CooldownDefinition) -> Cycle {
        match of.schedule.and(self.reset_clock.as_ref()) {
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
    ) -> Option<CooldownReady> {
        let charges = self.status(id).ok()?.charges();
        Some(CooldownReady {
            entity,
            id,
            count,
            charges,
        })
    }

    /// Reads the rate of each recharge from its stat. Returns whether any has changed.
    pub(crate) fn update_rates(&mut self, stats: Option<&Stats>) -> bool {
        if !self.is_bound() {
            return false;
        }
        let rate = |it: &Recharge| {
            self.definition(it.id)
                .map_or(Rate::ONE, |it| rate(it, stats))
        };
        let rates = SmallVec::<[Rate; 8]>::from_iter(self.running.iter().map(rate));
        let changed = (self.running.iter().zip(&rates)).any(|(it, &rate)| it.cycle.rate != rate);
        if changed {
            self.edit(|running| {
                (running.iter_mut().zip(rates)).for_each(|(it, rate)| it.cycle.rate = rate);
            });
        }
        changed
    }

    /// Returns whether the copy has changed.
    pub(super) fn copy_stats(&mut self, stats: Option<&Stats>) -> bool {
        let copy = CapturedStats::for_readers(stats, Readers::COOLDOWN_COPY);
        mem::replace(&mut self.stats, copy) != self.stats
    }

    /// Returns the cooldowns that are not defined.
    pub(super) fn bind(
        &mut self,
        definitions: &Definitions,
        stats: Option<&Stats>,
    ) -> Vec<CooldownId> {
        let mut missing = Vec::new();
        self.edit(|running| {
            for recharge in running.iter_mut() {
                recharge.id = definitions.current_cooldown(recharge.id);
                match definitions.cooldown(recharge.id) {
                    // What is spent stays spent when a formula gives fewer charges.
                    Some(definition) if definition.has_live_charges() => {}
                    Some(definition) => recharge.spent = recharge.spent.min(definition.charges()),
                    None => missing.push(recharge.id),
                }
            }
            // If `formerly` merges two cooldowns, keep the longer wait.
            running.sort_by_key(|it| (it.id, Reverse((it.spent, it.cycle.left))));
            running.dedup_by_key(|recharge| recharge.id);
        });
        self.definitions = Some(definitions.clone());
        self.reset_clock.iter_mut().for_each(|clock| clock.next = 0);
        self.update_rates(stats);
        self.copy_stats(stats);
        missing
    }
}

/// Binds an actor's cooldowns to the definitions, if they have loaded.
pub(crate) fn bind_cooldowns(world: &mut World, actor: Entity) {
    let definitions = world.get_resource::<Definitions>();
    if let Some(definitions) = definitions.filter(|all| all.is_loaded()).cloned()
        && let Ok(mut actor) = world.get_entity_mut(actor)
        && let Ok((mut cooldowns, stats)) =
            actor.get_components_mut::<(&mut Cooldowns, Option<&Stats>)>()
    {
        for id in cooldowns.bind(&definitions, stats) {
            report_missing(world, MissingDefinition::Cooldown(id));
        }
    }
}

/// Lets the cooldowns of a new actor be used in the frame of its spawn.
fn bind_on_insert(mut world: DeferredWorld, context: HookContext) {
    (world.commands()).queue(move |world: &mut World| bind_cooldowns(world, context.entity));
}

/// A clone is due at once, which makes the next frame read its rates from the actor that has it.
impl Clone for Cooldowns {
    fn clone(&self) -> Self {
        let caught_up = |recharge: &Recharge| Recharge {
            cycle: recharge.cycle.after(self.pending_time()),
            ..*recharge
        };
        Self {
            running: self.running.iter().map(caught_up).collect(),
            definitions: self.definitions.clone(),
            stats: self.stats.clone(),
            reset_clock: self.reset_clock.clone(),
            ..default()
        }
    }
}

impl From<v1::Recharges> for Cooldowns {
    fn from(saved: v1::Recharges) -> Self {
        Self {
            running: saved.0.into_iter().map(Into::into).collect(),
            ..default()
        }
    }
}

impl From<Cooldowns> for v1::Recharges {
    fn from(mut cooldowns: Cooldowns) -> Self {
        cooldowns.edit(|_| {});
        Self(cooldowns.running.into_iter().map(Into::into).collect())
    }
}
