use std::time::Duration;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use thiserror::Error;

use super::{
    TimeChange,
    compare::{collect_timers, compare, counting},
    settle::settle,
    walk::walk,
};
use crate::{
    actor::{
        EventTime, Unavailable, announce, operate, sealed::Sealed, submit, work_in_time_order,
    },
    time::{Span, TimeMode},
    timer::{Countdown, finish},
};

/// What `age` or `advance` did to an actor.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimeSkipped {
    /// The actor.
    pub entity: Entity,
    /// The time that was skipped.
    pub duration: Duration,
    /// What became of each thing that was running.
    pub changes: Vec<TimeChange>,
}

/// Why time was not skipped.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipError {
    /// What belongs to a [`Disabled`] actor stands still.
    #[error("the actor is disabled, and stands still")]
    Disabled,
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

/// In-game skips of one actor's time, as commands. They send [`TimeSkipped`], and ignore
/// [`TimeScale`](crate::TimeScale), offline policies and the cap.
pub trait SkipCommandsExt: Sealed {
    /// Passes time without ticks, wraps or spawns: a rest, fast travel.
    fn age(&mut self, duration: Duration) -> &mut Self;

    /// Passes time as if it were played: a turn.
    fn advance(&mut self, duration: Duration) -> &mut Self;
}

impl SkipCommandsExt for EntityCommands<'_> {
    fn age(&mut self, duration: Duration) -> &mut Self {
        submit(self, move |world, actor| {
            _ = skip(world, actor, duration, TimeMode::Aged);
        });
        self
    }

    fn advance(&mut self, duration: Duration) -> &mut Self {
        submit(self, move |world, actor| {
            _ = skip(world, actor, duration, TimeMode::Advanced);
        });
        self
    }
}

/// The operations of [`SkipCommandsExt`], done at once and with their results.
pub trait SkipWorldExt: Sealed {
    /// Passes time without ticks, wraps or spawns: a rest, fast travel.
    ///
    /// # Errors
    ///
    /// If the actor is disabled or unavailable.
    fn age(&mut self, duration: Duration) -> Result<TimeSkipped, SkipError>;

    /// Passes time as if it were played: a turn.
    ///
    /// # Errors
    ///
    /// If the actor is disabled or unavailable.
    fn advance(&mut self, duration: Duration) -> Result<TimeSkipped, SkipError>;
}

impl SkipWorldExt for EntityWorldMut<'_> {
    fn age(&mut self, duration: Duration) -> Result<TimeSkipped, SkipError> {
        operate(self, |world, actor| {
            skip(world, actor, duration, TimeMode::Aged)
        })
    }

    fn advance(&mut self, duration: Duration) -> Result<TimeSkipped, SkipError> {
        operate(self, |world, actor| {
            skip(world, actor, duration, TimeMode::Advanced)
        })
    }
}

fn skip(
    world: &mut World,
    entity: Entity,
    duration: Duration,
    mode: TimeMode,
) -> Result<TimeSkipped, SkipError> {
    if world.get::<Disabled>(entity).is_some() {
        return Err(SkipError::Disabled);
    }
    let Jump { changes, .. } = work_in_time_order(world, |world| {
        jump(world, entity, duration.into(), Some(mode))
    });
    let skipped = TimeSkipped {
        entity,
        duration,
        changes,
    };
    announce(world, EventTime::NOW, [skipped.clone()]);
    Ok(skipped)
}

/// What a jump in time did.
pub(crate) struct Jump {
    pub(crate) changes: Vec<TimeChange>,
    /// Whether the game was sent something to act on: ticks, spawns, a finish or an action.
    pub(crate) paid_out: bool,
}

/// Moves all of an actor through a span, and reports on it. With no passage it only reports.
pub(crate) fn jump(world: &mut World, actor: Entity, span: Span, mode: Option<TimeMode>) -> Jump {
    settle(world, actor);
    let before = collect_timers(world, actor);
    let Some(mode) = mode else {
        let changes = compare(&before, &before, Span::ZERO, TimeMode::Aged);
        let paid_out = false;
        return Jump { changes, paid_out };
    };
    let mut paid_out = walk(world, actor, span, mode);
    for entity in counting(world, actor) {
        let countdown = world.get_mut::<Countdown>(entity);
        if let Some(finished) = countdown.and_then(|mut it| it.pass(span, mode)) {
            paid_out |= finished.count > 0;
            finish(world, entity, finished);
        }
    }
    let changes = compare(&before, &collect_timers(world, actor), span, mode);
    Jump { changes, paid_out }
}
