//! The one way in which an instance ends, whatever the cause, and the instant at which time runs out.

use std::time::Duration;

use bevy::ecs::entity::Entity;
use bevy::log::debug;
use smallvec::SmallVec;

use super::{
    instance::{Instance, News, known},
    list::Slots,
    request::Apply,
};
use crate::definition::{Definitions, Expiry};
use crate::engine::{Chain, Consequence, Slot, Stop, Walk, rule::RuleOwner};
use crate::event::{EffectEnded, EndReason, EventTime, Phase, WorkCause};
use crate::time::{Offline, Span, TimeMode};

/// What an end has yet to add to the queue of consequences.
pub(super) struct AfterEnd {
    follow_up: Option<Consequence>,
    /// What the instance was, if some rule waits for its end.
    owner: Option<RuleOwner>,
    pub(super) has_taken_hold: bool,
    reason: EndReason,
    chain: Chain,
}

/// Why an instance has no time left.
#[derive(Clone, Copy, PartialEq)]
enum RanOut {
    ByItself,
    ByAction,
}

impl Instance {
    pub(crate) fn ended(&self, actor: Entity, reason: EndReason) -> EffectEnded {
        EffectEnded {
            entity: actor,
            instance: self.entity,
            id: self.id(),
            source: known(self.source),
            stacks: self.stacks,
            magnitude: self.magnitude,
            reason,
            ended_by: None,
            late: Duration::ZERO,
        }
    }

    pub(super) fn loses_one_stack(&self) -> bool {
        self.stacks > 1
            && self
                .definition()
                .is_some_and(|own| own.expiry == Expiry::OneStack)
    }

    /// Its `then` has its source and its target, and its magnitude unless that has a formula for one.
    fn follow_up(&self, definitions: &Definitions) -> Option<Consequence> {
        let id = self.definition()?.then?;
        let inherits = definitions
            .effect(id)
            .is_none_or(|next| next.magnitude.is_none());
        let magnitude = if inherits { self.magnitude } else { 1.0 };
        let apply = Apply::new(id)
            .source(self.source)
            .target(self.target())
            .magnitude(magnitude);
        Some(Consequence::FollowUp(
            apply,
            self.captured().handed_to(definitions.effect(id)),
        ))
    }
}

impl Walk<'_> {
    pub(super) fn end(&mut self, slot: Slot, reason: EndReason, by: Option<Entity>) {
        let after = self.retire(slot, reason, by);
        self.queue_after_end(after);
    }

    pub(super) fn end_where(&mut self, reason: EndReason, wanted: impl Fn(&Instance) -> bool) {
        for slot in self.actor.effects.slots_where(wanted) {
            self.end(slot, reason, None);
        }
    }

    /// Ends every instance, before those of a snapshot are restored.
    pub(crate) fn replace_all(&mut self) {
        self.end_where(EndReason::Replaced, |_| true);
    }

    /// Marks an instance as ended, and undoes what it was doing to its actor.
    pub(super) fn retire(&mut self, slot: Slot, reason: EndReason, by: Option<Entity>) -> AfterEnd {
        self.retire_at(slot, reason, by, self.engine.timeline.event_time)
    }

    fn retire_at(
        &mut self,
        slot: Slot,
        reason: EndReason,
        by: Option<Entity>,
        at: EventTime,
    ) -> AfterEnd {
        self.stop_sums_of(slot);
        self.catch_up(slot);
        let (instance, has_expired) = (&self.actor.effects[slot], reason == self.expired());
        let (actor, was_acting) = (self.actor.id, instance.acting().is_some());
        debug!(
            "{actor}: \"{}\" ({}) has ended: {reason:?}",
            instance.id(),
            instance.entity
        );
        let late = self.step.before_end.into();
        let ended = EffectEnded {
            ended_by: by,
            late,
            ..instance.ended(actor, reason)
        };
        let is_untold = instance.is_untold;
        self.step.paid_out |= has_expired && instance.offline == Offline::Run;
        let is_awaited = instance
            .definition()
            .is_some_and(|own| own.derived.causes_rules_on_end);
        let after = AfterEnd {
            follow_up: has_expired
                .then(|| instance.follow_up(self.definitions))
                .flatten(),
            owner: is_awaited.then(|| self.rule_owner(slot)).flatten(),
            has_taken_hold: true,
            reason,
            chain: match reason {
                EndReason::Dropped => Chain::NeverRuns,
                _ if has_expired => self.chain_through(instance.offline),
                _ => self.engine.timeline.chain,
            },
        };
        match is_untold {
            true => self.end_untold(ended.instance, ended.id),
            false => self.engine.outbox.tell(at, ended),
        }
        self.engine.timeline.ended += 1;
        self.actor.effects.mark_ended(slot);
        self.touch(slot, News::Changed);
        if was_acting {
            self.in_chain(after.chain, |walk| {
                walk.propagate(slot);
                walk.reconsider(slot);
            });
        }
        after
    }

    #[inline]
    pub(super) fn queue_after_end(&mut self, after: AfterEnd) {
        self.in_chain(after.chain, |walk| {
            after
                .follow_up
                .into_iter()
                .for_each(|follow_up| walk.queue(follow_up));
            match &after.owner {
                Some(owner) if after.has_taken_hold => walk.queue_ended(owner, after.reason),
                Some(owner) if after.reason != EndReason::Dropped => walk.queue_expired(owner),
                _ => {}
            }
        });
    }

    pub(super) fn expired(&self) -> EndReason {
        match self.step.mode {
            TimeMode::Played | TimeMode::Advanced => EndReason::Expired,
            TimeMode::Aged | TimeMode::Away => EndReason::AgedOut,
        }
    }

    /// Ends all the actor's instances whose time runs out at this instant, of which this may be the first.
    pub(in crate::engine) fn expire(&mut self, first: Slot) {
        let (mut slots, member) = (Slots::from_elem(first, 1), self.member);
        let engine = &mut *self.engine;
        while let Some((turn, _)) = engine.agenda.pop_if(engine.timeline.now, |turn| {
            (turn.stop, turn.member) == (Stop::Expiry, member)
        }) {
            slots.push(turn.slot());
        }
        self.run_out(slots, RanOut::ByItself);
    }

    /// The same for those whose time an action has taken. They end in its chain.
    pub(in crate::engine) fn end_cut_short(&mut self, first: Slot) {
        let (mut slots, member) = (Slots::from_elem(first, 1), self.member);
        while let Some((.., slot)) = self
            .engine
            .queues
            .current
            .cut_short
            .pop_front_if(|next| next.0 == member)
        {
            slots.push(slot);
        }
        slots.sort_unstable();
        self.run_out(slots, RanOut::ByAction);
        self.wake_holds();
    }

    /// Whether an instance is about to end. Its slot may be from before the list was compacted.
    pub(super) fn has_run_out(&self, slot: Slot) -> bool {
        let effects = &self.actor.effects;
        effects
            .get(slot)
            .is_some_and(|own| own.takes_part() && own.until_end(effects.now()) == Some(Span::ZERO))
    }

    /// All of them tick before any ends. An end can let a suppressed instance act, which must not then get
    /// a tick for time in which it was suppressed.
    fn run_out(&mut self, mut slots: Slots, why: RanOut) {
        slots.dedup();
        slots.retain(|&mut slot| self.has_run_out(slot));
        let effects = &self.actor.effects;
        let (losing_stack, ending): (Slots, Slots) = slots
            .iter()
            .copied()
            .partition(|&slot| effects[slot].loses_one_stack());
        for &slot in &slots {
            self.stop_sums_of(slot);
            self.catch_up(slot);
        }
        slots.iter().for_each(|&slot| self.tick_partly(slot));
        for &slot in &losing_stack {
            self.edit(slot, |instance| instance.stacks -= 1);
            self.propagate(slot);
        }
        if ending.len() > 1 {
            self.count_effects_once();
        }
        // Who is acting, and so hears of an end, is decided when all have ended.
        let ends = ending.into_iter().map(|slot| {
            let timeline = &self.engine.timeline;
            // One that ends by a consequence must not be reported before its cause.
            let at = match why {
                RanOut::ByItself => timeline
                    .time_in(Phase::Ends)
                    .of(self.actor.age, self.actor.effects[slot].serial),
                RanOut::ByAction => timeline.event_time,
            };
            self.retire_at(slot, self.expired(), None, at)
        });
        let ends = ends.filter(|after| after.follow_up.is_some() || after.owner.is_some());
        for after in SmallVec::<[_; 1]>::from_iter(ends) {
            self.queue_after_end(after);
        }
        // Last, so that they read their scale without what has ended.
        for slot in losing_stack {
            match self.duration_of(slot) {
                Some(Span::ZERO) => self.end(slot, self.expired(), None),
                duration => self.restart_stack(slot, duration),
            }
        }
    }

    /// Past the limit on work, the stacks that would run out within the step go at once.
    fn restart_stack(&mut self, slot: Slot, duration: Option<Span>) {
        let instance = &self.actor.effects[slot];
        let (id, others) = (instance.id(), instance.stacks - 1);
        let due = duration
            .filter(|_| !self.count_work(WorkCause::Stacks(id)))
            .map_or(0, |each| self.step.before_end.nanos() / each.nanos());
        let lost = u32::try_from(due).map_or(others, |due| due.min(others));
        self.edit(slot, |instance| {
            instance.stacks -= lost;
            instance.restart(duration.map(|each| each * (lost + 1)));
        });
        if lost > 0 {
            self.propagate(slot);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::effect::Apply;
    use crate::engine::rig::{at_any_rate, time};

    const ENDS: &str = r#"(
        stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
        effects: {
            "heat": (duration: 2, scale: "tenacity", max_stacks: 5, expiry: OneStack, tick: (every: 1), then: "tired"),
            "poison": (duration: 8, tags: ["toxin", "bad"], stacking: Separate),
            "frenzy": (duration: 1.3, then: "tired"),
            "tired": (duration: 60),
            "ward": (duration: 1, blocks: ["toxin"]),
            "spores": (duration: 1, then: "poison"),
        },
    )"#;

    #[test]
    fn stacks_fall_off_one_at_a_time_and_only_the_last_has_a_follow_up() {
        at_any_rate(ENDS, |rig| {
            rig.apply("hero", Apply::new("heat").stacks(3));
            rig.play("3");
            assert_eq!(rig.effect("hero", "heat").stacks, 2);
            assert_eq!(rig.ids("hero"), ["heat"]);
            rig.play("4");
            assert_eq!(rig.ticks("hero", "heat"), (6, 12.0));
            assert_eq!(rig.remaining("hero", "tired"), time("59"));
        });
    }

    #[test]
    fn a_follow_up_starts_at_the_instant_of_expiry_with_its_source_and_magnitude() {
        at_any_rate(ENDS, |rig| {
            let shaman = rig.id("shaman");
            rig.apply("hero", Apply::new("frenzy").source(shaman).magnitude(2.0));
            rig.play("2");
            let tired = rig.effect("hero", "tired");
            assert_eq!(rig.remaining("hero", "tired"), time("59.3"));
            assert_eq!((tired.source, tired.magnitude), (Some(shaman), 2.0));

            rig.apply("imp", "frenzy");
            rig.remove("imp", "frenzy");
            rig.apply("foe", "frenzy");
            rig.away("31.3");
            assert_eq!(
                (rig.remaining("foe", "tired"), rig.ids("imp")),
                (time("30"), vec![])
            );
        });
    }

    #[test]
    fn at_one_instant_every_end_comes_before_any_follow_up() {
        at_any_rate(ENDS, |rig| {
            rig.apply("hero", "spores");
            rig.apply("hero", "ward");
            rig.play("2");
            assert_eq!(rig.remaining("hero", "poison"), time("7"));
        });
    }
}
