//! Ticks.
//!
//! An instance counts its ticks whenever it is brought up to date, which is always before its stacks,
//! magnitude, rate or status change. So most ticks need no breakpoint. One that moves a pool or fires a
//! rule is *walked*: it gets its own instant, unless `pool/summing.rs` finds that it need not.
//!
//! Whether an instance acts is decided at its tick's turn. So one that is brought up to date earlier in the
//! instant, as by the death that another tick brings, counts that tick and keeps it until then.

use std::num::NonZeroU32;

use bevy::ecs::entity::Entity;

use super::{
    instance::{Instance, News, known},
    list::Instances,
    tick_pools::Worth,
};
use crate::definition::{finite, round_significant};
use crate::engine::{Notice, Outbox, Slot, Stop, Walk};
use crate::event::{Age, EffectTicked, EventTime, Phase, WorkCause};
use crate::time::{Cycle, Moment, Span};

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

    /// When it next needs a look. It must be up to date.
    #[inline]
    fn next_due(&self, now: Moment) -> Moment {
        let wait = self
            .until_tick(now)
            .into_iter()
            .chain(self.until_end(now))
            .min();
        now.after(wait.filter(|_| self.takes_part()))
    }

    /// In its actor's own time.
    pub(in crate::engine) fn ticks_per_nanosecond(&self) -> f64 {
        self.tick.zip(self.period()).map_or(0.0, |(tick, period)| {
            tick.rate.factor() / period.nanos() as f64
        })
    }
}

/// A frame that has been charged to the clock, and in which nothing else acts on the actor.
impl Instances {
    /// Whether more is due than ticks from which nothing follows.
    #[inline]
    pub(crate) fn needs_walk(&self) -> bool {
        self.is_due() && {
            let now = self.now();
            self.iter().any(|own| {
                now.until(own.due).is_zero()
                    && !own.is_ended()
                    && (own.until_end(now) == Some(Span::ZERO)
                        || own.acting().is_some_and(|own| own.derived.walks_ticks()))
            })
        }
    }

    /// Tells of those ticks, as a walk would. `time` gives a tick's time from how long ago it was.
    #[inline]
    pub(crate) fn tick_unwalked(
        &mut self,
        actor: Entity,
        age: Age,
        time: impl Fn(Span) -> Span,
        outbox: &mut Outbox,
    ) {
        if !self.is_due() {
            return;
        }
        let now = self.now();
        let living = self.iter_mut().filter(|own| !own.is_ended());
        let waits = living.map(|own| {
            if now.until(own.due).is_zero() {
                if let Some((count, ago)) = own.pass_to(now)
                    && let Some(ticked) = own.ticked(actor, count)
                {
                    outbox.tell(
                        EventTime::new(time(ago), Phase::Ticks).of(age, own.serial),
                        ticked,
                    );
                }
                own.due = own.next_due(now);
            }
            now.until(own.due)
        });
        let soonest = waits.min();
        self.restart(soonest);
    }
}

impl Outbox {
    pub(in crate::engine) fn ticks_at(&mut self, at: NonZeroU32) -> Option<&mut EffectTicked> {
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
        if self.engine.timeline.turn.stop <= Stop::Tick && self.awaits_turn(slot) {
            return self.catch_up_before_turn(slot, now);
        }
        let mut ticks = self.actor.effects[slot].pass_to(now);
        if !self.lists.waiting_ticks.is_empty() {
            ticks = self
                .lists
                .waiting_ticks
                .remove(&slot)
                .map(|count| (count, Span::ZERO))
                .or(ticks);
        }
        ticks
            .map(|(count, ago)| self.deliver_ticks(slot, count, ago))
            .is_some()
    }

    /// Whether a tick that an instance has at the actor's current instant has yet to get its turn.
    #[inline]
    fn awaits_turn(&self, slot: Slot) -> bool {
        let (timeline, tempo) = (&self.engine.timeline, self.step.tempo);
        timeline.turn < self.turn_of(Stop::Tick, slot)
            && tempo.step_time(tempo.length - self.step.before_end) == timeline.now
    }

    fn catch_up_before_turn(&mut self, slot: Slot, now: Moment) -> bool {
        let instance = &mut self.actor.effects[slot];
        let earlier = instance.pass_to(
            instance
                .as_of
                .after_any(now.since(instance.as_of) - Span::NANOSECOND),
        );
        if let Some((count, _)) = instance.pass_to(now) {
            self.lists.waiting_ticks.insert(slot, count);
            self.plan(Some(Span::ZERO), Stop::Tick, slot);
        }
        earlier
            .map(|(count, ago)| self.deliver_ticks(slot, count, ago + Span::NANOSECOND))
            .is_some()
    }

    fn deliver_ticks(&mut self, slot: Slot, count: u64, ago: Span) {
        let (instance, step, timeline) =
            (&self.actor.effects[slot], &self.step, &self.engine.timeline);
        let is_emitted = step.mode.emits_ticks(instance.offline) && !self.actor.role.is_remote();
        let Some(ticked) = instance.ticked(self.actor.id, count).filter(|_| is_emitted) else {
            return;
        };
        let first = step
            .tempo
            .before_end_of(timeline.length.unwrap_or_default(), step.before_end + ago);
        let first = EventTime::new(first, Phase::Ticks).of(self.actor.age, instance.serial);
        if instance
            .acting()
            .is_some_and(|own| own.derived.walks_ticks())
        {
            let at = timeline
                .time_in(Phase::Ticks)
                .of(self.actor.age, instance.serial);
            let (each, has_pools) = (
                instance.tick_worth().unwrap_or_default(),
                instance.basin().is_some(),
            );
            self.in_chain(self.chain_through(instance.offline), |walk| {
                match has_pools {
                    true => walk.move_tick_pools(slot, Worth::Whole(each, count), at),
                    false => walk.hit_by_ticks(slot, each, count),
                }
                walk.queue_ticked(slot, count, each);
            });
        }
        self.sum_ticks(slot, first, ticked);
    }

    /// Adds ticks to the instance's one event for the step, which has the time of the first.
    fn sum_ticks(&mut self, slot: Slot, at: EventTime, mut ticked: EffectTicked) {
        self.touch(slot, News::Ticked);
        let (instance, outbox) = (&mut self.actor.effects[slot], &mut self.engine.outbox);
        let mut place = &mut instance.ticks_at;
        if instance.is_untold {
            ticked.instance = Entity::PLACEHOLDER;
            place = &mut self
                .lists
                .repeats
                .get_or_insert_default()
                .of(ticked.id)
                .ticks_at;
        }
        if let Some(earlier) = place.and_then(|at| outbox.ticks_at(at)) {
            ticked.count = ticked.count.saturating_add(earlier.count);
            ticked.amount = finite(ticked.amount + earlier.amount);
            *earlier = ticked;
        } else {
            outbox.tell(at, ticked);
            *place = u32::try_from(outbox.events.len())
                .ok()
                .and_then(NonZeroU32::new);
        }
    }

    /// The tick of an instance that has just started. It fires rules only if that has taken hold.
    pub(super) fn tick_at_once(&mut self, slot: Slot, takes_hold: bool) {
        if let Some(ticked) = self.actor.effects[slot].ticked(self.actor.id, 1) {
            let at = self.engine.timeline.event_time;
            self.move_pools_once(slot, at, ticked.amount);
            self.queue_ticked(slot, takes_hold.into(), ticked.amount);
            match self.actor.effects[slot].is_untold {
                true => self.sum_ticks(slot, at, ticked),
                false => self.tell(ticked),
            }
        }
    }

    /// The last tick of an instance whose time has run out. It uses up the part of the period.
    pub(in crate::engine) fn tick_partly(&mut self, slot: Slot) {
        if !self.has_run_out(slot) {
            return;
        }
        self.stop_sums_of(slot);
        self.catch_up(slot);
        let instance = &mut self.actor.effects[slot];
        let Some(share) = instance.last_share() else {
            return;
        };
        instance.tick = instance
            .tick
            .zip(instance.period())
            .map(|(tick, period)| Cycle::new(period, tick.rate));
        if share > 0.0
            && self.step.mode.emits_ticks(instance.offline)
            && let Some(mut ticked) = instance.ticked(self.actor.id, 1)
        {
            ticked.amount = round_significant(ticked.amount * share);
            let at = self
                .engine
                .timeline
                .time_in(Phase::PartialTicks)
                .of(self.actor.age, instance.serial);
            let policy = instance.offline;
            self.in_chain(self.chain_through(policy), |walk| {
                walk.move_pools_once(slot, at, ticked.amount);
                walk.queue_ticked(slot, 1, ticked.amount);
            });
            self.sum_ticks(slot, at, ticked);
        }
    }

    fn move_pools_once(&mut self, slot: Slot, at: EventTime, worth: f64) {
        if self.actor.effects[slot].basin().is_some() {
            self.stop_sums_of(slot);
            self.move_tick_pools(slot, Worth::Once(worth), at);
        } else {
            self.hit_by_ticks(slot, worth, 1);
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
        // Its slot may be from before the list was compacted.
        let hits = |own: &Instance| {
            own.definition()
                .is_some_and(|own| own.derived.hit.is_some())
        };
        let Some((id, basin, hits)) = self
            .actor
            .effects
            .get(slot)
            .map(|own| (own.id(), own.basin(), hits(own)))
        else {
            return;
        };
        let rests = self.step.work.is_stopped && self.lists.waiting_ticks.is_empty();
        if rests || self.is_summed(slot) || !self.catch_up(slot) {
            return;
        }
        let has_more = self.schedule_ticks(slot);
        if basin.is_some() || hits {
            self.count_work(WorkCause::Ticks(id));
        }
        if basin.is_some() && has_more {
            self.consider_summing(slot);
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
        let effects = &mut self.actor.effects;
        let (now, instance) = (effects.now(), &effects[slot]);
        let (tick, due) = (instance.until_tick(now), instance.next_due(now));
        effects[slot].due = due;
        effects.wake_by(due);
        self.plan_tick(slot, tick)
    }

    #[inline]
    fn plan_tick(&mut self, slot: Slot, wait: Option<Span>) -> bool {
        let is_planned = wait.is_some_and(|wait| wait <= self.step.before_end)
            && self.is_walked(&self.actor.effects[slot]);
        self.plan(wait.filter(|_| is_planned), Stop::Tick, slot);
        is_planned
    }

    #[inline]
    fn plan_expiry(&mut self, slot: Slot) {
        let instance = &self.actor.effects[slot];
        let wait = instance.until_end(self.actor.effects.now());
        if let Some(at) = wait
            .filter(|_| instance.takes_part())
            .and_then(|wait| self.time_after(wait))
        {
            if instance.definition().is_some_and(|own| {
                own.tick.as_ref().is_some_and(|tick| tick.partial) || own.derived.walks_ticks()
            }) {
                self.plan_at(at, Stop::PartialTick, slot);
            }
            self.plan_at(at, Stop::Expiry, slot);
        }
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
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::engine::{Operation, effect::Apply};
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

    #[test]
    fn a_hasted_channel_keeps_all_its_ticks_and_gets_no_more() {
        const CHANNELS: &str = r#"(stats: {"haste": (base: 1)}, effects: {
            "ray": (duration: 5, scale: "1 / haste", tick: (every: 1, rate: "haste")),
            "beam": (duration: 5, scale: "1 / haste", tick: (every: 1, rate: "haste", partial: true), on: [(when: Ticked)]),
        })"#;
        for percent in 0..100 {
            let mut rig = Rig::new(CHANNELS);
            rig.set_base("hero", "haste", 1.0 + f64::from(percent) / 100.0);
            rig.apply_all("hero", &["ray", "beam"]);
            rig.play("5");
            assert_eq!(
                ["ray", "beam"].map(|id| rig.ticks("hero", id)),
                [(5, 5.0); 2],
                "{percent}%"
            );
        }
    }

    #[test]
    fn haste_changes_no_tick_of_an_effect_whose_stacks_give_it_time() {
        const STACKS: &str = r#"(stats: {"haste": (base: 1)}, effects: {
            "long": (duration: 1, scale: "1 / haste", max_stacks: 99, stacking: PerStack, tick: (every: 1, rate: "haste")),
            "fading": (duration: 3, scale: "1 / haste", max_stacks: 99, expiry: OneStack, tick: (every: 1, rate: "haste", partial: true)),
        })"#;
        for percent in 0..100 {
            let mut rig = Rig::new(STACKS);
            rig.set_base("hero", "haste", 1.0 + f64::from(percent) / 100.0);
            for id in ["long", "fading"] {
                rig.perform("hero", Operation::Apply(Apply::new(id).stacks(40)))
                    .unwrap();
            }
            rig.play("200");
            assert_eq!(
                ["long", "fading"].map(|id| rig.ticks("hero", id)),
                [(40, 1600.0), (120, 2460.0)],
                "{percent}"
            );
        }
    }
}
