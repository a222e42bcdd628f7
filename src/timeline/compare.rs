//! What a jump in time did, found by comparing an actor before and after.

use std::{cmp::Ordering, time::Duration};

use bevy::{platform::collections::HashMap, prelude::*};

use super::{Outcome, TimeChange, Timed};
use crate::{
    cooldown::Cooldowns,
    definition::Definitions,
    effect::{Effect, Effects},
    time::{Offline, Span, TimeMode},
    timer::{ActionKind, Countdown, DelayedActions, PeriodicSpawner},
};

pub(super) struct TimerState {
    what: Timed,
    /// Stacks, or spent charges: with fewer of these, more time still means less to go.
    count: u32,
    remaining: Option<Duration>,
    offline: Offline,
    repeats: bool,
}

impl TimerState {
    fn new(what: Timed, remaining: Option<Duration>, offline: Offline) -> Self {
        Self {
            what,
            count: 1,
            remaining,
            offline,
            repeats: false,
        }
    }

    fn outcome(&self, after: Option<&Self>, span: Span, mode: TimeMode) -> Outcome {
        let Some(after) = after else {
            let dropped = mode.drops(self.offline);
            return if dropped {
                Outcome::Dropped
            } else {
                Outcome::Expired
            };
        };
        if self.repeats && !span.is_zero() && !mode.freezes(self.offline) {
            return Outcome::Cycled;
        }
        match (after.count, after.remaining).cmp(&(self.count, self.remaining)) {
            Ordering::Less => Outcome::Shortened,
            Ordering::Equal => Outcome::Unaged,
            Ordering::Greater => Outcome::Started,
        }
    }
}

/// All that is running on an actor.
pub(super) fn collect_timers(world: &World, actor: Entity) -> Vec<TimerState> {
    let mut seen = Vec::new();
    for &instance in world.get::<Effects>(actor).into_iter().flatten() {
        seen.extend(world.get::<Effect>(instance).map(|effect| {
            let offline = effect.definition().map(|found| found.offline);
            let what = Timed::Effect {
                id: effect.id(),
                instance,
            };
            TimerState {
                count: effect.stacks(),
                ..TimerState::new(what, effect.remaining(), offline.unwrap_or_default())
            }
        }));
    }
    for (id, spent, left) in world.get(actor).into_iter().flat_map(Cooldowns::running) {
        let definition = world.resource::<Definitions>().cooldown(id);
        let offline = definition.map(|found| found.offline).unwrap_or_default();
        seen.push(TimerState {
            count: spent,
            ..TimerState::new(Timed::Cooldown { id }, Some(left.into()), offline)
        });
    }
    let spawner = world.get::<PeriodicSpawner>(actor);
    seen.extend(
        spawner
            .filter(|s| !s.is_finished())
            .map(|spawner| TimerState {
                repeats: true,
                ..TimerState::new(Timed::Spawner, Some(spawner.remaining()), spawner.offline)
            }),
    );
    for entity in counting(world, actor) {
        let what = match world.get::<ActionKind>(entity) {
            Some(kind) => Timed::DelayedAction {
                action: entity,
                event: kind.type_path,
            },
            None => Timed::Countdown,
        };
        let countdown = world.get::<Countdown>(entity).filter(|c| !c.is_finished());
        seen.extend(countdown.map(|countdown| TimerState {
            repeats: countdown.is_looping() && !countdown.is_paused(),
            ..TimerState::new(what, Some(countdown.remaining()), countdown.offline)
        }));
    }
    seen
}

/// The entities whose `Countdown` runs on an actor's time: itself, and its delayed actions.
pub(super) fn counting(world: &World, actor: Entity) -> Vec<Entity> {
    let actions = world.get::<DelayedActions>(actor).into_iter();
    let actions = actions.flat_map(|actions| actions.iter());
    [actor].into_iter().chain(actions).collect()
}

pub(super) fn compare(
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
            outcome: before.outcome(after, span, mode),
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
