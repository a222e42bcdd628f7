//! Skipping the time of one actor, or of several on one timeline.

use std::time::Duration;

use bevy::prelude::*;

use crate::{
    ecs::{
        Job, Patience, is_alive, is_disabled, log_error_once,
        reaction::{Gate, Task, Ticket, defer, deliver, work_in_time_order},
        sort_by_spawn_order, with_engine,
    },
    engine::{Operation, Share},
    error::{SkipError, Unavailable},
    event::TimeSkipped,
    time::{Tempo, TimeMode},
};

/// For a direct call, which should return its result: a few seconds of work.
pub(super) const AT_ONCE: Patience = Patience::Breakpoints(20_000_000);

/// Skips the time of several actors on one timeline: a round, or a party's rest. What passes between them
/// happens at its instant. Any other actor gets what reaches it at once.
///
/// On [`Commands`] it waits until all are ready, and leaves out those that are gone or disabled. On a [`World`]
/// it is done at once, or refused for all, and gives each actor's [`TimeSkipped`], oldest first.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
/// fn end_round(fighters: Query<Entity, With<Effects>>, mut commands: Commands) {
///     commands.advance_together(&fighters, Duration::from_secs(6));
/// }
/// ```
pub trait SkipTogetherExt: crate::sealed::Sealed {
    /// Nothing on [`Commands`], and a `Result` on a [`World`].
    type Outcome;

    /// As [`age`](crate::actor::ActorCommandsExt::age) does for one.
    fn age_together(
        &mut self,
        actors: impl IntoIterator<Item = Entity>,
        duration: Duration,
    ) -> Self::Outcome;

    /// As [`advance`](crate::actor::ActorCommandsExt::advance) does for one.
    fn advance_together(
        &mut self,
        actors: impl IntoIterator<Item = Entity>,
        duration: Duration,
    ) -> Self::Outcome;
}

impl SkipTogetherExt for Commands<'_, '_> {
    type Outcome = ();

    fn age_together(&mut self, actors: impl IntoIterator<Item = Entity>, duration: Duration) {
        queue(self, Vec::from_iter(actors), duration, TimeMode::Aged);
    }

    fn advance_together(&mut self, actors: impl IntoIterator<Item = Entity>, duration: Duration) {
        queue(self, Vec::from_iter(actors), duration, TimeMode::Advanced);
    }
}

impl SkipTogetherExt for World {
    type Outcome = Result<Vec<TimeSkipped>, SkipError>;

    fn age_together(
        &mut self,
        actors: impl IntoIterator<Item = Entity>,
        duration: Duration,
    ) -> Self::Outcome {
        skip_at_once(self, Vec::from_iter(actors), duration, TimeMode::Aged)
    }

    fn advance_together(
        &mut self,
        actors: impl IntoIterator<Item = Entity>,
        duration: Duration,
    ) -> Self::Outcome {
        skip_at_once(self, Vec::from_iter(actors), duration, TimeMode::Advanced)
    }
}

fn queue(commands: &mut Commands, mut actors: Vec<Entity>, duration: Duration, mode: TimeMode) {
    defer(commands, move |world| {
        let mut are_ready = true;
        actors.sort_unstable();
        actors.dedup();
        actors.retain(|&actor| match (Gate { world, actor }).check() {
            Ok(()) => true,
            Err(Unavailable::NotReady) => {
                are_ready = false;
                true
            }
            Err(Unavailable::Despawned | Unavailable::Runaway) => false,
            Err(error) => {
                log_error_once(world, error);
                false
            }
        });
        if are_ready {
            _ = skip(world, actors, duration, mode, Patience::Budget);
        } else {
            let (ticket, skip) = (Ticket::new(), Operation::Skip(duration, mode));
            actors
                .into_iter()
                .for_each(|actor| Gate { world, actor }.wait_as(ticket, Task::Operation(skip)));
        }
        deliver(world);
    });
}

fn skip_at_once(
    world: &mut World,
    actors: Vec<Entity>,
    duration: Duration,
    mode: TimeMode,
) -> Result<Vec<TimeSkipped>, SkipError> {
    for &actor in &actors {
        Gate { world, actor }.check()?;
        if is_disabled(world, actor) {
            return Err(SkipError::Disabled);
        }
    }
    let skipped = skip(world, actors, duration, mode, AT_ONCE);
    deliver(world);
    skipped
}

/// The actors must be ready. It leaves out those that are gone or disabled.
pub(crate) fn skip(
    world: &mut World,
    mut actors: Vec<Entity>,
    duration: Duration,
    mode: TimeMode,
    patience: Patience,
) -> Result<Vec<TimeSkipped>, SkipError> {
    actors.retain(|&actor| is_alive(world, actor) && !is_disabled(world, actor));
    if actors.is_empty() {
        return Ok(Vec::new());
    }
    sort_by_spawn_order(world, &mut actors, |&actor| actor);
    actors.dedup();
    let shares = actors
        .into_iter()
        .map(|actor| (actor, Share::Runs(Tempo::plain(duration.into()))));
    let job = Job::new(mode, duration.into(), shares.collect(), patience);
    let skipped = work_in_time_order(world, |world| {
        with_engine(world, |bridge| {
            bridge.start_step();
            bridge.start(job)?;
            Some(bridge.runtime.engine.outbox.skips().cloned().collect())
        })
    });
    skipped.ok_or(SkipError::Unfinished)
}
