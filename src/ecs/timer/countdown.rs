//! Passing time for countdowns, and what follows when one runs out.

use std::time::Duration;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    action::{DelayedActionLateness, DelayedActionOf},
    action_kind::ActionKind,
    action_order::{actions_in_order, move_to_end, place_among_siblings},
};
use crate::{
    ecs::{
        Bridge, Frame, Replica, SpawnOrder, is_disabled,
        reaction::{ReactionQueue, defer, deliver, post},
        walk,
    },
    engine::{
        Walk,
        timer::{Countdown, Finish, OwnCountdown},
    },
    event::{CountdownFinished, EventTime, Phase, Timed},
    time::{Span, TimeMode},
};

type Counting = (
    Entity,
    &'static mut Countdown,
    Option<&'static DelayedActionOf>,
    &'static SpawnOrder,
);

/// One frame of all countdowns. They read nothing, so they need no walk.
#[derive(FromWorld)]
pub(in crate::ecs) struct CountdownPass {
    countdowns: QueryState<Counting, Without<Replica>>,
    finished: Vec<(SpawnOrder, Entity, Finish)>,
}

impl CountdownPass {
    pub(in crate::ecs) fn play(&mut self, bridge: &mut Bridge, frame: &Frame) {
        for (entity, mut countdown, of, &order) in self.countdowns.iter_mut(bridge.world) {
            let clock = of
                .filter(|_| !frame.stops(entity))
                .map_or(entity, DelayedActionOf::owner);
            let quiet = countdown.bypass_change_detection();
            if let Some(finish) = frame
                .time_of(clock)
                .and_then(|span| quiet.pass(span, TimeMode::Played))
            {
                self.finished.push((order, entity, finish));
                if countdown.is_finished() {
                    countdown.set_changed();
                }
            }
        }
        self.finished.sort_unstable_by_key(|&(order, ..)| order);
        for (_, entity, finished) in self.finished.drain(..) {
            finish(bridge.world.entity_mut(entity), finished);
        }
    }
}

/// As [`walk`], for a skip or an absence. It includes the actor's countdown and its delayed actions.
pub(crate) fn jump<R>(
    world: &mut World,
    actor: Entity,
    task: impl FnOnce(&mut Walk) -> R,
) -> Option<R> {
    let read = |&entity: &Entity| {
        let as_action = |kind: &ActionKind| Timed::DelayedAction {
            action: entity,
            event: kind.type_path,
        };
        Some(OwnCountdown {
            entity,
            countdown: world.get::<Countdown>(entity)?.clone(),
            what: world.get(entity).map_or(Timed::Countdown, as_action),
            is_disabled: entity != actor && is_disabled(world, entity),
            finish: None,
        })
    };
    let countdowns = [actor]
        .iter()
        .chain(&*actions_in_order(world, actor))
        .filter_map(read)
        .collect();
    walk(world, actor, |walk| {
        walk.lend_countdowns(countdowns);
        task(walk)
    })
}

pub(in crate::ecs) fn write_countdown(mut entity: EntityWorldMut, own: OwnCountdown) {
    if let Some(mut countdown) = entity.get_mut::<Countdown>() {
        *countdown = own.countdown;
        if let Some(finished) = own.finish {
            finish(entity, finished);
        }
    }
}

fn finish(timer: EntityWorldMut, Finish { count, before_end }: Finish) {
    let (entity, world) = (timer.id(), timer.into_world_mut());
    let late = before_end.into();
    if let Some(&ActionKind { fire, .. }) = world.get(entity) {
        let place = place_among_siblings(world, entity).unwrap_or(0);
        let at = EventTime::new(before_end, Phase::Actions).with_serial(place as u64);
        return world.resource_mut::<ReactionQueue>().run(at, move |world| {
            world.resource_mut::<DelayedActionLateness>().0 = late;
            if let Ok(action) = world.get_entity_mut(entity) {
                if count == 0 {
                    despawn(action)
                } else {
                    fire(action)
                }
            }
            world.flush();
            world.resource_mut::<DelayedActionLateness>().0 = Duration::ZERO;
        });
    }
    let at = EventTime::new(before_end, Phase::Timers);
    post(
        world,
        &[(
            at,
            CountdownFinished {
                entity,
                count,
                late,
            }
            .into(),
        )],
    );
    if world.get(entity).is_some_and(Countdown::despawns_now) {
        world.resource_mut::<ReactionQueue>().run(at, move |world| {
            // An observer may have restarted it.
            if world.get(entity).is_some_and(Countdown::despawns_now) {
                despawn(world.entity_mut(entity));
            }
        });
    }
}

/// The hook for the insertion of a `Countdown`.
pub(in crate::ecs) fn finish_if_overdue(
    mut world: DeferredWorld,
    HookContext { entity, .. }: HookContext,
) {
    if !world.get(entity).is_some_and(Countdown::is_overdue) {
        return;
    }
    defer(&mut world.commands(), move |world| {
        if let Some(mut queue) = world.get_resource_mut::<ReactionQueue>() {
            queue.catch_up(move |world| {
                let countdown = world
                    .get_mut::<Countdown>(entity)
                    .filter(|own| own.is_overdue());
                if let Some(finished) =
                    countdown.and_then(|mut own| own.pass(Span::ZERO, TimeMode::Played))
                {
                    finish(world.entity_mut(entity), finished);
                }
            });
        }
        deliver(world);
    });
}

pub(super) fn despawn(mut timer: EntityWorldMut) {
    let entity = timer.id();
    timer.world_scope(|world| move_to_end(world.into(), entity));
    timer.despawn();
}

/// A run condition: the [`Countdown`] of some entity with the component `C` has finished or wrapped
/// since the condition last ran.
pub fn countdown_finished<C: Component>(
    mut finished: MessageReader<CountdownFinished>,
    marked: Query<(), With<C>>,
) -> bool {
    // Counting reads every message, so that none is seen twice.
    let own = finished.read().filter(|done| marked.contains(done.entity));
    own.count() > 0
}
