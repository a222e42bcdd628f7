//! Sending an event both as a message, at once, and to observers, when their turn comes.

use std::{iter, mem};

use bevy::{prelude::*, reflect::GetTypeRegistration};

use super::{EventTime, ReactionQueue, loop_guard::LoopGuard};

pub(crate) trait Announced: Message + for<'a> Event<Trigger<'a>: Default> + Clone {}

impl<E: Message + for<'a> Event<Trigger<'a>: Default> + Clone> Announced for E {}

/// The events that observers have yet to get. They are copies, since a game may drain the messages.
#[derive(Resource)]
struct Untriggered<E: Announced> {
    events: Vec<(EventTime, Option<E>)>,
    left: usize,
}

impl<E: Announced> Default for Untriggered<E> {
    fn default() -> Self {
        let (events, left) = Default::default();
        Self { events, left }
    }
}

pub(crate) fn add_event<E: Announced + GetTypeRegistration>(app: &mut App) {
    app.register_type::<E>()
        .add_message::<E>()
        .init_resource::<Untriggered<E>>();
    // Asking for the observers of an event that has no key yet takes a lock.
    app.world_mut().register_event_key::<E>();
}

/// It does not call [`announce_each`], whose iterator would copy the event.
#[inline(always)]
pub(crate) fn announce<E: Announced>(world: &mut World, at: EventTime, event: E) {
    if is_observed::<E>(world) && may_trigger(world) {
        write_and_queue(world, iter::once((at, event)));
    } else if let Some(mut messages) = world.get_resource_mut::<Messages<E>>() {
        messages.write(event);
    }
}

/// As [`announce`], for several events at one time.
#[inline(always)]
pub(crate) fn announce_all<E: Announced>(
    world: &mut World,
    at: EventTime,
    events: impl IntoIterator<Item = E>,
) {
    announce_each(world, events.into_iter().map(|event| (at, event)));
}

/// As [`announce_all`], for events that each have a time of their own.
#[inline(always)]
pub(crate) fn announce_each<E: Announced>(
    world: &mut World,
    events: impl Iterator<Item = (EventTime, E)>,
) {
    if is_observed::<E>(world) && may_trigger(world) {
        write_and_queue(world, events);
    } else if let Some(mut messages) = world.get_resource_mut::<Messages<E>>() {
        messages.write_batch(events.map(|(_, event)| event));
    }
}

fn may_trigger(world: &World) -> bool {
    let queue = world.get_resource::<ReactionQueue>();
    queue.is_some_and(|queue| (queue.guard.as_ref()).is_none_or(LoopGuard::allows_observers))
}

#[inline(never)]
fn write_and_queue<E: Announced>(world: &mut World, new: impl Iterator<Item = (EventTime, E)>) {
    let mut stored = mem::take(&mut *world.resource_mut::<Untriggered<E>>());
    let start = stored.events.len();
    (stored.events).extend(new.map(|(at, event)| (at, Some(event))));
    let new = &stored.events[start..];
    stored.left += new.len();
    world.write_message_batch(new.iter().filter_map(|(_, event)| event.clone()));
    let mut queue = world.resource_mut::<ReactionQueue>();
    for (index, &(at, _)) in (start..).zip(new) {
        queue.trigger(at, trigger::<E>, index);
    }
    *world.resource_mut() = stored;
}

#[inline]
pub(crate) fn is_observed<E: Event>(world: &World) -> bool {
    let key = world.event_key::<E>();
    key.is_some_and(|key| world.observers().try_get_observers(key).is_some())
}

fn trigger<E: Announced>(world: &mut World, index: usize) {
    let mut stored = world.resource_mut::<Untriggered<E>>();
    let event = stored.events[index].1.take();
    stored.left -= 1;
    if stored.left == 0 {
        stored.events.clear();
    }
    if let Some(event) = event {
        world.trigger(event);
    }
}
