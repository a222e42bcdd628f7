//! Ticks.
//!
//! An instance counts its ticks whenever it is brought up to date, which is always before its stacks,
//! magnitude, rate or status change. So most ticks need no breakpoint. One that moves a pool or fires a
//! rule is *walked*: it gets its own instant, unless `pool/summing.rs` finds that it need not.

use std::num::NonZeroU32;

use bevy::ecs::entity::Entity;

use super::instance::{Instance, News, known};
use crate::definition::{Direction, PoolAmount, PoolId, TickDefinition, finite, round_significant};
use crate::engine::{
    Notice, Outbox, Role, Slot, Stop, Walk,
    pool::{Movement, TickFlow},
};
use crate::event::{EffectTicked, EventTime, Phase, PoolCause, WorkCause};
use crate::time::Span;

impl Instance {
    /// The event for `count` ticks, if it acts and has ticks.
    #[inline]
    fn ticked(&self, actor: Entity, count: u64) -> Option<EffectTicked> {
        let each = self.acting().and_then(|_| self.tick_worth())?;
        Some(EffectTicked {
            entity: actor,
            instance: self.entity,
            id: self.id(),
            source: known(self.source),
            stacks: self.stacks,
            magnitude: self.magnitude,
            count,
            amount: if count == 1 {
                each
            } else {
                round_significant(each * count as f64)
            },
        })
    }

    /// Its whole ticks into pools.
    pub(in crate::engine) fn flows(&self) -> impl Iterator<Item = TickFlow> + use<> {
        let worth = PoolAmount::new(self.tick_worth().unwrap_or_default());
        let ticks_per_nanosecond = (self.tick.zip(self.period())).map_or(0.0, |(tick, period)| {
            tick.rate.factor() / period.nanos() as f64
        });
        let tick = self.definition().and_then(|own| own.tick.as_ref());
        let pools = tick.filter(|_| !worth.is_zero()).map(TickDefinition::pools);
        let flow = move |(pool, direction)| TickFlow {
            pool,
            direction,
            worth,
            ticks_per_nanosecond,
        };
        pools.into_iter().flatten().map(flow)
    }

    fn movement(
        &self,
        pool: PoolId,
        direction: Direction,
        amount: PoolAmount,
        at: EventTime,
    ) -> Movement {
        let cause = PoolCause::Tick {
            id: self.id(),
            instance: self.entity,
        };
        Movement {
            pool,
            direction,
            amount,
            source: known(self.source),
            cause,
            at,
        }
    }
}

impl Outbox {
    pub(super) fn ticks_at(&mut self, at: NonZeroU32) -> Option<&mut EffectTicked> {
        match &mut self.events[at.get() as usize - 1].1 {
            Notice::EffectTicked(ticked) => Some(ticked),
            _ => None,
        }
    }
}

impl Walk<'_> {
    /// Brings an instance up to the current instant, and delivers the ticks since. Returns whether there
    /// were any. It must be [scheduled](Self::schedule) again.
    #[inline]
    pub(super) fn catch_up(&mut self, slot: Slot) -> bool {
        let now = self.actor.effects.now();
        let ticks = self.actor.effects[slot].pass_to(now);
        ticks
            .map(|(count, ago)| self.deliver_ticks(slot, count, ago))
            .is_some()
    }

    fn deliver_ticks(&mut self, slot: Slot, count: u64, ago: Span) {
        let (instance, step) = (&self.actor.effects[slot], &self.step);
        let is_emitted =
            step.mode.emits_ticks(instance.offline) && self.actor.role != Role::Replica;
        let Some(ticked) = instance.ticked(self.actor.id, count).filter(|_| is_emitted) else {
            return;
        };
        let first =
            EventTime::new(step.before_end + ago, Phase::Ticks).with_serial(instance.serial);
        if let Some(pools) = self
            .actor
            .pools
            .as_mut()
            .filter(|_| instance.basin().is_some())
        {
            let at = step.event_time(Phase::Ticks).with_serial(instance.serial);
            for flow in instance.flows() {
                pools.apply(instance.movement(
                    flow.pool,
                    flow.direction,
                    flow.worth.times(count),
                    at,
                ));
            }
            self.follow_moved_pools();
        }
        self.queue_ticked(slot, count);
        self.sum_ticks(slot, first, ticked);
    }

    /// Adds ticks to the instance's one event for the step, which has the time of the first.
    fn sum_ticks(&mut self, slot: Slot, at: EventTime, mut ticked: EffectTicked) {
        self.touch(slot, News::Ticked);
        let (instance, outbox) = (&mut self.actor.effects[slot], &mut self.engine.outbox);
        if let Some(earlier) = instance.ticks_at.and_then(|at| outbox.ticks_at(at)) {
            ticked.count = ticked.count.saturating_add(earlier.count);
            ticked.amount = finite(ticked.amount + earlier.amount);
            *earlier = ticked;
        } else {
            outbox.tell(at, ticked);
            instance.ticks_at = u32::try_from(outbox.events.len())
                .ok()
                .and_then(NonZeroU32::new);
        }
    }

    /// The tick of an instance that has just started. It fires rules only if that has taken hold.
    pub(super) fn tick_at_once(&mut self, slot: Slot, takes_hold: bool) {
        if let Some(ticked) = self.actor.effects[slot].ticked(self.actor.id, 1) {
            self.move_pools_once(
                slot,
                self.step.event_time(Phase::Consequences),
                ticked.amount,
            );
            self.queue_ticked(slot, takes_hold.into());
            self.tell(ticked);
        }
    }

    /// The `partial` tick of an instance whose time has run out.
    pub(super) fn tick_partly(&mut self, slot: Slot) {
        let instance = &self.actor.effects[slot];
        if let Some(share) = instance.partial_share()
            && self.step.mode.emits_ticks(instance.offline)
            && let Some(mut ticked) = instance.ticked(self.actor.id, 1)
        {
            ticked.amount = round_significant(ticked.amount * share);
            let at = self
                .step
                .event_time(Phase::PartialTicks)
                .with_serial(instance.serial);
            self.move_pools_once(slot, at, ticked.amount);
            self.queue_ticked(slot, 1);
            self.sum_ticks(slot, at, ticked);
        }
    }

    fn move_pools_once(&mut self, slot: Slot, at: EventTime, worth: f64) {
        self.stop_sum(self.actor.effects[slot].basin());
        let instance = &self.actor.effects[slot];
        let tick = instance.definition().and_then(|own| own.tick.as_ref());
        if let Some((tick, pools)) = tick
            .zip(self.actor.pools.as_mut())
            .filter(|_| instance.basin().is_some())
        {
            for (pool, direction) in tick.pools() {
                // A tick's worth is rounded. One that was computed from all that the pool holds takes it.
                let all = pools.value(pool);
                let is_all = direction == Direction::Down && round_significant(all) == worth;
                let amount = pools.amount_in(pool, if is_all { all } else { worth });
                pools.apply(instance.movement(pool, direction, amount, at));
            }
            self.follow_moved_pools();
        }
    }

    #[inline]
    pub(in crate::engine) fn is_walked(&self, instance: &Instance) -> bool {
        instance
            .acting()
            .is_some_and(|acting| acting.derived.walks_ticks())
            && self.step.mode.emits_ticks(instance.offline)
    }

    /// A walked tick has come.
    pub(in crate::engine) fn tick(&mut self, slot: Slot) {
        let instance = &self.actor.effects[slot];
        let (id, basin) = (instance.id(), instance.basin());
        if self.step.work.is_stopped || self.is_summed(basin) || !self.catch_up(slot) {
            return;
        }
        let has_more = self.schedule_ticks(slot);
        if let Some(basin) = basin {
            self.count_work(WorkCause::Ticks(id));
            if has_more {
                self.consider_summing(basin);
            }
        }
    }

    /// Delivers the ticks of an instance that were being summed. Its next ones are walked.
    pub(in crate::engine) fn resume_ticks(&mut self, slot: Slot) {
        self.catch_up(slot);
        self.schedule_ticks(slot);
    }

    /// Finds when an instance that is up to date is next due.
    #[inline]
    pub(super) fn schedule(&mut self, slot: Slot) {
        self.schedule_ticks(slot);
        self.plan_expiry(slot);
    }

    /// As [`schedule`](Self::schedule), if its end has not moved. Returns whether the step has a walked
    /// tick of it.
    #[inline]
    fn schedule_ticks(&mut self, slot: Slot) -> bool {
        let effects = &mut *self.actor.effects;
        let (now, instance) = (effects.now(), &effects[slot]);
        let tick = instance.until_tick(now);
        let wait = tick.into_iter().chain(instance.until_end(now)).min();
        let due = now.after(wait.filter(|_| instance.takes_part()));
        effects[slot].due = due;
        effects.wake_by(due);
        self.plan_tick(slot, tick)
    }

    #[inline]
    fn plan_tick(&mut self, slot: Slot, wait: Option<Span>) -> bool {
        let is_planned = wait.is_some_and(|wait| wait <= self.step.before_end)
            && self.is_walked(&self.actor.effects[slot]);
        self.plan(wait.filter(|_| is_planned), Stop::Tick(slot));
        is_planned
    }

    #[inline]
    fn plan_expiry(&mut self, slot: Slot) {
        let instance = &self.actor.effects[slot];
        let wait = instance.until_end(self.actor.effects.now());
        self.plan(wait.filter(|_| instance.takes_part()), Stop::Expiry(slot));
    }

    pub(in crate::engine) fn plan_instances(&mut self) {
        let (now, before_end) = (self.actor.effects.now(), self.step.before_end);
        if !self.actor.effects.is_due_within(before_end) {
            return;
        }
        for slot in 0..self.actor.effects.len() {
            let instance = &self.actor.effects[slot];
            if now.until(instance.due) <= before_end && !self.step.work.is_stopped {
                self.plan_tick(slot, instance.until_tick(now));
            }
            if now.until(self.actor.effects[slot].due) <= before_end {
                self.plan_expiry(slot);
            }
        }
    }

    /// Delivers the ticks that have not been walked.
    #[inline]
    pub(in crate::engine) fn catch_up_due(&mut self) {
        if self.actor.effects.is_due() {
            let now = self.actor.effects.now();
            for slot in 0..self.actor.effects.len() {
                let instance = &self.actor.effects[slot];
                if now.until(instance.due).is_zero() && !instance.is_ended() {
                    self.resume_ticks(slot);
                }
            }
        }
    }

    /// Before a jump, which changes every instance.
    pub(in crate::engine) fn catch_up_all(&mut self) {
        for slot in self.actor.effects.slots_where(|_| true) {
            self.catch_up(slot);
            self.touch(slot, News::Changed);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{at_any_rate, time};
    use crate::event::{EndReason, PoolEmptied};

    const BASICS: &str = r#"(
        stats: {"power": (base: 1000)},
        effects: {
            "poison": (duration: 6, tick: (every: 1, amount: 4), max_stacks: 3),
            "embers": (duration: 2, tick: (every: 0.1)),
            "venom": (duration: 9, tick: (every: 3)),
            "blessing": (duration: "7d"),
        },
    )"#;

    #[test]
    fn the_last_tick_lands_on_the_end_and_none_follows() {
        at_any_rate(BASICS, |rig| {
            rig.apply("hero", "poison");
            rig.play("5.999");
            assert_eq!(rig.ticks("hero", "poison"), (5, 20.0));
            rig.play("1ms");
            assert_eq!(rig.ticks("hero", "poison"), (6, 24.0));
            assert_eq!(rig.ends(), [("poison", EndReason::Expired)]);
            rig.play("2");
            assert_eq!(rig.ticks("hero", "poison").0, 6);
        });
    }

    #[test]
    fn time_is_exact_for_tenths_and_for_weeks() {
        at_any_rate(BASICS, |rig| {
            rig.apply("hero", "embers");
            rig.apply("hero", "blessing");
            rig.play("3");
            assert_eq!(rig.ticks("hero", "embers").0, 20);
            assert_eq!(rig.remaining("hero", "blessing"), time("7d") - time("3"));
        });
    }

    #[test]
    fn refreshing_keeps_the_phase_of_the_ticks() {
        at_any_rate(BASICS, |rig| {
            for _ in 0..3 {
                rig.apply("hero", "venom");
                rig.play("2");
            }
            assert_eq!(rig.ticks("hero", "venom").0, 2);
            assert_eq!(rig.remaining("hero", "venom"), time("7"));
        });
    }

    const RESTARTING: &str = r#"(
        stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
        effects: {
            "zap": (duration: 12, tick: (every: 3, on_apply: true, restart: true)),
        },
    )"#;

    #[test]
    fn on_apply_ticks_for_a_new_instance_and_restart_starts_the_period_over() {
        at_any_rate(RESTARTING, |rig| {
            rig.apply("hero", "zap");
            assert_eq!(rig.ticks("hero", "zap").0, 1);
            rig.play("2");
            rig.apply("hero", "zap");
            rig.play("2.999");
            assert_eq!(rig.ticks("hero", "zap").0, 1);
            rig.play("1ms");
            assert_eq!(rig.ticks("hero", "zap").0, 2);
        });
    }

    #[test]
    fn a_thousand_small_ticks_empty_a_pool_exactly() {
        let text = r#"(
            pools: {"health": (max: 100, levels: [(at_most: 0, effect: "dead")])},
            effects: {"drip": (duration: 10, tick: (every: "10ms", amount: 0.1, drains: "health")), "dead": (duration: 5)},
        )"#;
        at_any_rate(text, |rig| {
            rig.apply_from("hero", "drip", "spider");
            rig.play("9.99");
            assert_eq!(rig.ids("hero"), ["drip"]);
            rig.play("1.01");
            assert_eq!(rig.remaining("hero", "dead"), time("4"));
            assert_eq!(rig.take::<PoolEmptied>()[0].source, Some(rig.id("spider")));
        });
    }

    #[test]
    fn every_sort_of_tick_moves_pools_and_a_negative_one_moves_nothing() {
        let text = r#"(
            pools: {"mana": (max: 100), "health": (max: 100, start: 0)},
            effects: {
                "trade": (duration: 2.5, tick: (every: 1, amount: 4, on_apply: true, partial: true, drains: "mana", fills: "health")),
                "sip": (duration: 0, tick: (amount: 1, fills: "health")),
                "dud": (duration: 9, tick: (every: 1, amount: -5, drains: "health")),
            },
        )"#;
        at_any_rate(text, |rig| {
            rig.apply_all("hero", &["trade", "sip", "dud"]);
            assert_eq!(rig.pool("hero", "health"), 5.0);
            rig.play("9");
            assert_eq!(
                [rig.pool("hero", "mana"), rig.pool("hero", "health")],
                [86.0, 15.0]
            );
        });
    }
}
