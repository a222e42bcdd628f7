//! Skips and absences: a walk, with a report made by comparing the actor before and after.

use std::{cmp::Ordering, time::Duration};

use bevy::ecs::entity::EntityHashSet;
use bevy::platform::{collections::HashMap, hash::FixedHasher};
use indexmap::IndexMap;

use super::{
    actor::Engine,
    outbox::{Notice, Noticed},
    walk::Walk,
};
use crate::definition::round_significant;
use crate::engine::{cooldown::Cooldowns, pool::Pools, timer::OwnCountdown};
use crate::event::{
    EffectEnded, EffectTicked, EndReason, EventTime, Outcome, Payout, PoolReport, TimeChange,
    TimeSkipped, Timed,
};
use crate::time::{Offline, Span, TimeMode};

/// What a jump in time did.
pub(crate) struct Jump {
    pub(crate) changes: Vec<TimeChange>,
    pub(crate) pools: Vec<PoolReport>,
    pub(crate) payouts: Vec<Payout>,
    /// Whether the game was sent something to act on: ticks, spawns, a finish or an action.
    pub(crate) paid_out: bool,
}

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
    pub(super) fn skip(&mut self, duration: Duration, mode: TimeMode) -> TimeSkipped {
        let Jump { changes, pools, .. } = self.jump(duration.into(), Some(mode));
        let skipped = TimeSkipped {
            entity: self.actor.id,
            duration,
            changes,
            pools,
        };
        self.engine.outbox.tell(EventTime::NOW, skipped.clone());
        skipped
    }

    /// An absence. With no span it only reports.
    pub(crate) fn age(&mut self, span: Option<Span>) -> Jump {
        self.with_saved_gear(|walk| {
            walk.jump(span.unwrap_or_default(), span.and(Some(TimeMode::Away)))
        })
    }

    fn jump(&mut self, span: Span, mode: Option<TimeMode>) -> Jump {
        self.settle();
        let (before, first_event) = (self.timers(), self.engine.outbox.events.len());
        let pools = self.actor.pools.iter().flat_map(|pools| pools.iter());
        let values = Vec::from_iter(pools.map(|(id, status)| (id, status.value())));
        if let Some(mode) = mode {
            self.pass(span, mode);
            self.pass_countdowns(span, mode);
            self.step.changed.cooldowns |= self
                .actor
                .cooldowns
                .as_deref()
                .is_some_and(Cooldowns::is_running);
            self.step.paid_out |= self.actor.pools.as_deref().is_some_and(Pools::has_payout);
        }
        let after = self.timers();
        self.report_pools();
        self.report_charges();
        self.report_firings();
        let Engine { outbox, lists, .. } = self.engine;
        outbox.countdowns.append(&mut lists.countdowns);
        let events = &outbox.events[first_event..];
        let payouts = sum_ticks(events);
        let pool_report = |(id, before)| {
            let after = self
                .actor
                .pools
                .as_ref()
                .map_or(0.0, |pools| pools.value(id));
            PoolReport { id, before, after }
        };
        Jump {
            changes: compare(
                &before,
                &after,
                events,
                span,
                mode.unwrap_or(TimeMode::Aged),
            ),
            pools: values.into_iter().map(pool_report).collect(),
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
        let countdowns = self
            .engine
            .lists
            .countdowns
            .iter()
            .filter_map(OwnCountdown::timer);
        effects
            .chain(cooldowns)
            .chain(spawner)
            .chain(countdowns)
            .collect()
    }
}

/// What each effect's ticks have paid.
fn sum_ticks(events: &[(EventTime, Notice)]) -> Vec<Payout> {
    let ticks = events
        .iter()
        .filter_map(|(_, notice)| EffectTicked::of(notice));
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

fn compare(
    before: &[TimerState],
    after: &[TimerState],
    events: &[(EventTime, Notice)],
    span: Span,
    mode: TimeMode,
) -> Vec<TimeChange> {
    let ends = events
        .iter()
        .filter_map(|(_, notice)| EffectEnded::of(notice));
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
        let jump = rig.walk("hero", |walk| walk.age(Some(time("10").into())));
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
