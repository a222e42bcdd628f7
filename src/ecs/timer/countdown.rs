//! Passing time for countdowns, and what follows when one runs out.

use std::time::Duration;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    action::{DelayedActionLateness, DelayedActionOf, DelayedActions},
    action_kind::ActionKind,
    action_order::{actions_in_order, move_to_end, place_among_siblings},
};
use crate::{
    ecs::{
        Replica, Shares, SpawnOrder, is_disabled,
        reaction::{ReactionQueue, defer, deliver, post},
        shares::visit,
    },
    engine::timer::{Countdown, Finish, OwnCountdown},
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
    /// Each with the time from its finish to the end of the frame.
    finished: Vec<(SpawnOrder, Entity, Finish, Span)>,
    /// Those that despawn their entities, each with its own time from then to the end of the frame.
    departures: Vec<(Entity, Span)>,
}

impl CountdownPass {
    pub(in crate::ecs) fn pass(&mut self, world: &mut World, shares: &Shares) {
        let few = shares.few().map(|actors| {
            let mut all = SmallVec::<[_; 8]>::new();
            for actor in actors {
                all.extend(
                    world
                        .get::<DelayedActions>(actor)
                        .into_iter()
                        .flat_map(RelationshipTarget::iter)
                        .chain([actor]),
                );
            }
            all.sort_unstable();
            all.dedup();
            all
        });
        visit(
            self.countdowns.query_mut(world),
            few,
            |(entity, mut countdown, of, &order)| {
                let clock = of
                    .filter(|_| !shares.stops(entity))
                    .map_or(entity, DelayedActionOf::owner);
                if let Some(tempo) = shares.of(clock).tempo()
                    && let Some(finish) = countdown
                        .bypass_change_detection()
                        .pass(tempo.length, TimeMode::Played)
                {
                    self.finished.push((
                        order,
                        entity,
                        finish,
                        tempo.before_end_of(shares.length, finish.before_end),
                    ));
                    self.departures.extend(
                        countdown
                            .despawns_now()
                            .then_some((entity, finish.before_end)),
                    );
                    if countdown.is_finished() {
                        countdown.set_changed();
                    }
                }
            },
        );
    }

    pub(in crate::ecs) fn departures(&mut self) -> impl Iterator<Item = (Entity, Span)> {
        self.departures.drain(..)
    }

    pub(in crate::ecs) fn finish(&mut self, world: &mut World) {
        self.finished
            .sort_unstable_by_key(|&(order, entity, ..)| (order, entity));
        for (_, entity, finished, at) in self.finished.drain(..) {
            world
                .get_entity_mut(entity)
                .into_iter()
                .for_each(|timer| finish(timer, finished, at));
        }
    }
}

/// For a skip or an absence: the actor's countdown, and those of its delayed actions.
pub(in crate::ecs) fn own_countdowns(world: &World, actor: Entity) -> Vec<OwnCountdown> {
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
    [actor]
        .iter()
        .chain(&*actions_in_order(world, actor))
        .filter_map(read)
        .collect()
}

pub(in crate::ecs) fn write_countdown(mut entity: EntityWorldMut, own: OwnCountdown) {
    if let Some(mut countdown) = entity.get_mut::<Countdown>() {
        *countdown = own.countdown;
        if let Some((finished, at)) = own.finish {
            finish(entity, finished, at);
        }
    }
}

/// `before_end` is in the time of the step, and that of the finish in the countdown's own.
fn finish(
    timer: EntityWorldMut,
    Finish {
        count,
        before_end: late,
    }: Finish,
    before_end: Span,
) {
    let (entity, world) = (timer.id(), timer.into_world_mut());
    let late = late.into();
    if let Some(&ActionKind { fire, .. }) = world.get(entity) {
        let place = place_among_siblings(world, entity).unwrap_or(0);
        let at = EventTime::new(before_end, Phase::Actions).of(0, place as u64);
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
                    finish(world.entity_mut(entity), finished, finished.before_end);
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
