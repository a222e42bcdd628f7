//! Commands for actors that are not ready.

use std::{any::Any, collections::VecDeque, mem};

use bevy::{
    asset::uuid::Uuid,
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};

use super::{
    ReactionQueue,
    gate::{Available, is_waited_for, try_run},
};

type Run = Box<dyn FnOnce(&mut World, Entity, Available) + Send + Sync>;

/// Tells one waiting command from another, also from those of another launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Ticket(pub(crate) u32);

pub(super) struct WaitingCommand {
    pub(super) run: Run,
    /// What it is, for a save. The plugin's own jobs are not saved, and have none.
    pub(super) data: Option<(Ticket, Box<dyn Any + Send + Sync>)>,
}

#[derive(Default)]
pub(super) struct Waiting {
    /// The actor of each command, in the order given.
    order: Vec<Entity>,
    by_actor: EntityHashMap<VecDeque<WaitingCommand>>,
}

impl Ticket {
    pub(super) fn new() -> Self {
        Self(Uuid::new_v4().as_fields().0)
    }
}

impl Waiting {
    const LIMIT: usize = 65_536;
    const LIMIT_PER_ACTOR: usize = 64;

    #[inline]
    pub(super) fn has(&self, actor: Entity) -> bool {
        self.by_actor.contains_key(&actor)
    }

    pub(super) fn is_full(&self) -> bool {
        self.order.len() >= Self::LIMIT + Self::LIMIT_PER_ACTOR * self.by_actor.len()
    }

    pub(super) fn push(&mut self, actor: Entity, command: WaitingCommand) {
        self.order.push(actor);
        self.by_actor.entry(actor).or_default().push_back(command);
    }
}

/// Runs the waiting commands of each actor that has become ready, and drops those of actors that
/// are gone.
pub(crate) fn release_waiting(world: &mut World) {
    let mut actors = world.resource::<ReactionQueue>().waiting.by_actor.keys();
    if actors.all(|&actor| is_waited_for(world, actor)) {
        return;
    }
    let mut waiting = mem::take(&mut world.resource_mut::<ReactionQueue>().waiting);
    for actor in waiting.order {
        if let Some(WaitingCommand { run, data }) = waiting
            .by_actor
            .get_mut(&actor)
            .and_then(VecDeque::pop_front)
            && let Some(run) = try_run(world, actor, run)
        {
            (world.resource_mut::<ReactionQueue>().waiting)
                .push(actor, WaitingCommand { run, data });
        }
    }
}

/// Drops the commands that wait for these actors.
pub(crate) fn cancel_waiting(world: &mut World, actors: &EntityHashSet) {
    let waiting = &mut world.resource_mut::<ReactionQueue>().into_inner().waiting;
    waiting.order.retain(|actor| !actors.contains(actor));
    waiting.by_actor.retain(|actor, _| !actors.contains(actor));
}

/// The data of the commands that wait for an actor, in order.
pub(crate) fn waiting_commands<T: Any>(
    world: &World,
    actor: Entity,
) -> impl Iterator<Item = (Ticket, &T)> {
    let commands = world
        .resource::<ReactionQueue>()
        .waiting
        .by_actor
        .get(&actor);
    let data = commands.into_iter().flatten().flat_map(|it| &it.data);
    data.filter_map(|(ticket, data)| Some((*ticket, data.downcast_ref()?)))
}

/// Lets saved commands wait again, before those that the game has given since. The actor must be held.
pub(crate) fn resume_waiting<T: Any + Copy + Send + Sync>(
    world: &mut World,
    actor: Entity,
    saved: Vec<(Ticket, T)>,
    run: fn(T, &mut World, Entity, Available),
) {
    let waiting = &mut world.resource_mut::<ReactionQueue>().into_inner().waiting;
    for (ticket, command) in saved.into_iter().rev() {
        waiting.order.push(actor);
        let commands = waiting.by_actor.entry(actor).or_default();
        let first = commands.iter().position(|it| it.data.is_some());
        let resumed = WaitingCommand {
            run: Box::new(move |world, actor, available| run(command, world, actor, available)),
            data: Some((ticket, Box::new(command))),
        };
        commands.insert(first.unwrap_or(commands.len()), resumed);
    }
}
