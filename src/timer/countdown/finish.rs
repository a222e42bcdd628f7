//! What follows when a countdown runs out.

use bevy::prelude::*;

use crate::{
    actor::{EventTime, Phase, ReactionQueue, announce},
    time::Span,
    timer::{ActionKind, Countdown, CountdownFinished, DelayedActionOf, DelayedActions},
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
        let at = EventTime::new(before_end, Phase::Actions)
            .with_serial(place_among_siblings(world, entity));
        let end = if count > 0 { fire } else { despawn };
        world.resource_mut::<ReactionQueue>().visit(entity, at, end);
        return;
    }
    let at = EventTime::new(before_end, Phase::Timers);
    announce(world, at, [CountdownFinished { entity, count }]);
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

/// An action's place among its owner's, so that those due together fire oldest first.
fn place_among_siblings(world: &World, action: Entity) -> u64 {
    let owner = world.get(action).map(DelayedActionOf::owner);
    let siblings = owner.and_then(|owner| world.get::<DelayedActions>(owner));
    let place = siblings.and_then(|all| all.iter().position(|other| other == action));
    place.unwrap_or(0) as u64
}

fn wants_despawn(world: &World, entity: Entity) -> bool {
    world.get(entity).is_some_and(Countdown::despawns_now)
}

pub(crate) fn despawn(world: &mut World, entity: Entity) {
    if let Ok(entity) = world.get_entity_mut(entity) {
        entity.despawn();
    }
}
