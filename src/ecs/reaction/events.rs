//! Sending an event both as a message, at once, and to observers, when their turn comes.

use std::mem;

use bevy::{ecs::world::DeferredWorld, prelude::*, reflect::GetTypeRegistration};

use super::queue::ReactionQueue;
use crate::{
    ecs::timer::queue_spawns,
    engine::{Notice, Noticed, with_event},
    event::{EventTime, SpawnDue},
};

pub(crate) trait Announced: Message + for<'a> Event<Trigger<'a>: Default> + Clone {}

impl<E: Message + for<'a> Event<Trigger<'a>: Default> + Clone> Announced for E {}

pub(crate) fn add_event<E: Announced + GetTypeRegistration>(app: &mut App) {
    app.register_type::<E>().add_message::<E>();
    // Asking for the observers of an event that has no key yet takes a lock.
    app.world_mut().register_event_key::<E>();
}

/// Sends an event that is not the engine's, after all that has happened so far.
pub(crate) fn announce<E: Announced>(world: &mut World, event: E) {
    if let Some(mut messages) = world.get_resource_mut::<Messages<E>>() {
        messages.write(event.clone());
    }
    if is_observed::<E>(world)
        && let Some(mut queue) = world
            .get_resource_mut::<ReactionQueue>()
            .filter(|queue| queue.allows_observers())
    {
        queue.run(EventTime::NOW, |world| world.trigger(event));
    }
}

/// Sends the engine's events. That of an end waits for the reaper, also as a message.
#[inline]
pub(crate) fn post(world: &mut World, events: &[(EventTime, Notice)]) {
    for run in events.chunk_by(|a, b| mem::discriminant(&a.1) == mem::discriminant(&b.1)) {
        if let Notice::SpawnDue(_) = run[0].1 {
            let due = run
                .iter()
                .filter_map(|(at, notice)| Some((*at, SpawnDue::of(notice)?)));
            due.for_each(|(at, due)| queue_spawns(world.into(), at, due));
        }
        match &run[0].1 {
            Notice::EffectEnded(_) => world.resource_mut::<ReactionQueue>().tell(run),
            first => with_event!(first, |like| post_run(world.into(), like, run)),
        }
    }
}

#[inline]
fn post_run<E: Announced + Noticed>(
    mut world: DeferredWorld,
    _like: &E,
    run: &[(EventTime, Notice)],
) {
    if let Some(mut messages) = world.get_resource_mut::<Messages<E>>() {
        for (_, notice) in run {
            E::of(notice)
                .into_iter()
                .for_each(|event| _ = messages.write(event.clone()));
        }
    }
    if is_observed::<E>(&world) {
        let mut queue = world.resource_mut::<ReactionQueue>();
        if queue.allows_observers() {
            queue.tell(run);
        }
    }
}

#[inline]
pub(crate) fn is_observed<E: Event>(world: &World) -> bool {
    let key = world.event_key::<E>();
    key.is_some_and(|key| world.observers().try_get_observers(key).is_some())
}
