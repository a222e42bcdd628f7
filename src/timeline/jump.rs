//! Skips and absences: a walk, with a report made by comparing the actor before and after.

use std::cmp::Ordering;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    settle::settle,
    walk::{AllKinds, walk},
};
use crate::{
    step::{Outcome, Step, TimeChange, TimedKind, TimerState},
    time::{Span, TimeMode},
};

/// What a jump in time did.
pub(crate) struct Jump {
    pub(crate) changes: Vec<TimeChange>,
    /// Whether the game was sent something to act on: ticks, spawns, a finish or an action.
    pub(crate) paid_out: bool,
}

/// Moves all of an actor through a span, and reports on it. With no mode it only reports.
pub(crate) fn jump(world: &mut World, actor: Entity, span: Span, mode: Option<TimeMode>) -> Jump {
    settle(world, actor);
    let before = collect_timers(world, actor);
    let Some(mode) = mode else {
        let changes = compare(&before, &before, Span::ZERO, TimeMode::Aged);
        let paid_out = false;
        return Jump { changes, paid_out };
    };
    let paid_out = walk(world, Step::new(actor, mode, span)).paid_out;
    let changes = compare(&before, &collect_timers(world, actor), span, mode);
    Jump { changes, paid_out }
}

fn collect_timers(world: &World, actor: Entity) -> Vec<TimerState> {
    let mut timers = Vec::new();
    AllKinds::report(world, actor, &mut timers);
    timers
}

fn compare(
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
            outcome: outcome(before, after, span, mode),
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

fn outcome(before: &TimerState, after: Option<&TimerState>, span: Span, mode: TimeMode) -> Outcome {
    let Some(after) = after else {
        let dropped = mode.drops(before.offline);
        return if dropped {
            Outcome::Dropped
        } else {
            Outcome::Expired
        };
    };
    if before.repeats && !span.is_zero() && !mode.freezes(before.offline) {
        return Outcome::Cycled;
    }
    match (after.count, after.remaining).cmp(&(before.count, before.remaining)) {
        Ordering::Less => Outcome::Shortened,
        Ordering::Equal => Outcome::Unaged,
        Ordering::Greater => Outcome::Started,
    }
}
