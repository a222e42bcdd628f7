//! Skips and absences: a walk, with a report made by comparing the actor before and after.

use std::cmp::Ordering;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    settle::settle,
    walk::{AllKinds, walk},
};
use crate::{
    effect::Effect,
    pool::Pools,
    step::{Outcome, Payout, PoolReport, Step, TimeChange, Timed, TimedKind, TimerState},
    time::{Span, TimeMode},
};

/// What a jump in time did.
pub(crate) struct Jump {
    pub(crate) changes: Vec<TimeChange>,
    pub(crate) pools: Vec<PoolReport>,
    pub(crate) payouts: Vec<Payout>,
    /// Whether the game was sent something to act on: ticks, spawns, a finish or an action.
    pub(crate) paid_out: bool,
}

/// Moves all of an actor through a span, and reports on it. With no mode it only reports.
pub(crate) fn jump(world: &mut World, actor: Entity, span: Span, mode: Option<TimeMode>) -> Jump {
    settle(world, actor);
    let before = collect_timers(world, actor);
    let all_pools = world.get(actor).into_iter().flat_map(Pools::iter);
    let values = all_pools.map(|(id, status)| (id, status.value()));
    let mut pools = Vec::from_iter(values.map(|(id, before)| PoolReport {
        id,
        before,
        after: before,
    }));
    let Some(mode) = mode else {
        let changes = compare(world, &before, &before, Span::ZERO, TimeMode::Aged);
        return Jump {
            changes,
            pools,
            payouts: Vec::new(),
            paid_out: false,
        };
    };
    let Step {
        payouts, paid_out, ..
    } = walk(world, Step::new(actor, mode, span), &mut default());
    let changes = compare(world, &before, &collect_timers(world, actor), span, mode);
    for report in &mut pools {
        report.after = world
            .get(actor)
            .map_or(0.0, |it| Pools::value(it, report.id));
    }
    Jump {
        changes,
        pools,
        payouts,
        paid_out,
    }
}

fn collect_timers(world: &World, actor: Entity) -> Vec<TimerState> {
    let mut timers = Vec::with_capacity(8);
    AllKinds::report(world, actor, &mut timers);
    timers
}

fn compare(
    world: &World,
    before: &[TimerState],
    after: &[TimerState],
    span: Span,
    mode: TimeMode,
) -> Vec<TimeChange> {
    let mut unmatched: HashMap<_, _> = after.iter().map(|seen| (seen.what, seen)).collect();
    let mut changes = Vec::from_iter(before.iter().map(|before| {
        let after = unmatched.remove(&before.what);
        TimeChange {
            what: before.what,
            outcome: match after {
                Some(after) => outcome(before, after, span, mode),
                None => outcome_of_ended(world, before, mode),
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

/// An ended instance can still be read, since the reaper comes after the jump.
fn outcome_of_ended(world: &World, before: &TimerState, mode: TimeMode) -> Outcome {
    match before.what {
        _ if mode.drops(before.offline) => Outcome::Dropped,
        Timed::Effect { instance, .. }
            if world.get(instance).is_some_and(Effect::has_ended_early) =>
        {
            Outcome::Removed
        }
        _ => Outcome::Expired,
    }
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
