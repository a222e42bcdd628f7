//! How time passes for countdowns. They read no stat and change none, so they have no breakpoints:
//! a step passes in one calculation, which also gives the instant of a finish.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::finish::{Finish, finish};
use crate::{
    actor::{Replica, SpawnOrder, is_disabled},
    step::{ActorTime, FastPass, Frame, Step, Timed, TimedKind, TimerState},
    time::{Span, TimeMode},
    timer::{ActionKind, Countdown, DelayedActionOf, actions_in_order},
};

#[derive(Default)]
pub(crate) struct CountdownWalk {
    length: Span,
}

impl TimedKind for CountdownWalk {
    type FastPass = CountdownPass;

    fn begin(&mut self, _: &mut World, step: &mut Step) {
        self.length = step.before_end;
    }

    fn end(&mut self, world: &mut World, step: &mut Step) {
        for entity in SmallVec::<[_; 4]>::from_iter(own_countdowns(world, step.actor)) {
            if entity != step.actor && is_disabled(world, entity) {
                continue;
            }
            let countdown = world.get_mut::<Countdown>(entity);
            if let Some(finished) = countdown.and_then(|it| run(it, self.length, step.mode)) {
                step.paid_out |= finished.count > 0;
                finish(world, entity, finished);
            }
        }
    }

    fn report(world: &World, actor: Entity, timers: &mut Vec<TimerState>) {
        for entity in own_countdowns(world, actor) {
            let countdown = world.get::<Countdown>(entity);
            timers.extend(countdown.filter(|it| !it.is_finished()).map(|countdown| {
                let what = world
                    .get::<ActionKind>(entity)
                    .map_or(Timed::Countdown, |kind| Timed::DelayedAction {
                        action: entity,
                        event: kind.type_path,
                    });
                TimerState {
                    repeats: countdown.is_looping() && !countdown.is_paused(),
                    ..TimerState::new(what, Some(countdown.remaining()), countdown.offline)
                }
            }));
        }
    }
}

/// The entities whose `Countdown` would run on an actor's time: itself, and its delayed actions.
fn own_countdowns(world: &World, actor: Entity) -> impl Iterator<Item = Entity> {
    let actions = actions_in_order(world, actor);
    [actor]
        .into_iter()
        .chain((0..actions.len()).map(move |at| actions[at]))
}

#[inline]
fn run(mut countdown: Mut<Countdown>, span: Span, mode: TimeMode) -> Option<Finish> {
    let finished = countdown.bypass_change_detection().pass(span, mode);
    if mode.is_jump() || finished.is_some() && countdown.is_finished() {
        countdown.set_changed();
    }
    finished
}

type Counting = (
    Entity,
    &'static mut Countdown,
    Option<&'static DelayedActionOf>,
);

#[derive(FromWorld)]
pub(crate) struct CountdownPass {
    countdowns: QueryState<Counting, Without<Replica>>,
    finished: Vec<(Entity, Finish)>,
}

impl FastPass for CountdownPass {
    fn play(&mut self, world: &mut World, frame: &Frame) {
        for (entity, countdown, of) in self.countdowns.iter_mut(world) {
            let time = match (frame.own_time_of(entity), of) {
                (None | Some(ActorTime::Plays(_)), Some(of)) => frame.time_of(of.owner()),
                _ => frame.time_of(entity),
            };
            if let ActorTime::Plays(span) = time {
                let finished = run(countdown, span, TimeMode::Played);
                self.finished.extend(finished.map(|it| (entity, it)));
            }
        }
        (self.finished).sort_unstable_by_key(|&(it, _)| world.get::<SpawnOrder>(it).copied());
        for (entity, finished) in self.finished.drain(..) {
            finish(world, entity, finished);
        }
    }
}
