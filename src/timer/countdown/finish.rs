//! What follows when a countdown runs out.

use std::time::Duration;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use crate::{
    actor::{EventTime, Phase, ReactionQueue, announce, deliver},
    time::{Span, TimeMode},
    timer::{
        ActionKind, Countdown, CountdownFinished, DelayedActionLateness,
        action::order::{move_to_end, place_among_siblings},
    },
};

#[derive(Clone, Copy)]
pub(crate) struct Finish {
    /// Zero if it was dropped.
    pub(crate) count: u64,
    /// How long before the end of the step it happened.
    pub(crate) before_end: Span,
}

pub(crate) fn finish(world: &mut World, entity: Entity, Finish { count, before_end }: Finish) {
    if let Some(&ActionKind { fire, .. }) = world.get(entity) {
        let place = place_among_siblings(world, entity).unwrap_or(0);
        let at = EventTime::new(before_end, Phase::Actions).with_serial(place as u64);
        let mut queue = world.resource_mut::<ReactionQueue>();
        if count == 0 {
            return queue.visit(entity, at, despawn);
        }
        queue.run(at, move |world| {
            world.resource_mut::<DelayedActionLateness>().0 = before_end.into();
            fire(world, entity);
            world.flush();
            world.resource_mut::<DelayedActionLateness>().0 = Duration::ZERO;
        });
        return;
    }
    let at = EventTime::new(before_end, Phase::Timers);
    announce(
        world,
        at,
        CountdownFinished {
            entity,
            count,
            late: before_end.into(),
        },
    );
    if wants_despawn(world, entity) {
        world
            .resource_mut::<ReactionQueue>()
            .visit(entity, at, |world, entity| {
                // An observer may have restarted it.
                if wants_despawn(world, entity) {
                    despawn(world, entity);
                }
            });
    }
}

/// The hook for the insertion of a `Countdown`.
pub(super) fn finish_if_overdue(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world.get(entity).is_some_and(Countdown::is_overdue) {
        world.commands().queue(move |world: &mut World| {
            if let Some(mut queue) = world.get_resource_mut::<ReactionQueue>() {
                queue.catch_up(entity, pass_overdue_time);
            }
            deliver(world);
        });
    }
}

fn pass_overdue_time(world: &mut World, entity: Entity) {
    let countdown = world
        .get_mut::<Countdown>(entity)
        .filter(|it| it.is_overdue());
    if let Some(finished) = countdown.and_then(|mut it| it.pass(Span::ZERO, TimeMode::Played)) {
        finish(world, entity, finished);
    }
}

fn wants_despawn(world: &World, entity: Entity) -> bool {
    world.get(entity).is_some_and(Countdown::despawns_now)
}

pub(crate) fn despawn(world: &mut World, entity: Entity) {
    move_to_end(world, entity);
    if let Ok(entity) = world.get_entity_mut(entity) {
        entity.despawn();
    }
}
