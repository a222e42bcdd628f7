//! The report of a skip or an absence, made by comparing each actor before and after.

use std::{cmp::Ordering, time::Duration};

use bevy::ecs::entity::{Entity, EntityHashMap, EntityHashSet};
use bevy::platform::{collections::HashMap, hash::FixedHasher};
use indexmap::IndexMap;

use super::{
    host::Share,
    outbox::{Notice, Noticed, with_event},
    walk::Walk,
};
use crate::definition::round_significant;
use crate::engine::{cooldown::Cooldowns, timer::OwnCountdown};
use crate::event::{
    EffectEnded, EffectTicked, EndReason, EventTime, Outcome, Payout, PoolReport, TimeChange,
    TimeSkipped, Timed,
};
use crate::time::{Offline, Span, TimeMode};

/// What a jump in time did.
pub(crate) struct Jump {
    pub(crate) entity: Entity,
    pub(crate) changes: Vec<TimeChange>,
    pub(crate) pools: Vec<PoolReport>,
    pub(crate) payouts: Vec<Payout>,
    /// Whether the game was sent something to act on: ticks, spawns, a finish or an action.
    pub(crate) paid_out: bool,
}

/// What was running on an actor as a jump began.
pub(super) struct Before(Vec<TimerState>);

/// One running thing, as it is before or after a jump.
pub(super) struct TimerState {
    pub(super) what: Timed,
    /// Stacks, or spent charges. Fewer of these means shortened, even with more time remaining.
    pub(super) count: u32,
    pub(super) remaining: Option<Duration>,
    pub(super) offline: Offline,
    pub(super) repeats: bool,
}

impl TimerState {
    pub(super) fn new(what: Timed, remaining: Option<Duration>, offline: Offline) -> Self {
        Self {
            what,
            count: 1,
            remaining,
            offline,
            repeats: false,
        }
    }
}

impl Walk<'_> {
    pub(super) fn start_jump(&mut self) {
        if self.step.is_in_step && self.engine.timeline.mode == TimeMode::Away {
            self.assume_gear();
        }
        self.start_tallies();
        self.lists.before = Some(Box::new(Before(self.timers())));
        if self.step.share.tempo().is_some() {
            self.catch_up_all();
        }
    }

    /// It must come after all other events.
    pub(super) fn report_jumps(&mut self) {
        let (mode, first) = (self.engine.timeline.mode, self.engine.timeline.first_event);
        let mut events = EntityHashMap::<Vec<usize>>::new();
        for (place, (_, notice)) in self.engine.outbox.events.iter().enumerate().skip(first) {
            if let Notice::EffectTicked(_) | Notice::EffectEnded(_) = notice {
                events
                    .entry(with_event!(notice, |event| event.entity))
                    .or_default()
                    .push(place);
            }
        }
        self.each_member(|walk| {
            let jump = walk.compare(events.get(&walk.actor.id).map_or(&[], Vec::as_slice));
            let outbox = &mut walk.engine.outbox;
            outbox.countdowns.append(&mut walk.actor.countdowns);
            match (mode, walk.step.share) {
                (TimeMode::Away, _) => outbox.jumps.push(jump),
                (_, Share::Runs(tempo)) => {
                    let Jump {
                        entity,
                        changes,
                        pools,
                        ..
                    } = jump;
                    outbox.tell(
                        EventTime::NOW,
                        TimeSkipped {
                            entity,
                            duration: tempo.length.into(),
                            changes,
                            pools,
                        },
                    );
                }
                _ => {}
            }
        });
    }

    /// `places` are those of the actor's ticks and ends in the outbox.
    fn compare(&mut self, places: &[usize]) -> Jump {
        let (before, pools) = (self.lists.before.take(), self.take_tallies());
        let events = || {
            places
                .iter()
                .map(|&place| &self.engine.outbox.events[place].1)
        };
        let payouts = sum_ticks(events());
        let tempo = self.step.share.tempo();
        let (span, mode) = tempo.map_or((Span::ZERO, TimeMode::Aged), |tempo| {
            (tempo.length, self.step.mode)
        });
        let changes = compare(
            before.as_ref().map_or(&[], |before| &before.0),
            &self.timers(),
            events(),
            span,
            mode,
        );
        self.step.changed.cooldowns |= tempo.is_some()
            && self
                .actor
                .cooldowns
                .as_ref()
                .is_some_and(Cooldowns::is_running);
        Jump {
            entity: self.actor.id,
            changes,
            pools,
            paid_out: self.step.paid_out || !payouts.is_empty(),
            payouts,
        }
    }

    fn timers(&self) -> Vec<TimerState> {
        let now = self.actor.effects.now();
        let effects = self.actor.effects.alive().map(|(_, instance)| {
            let what = Timed::Effect {
                id: instance.id(),
                instance: instance.entity,
            };
            let remaining = instance.remaining_at(now).map(Duration::from);
            TimerState {
                count: instance.stacks,
                ..TimerState::new(what, remaining, instance.offline)
            }
        });
        let cooldowns = self.actor.cooldowns.iter().flat_map(|all| all.timers());
        let spawner =
            (self.actor.spawner.iter()).filter_map(|(spawner, paused)| spawner.timer(*paused));
        let countdowns = self.actor.countdowns.iter().filter_map(OwnCountdown::timer);
        effects
            .chain(cooldowns)
            .chain(spawner)
            .chain(countdowns)
            .collect()
    }
}

/// What each effect's ticks have paid.
fn sum_ticks<'a>(events: impl Iterator<Item = &'a Notice>) -> Vec<Payout> {
    let ticks = events.filter_map(EffectTicked::of);
    let mut payouts = IndexMap::<_, _, FixedHasher>::default();
    for &EffectTicked {
        id, count, amount, ..
    } in ticks
    {
        let payout = payouts.entry(id).or_insert(Payout {
            id,
            count: 0,
            amount: 0.0,
        });
        payout.count = payout.count.saturating_add(count);
        payout.amount = round_significant(payout.amount + round_significant(amount));
    }
    payouts.into_values().collect()
}

fn compare<'a>(
    before: &[TimerState],
    after: &[TimerState],
    events: impl Iterator<Item = &'a Notice>,
    span: Span,
    mode: TimeMode,
) -> Vec<TimeChange> {
    let ends = events.filter_map(EffectEnded::of);
    let early = ends.filter(|end| !matches!(end.reason, EndReason::Expired | EndReason::AgedOut));
    let removed = EntityHashSet::from_iter(early.map(|end| end.instance));
    let mut unmatched: HashMap<_, _> = after.iter().map(|seen| (seen.what, seen)).collect();
    let mut changes = Vec::from_iter(before.iter().map(|before| {
        let after = unmatched.remove(&before.what);
        TimeChange {
            what: before.what,
            outcome: match (after, before.what) {
                (Some(after), _) => outcome(before, after, span, mode),
                _ if mode.drops(before.offline) => Outcome::Dropped,
                (_, Timed::Effect { instance, .. }) if removed.contains(&instance) => {
                    Outcome::Removed
                }
                _ => Outcome::Expired,
            },
            before: before.remaining,
            after: after.and_then(|after| after.remaining),
        }
    }));
    let started = after.iter().filter(|new| unmatched.contains_key(&new.what));
    changes.extend(started.map(|new| TimeChange {
        what: new.what,
        outcome: Outcome::Started,
        before: None,
        after: new.remaining,
    }));
    changes
}

fn outcome(before: &TimerState, after: &TimerState, span: Span, mode: TimeMode) -> Outcome {
    if before.repeats && !span.is_zero() && !mode.freezes(before.offline) {
        return Outcome::Cycled;
    }
    match (after.count, after.remaining).cmp(&(before.count, before.remaining)) {
        Ordering::Less => Outcome::Shortened,
        Ordering::Equal => Outcome::Unaged,
        Ordering::Greater => Outcome::Started,
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, time};
    use crate::event::Outcome;

    #[test]
    fn a_report_says_what_became_of_each_thing_and_what_was_paid() {
        let mut rig = Rig::new(
            r#"(
            pools: {"gold": ()},
            effects: {
                "mine": (duration: 60, tick: (every: 1, amount: 2, fills: "gold"), offline: Run),
                "rage": (duration: 5, then: "tired"),
                "tired": (duration: 60),
                "stew": (duration: 60, offline: Freeze),
                "stun": (duration: 60, offline: Drop),
            },
        )"#,
        );
        rig.apply_all("hero", &["mine", "rage", "stew", "stun"]);
        let jump = rig
            .skip(&["hero"], time("10"), crate::time::TimeMode::Away)
            .remove(0);
        let outcomes = Vec::from_iter(jump.changes.iter().map(|change| change.outcome));
        assert_eq!(
            outcomes,
            [
                Outcome::Shortened,
                Outcome::Expired,
                Outcome::Unaged,
                Outcome::Dropped,
                Outcome::Started
            ]
        );
        assert_eq!(jump.changes[4].after, Some(time("55")));
        assert_eq!((jump.payouts[0].count, jump.payouts[0].amount), (10, 20.0));
        assert_eq!(
            (jump.pools[0].before, jump.pools[0].after, jump.paid_out),
            (0.0, 20.0, true)
        );
    }
}
