//! Commands for actors that are not ready.

use std::{collections::VecDeque, mem};

use bevy::{
    asset::uuid::Uuid,
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};

use super::{
    gate::{Gate, Task, is_waited_for},
    queue::ReactionQueue,
};
use crate::engine::Operation;

/// Tells one waiting command from another, also from those of another launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Ticket(pub(crate) u32);

#[derive(Default)]
pub(super) struct Waiting {
    /// The actor of each task, in the order given.
    order: Vec<Entity>,
    by_actor: EntityHashMap<VecDeque<(Ticket, Task)>>,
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

    pub(super) fn push(&mut self, actor: Entity, ticket: Ticket, task: Task) {
        self.order.push(actor);
        self.by_actor
            .entry(actor)
            .or_default()
            .push_back((ticket, task));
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
        if let Some((ticket, task)) = waiting
            .by_actor
            .get_mut(&actor)
            .and_then(VecDeque::pop_front)
            && let Some(task) = (Gate { world, actor }).try_run(task)
        {
            world
                .resource_mut::<ReactionQueue>()
                .waiting
                .push(actor, ticket, task);
        }
    }
}

impl ReactionQueue {
    /// Drops the commands that wait for these actors.
    pub(crate) fn cancel_waiting(&mut self, actors: &EntityHashSet) {
        self.waiting.order.retain(|actor| !actors.contains(actor));
        self.waiting
            .by_actor
            .retain(|actor, _| !actors.contains(actor));
    }

    /// The game's commands that wait for an actor, in order.
    pub(crate) fn waiting_operations(
        &self,
        actor: Entity,
    ) -> impl Iterator<Item = (Ticket, Operation)> {
        self.waiting
            .by_actor
            .get(&actor)
            .into_iter()
            .flatten()
            .filter_map(|(ticket, task)| match task {
                Task::Operation(operation) => Some((*ticket, *operation)),
                Task::Remote(_) | Task::Job(_) => None,
            })
    }

    /// Lets saved commands wait again, before those that the game has given since. The actor must be held.
    pub(crate) fn resume_waiting(&mut self, actor: Entity, saved: Vec<(Ticket, Operation)>) {
        for (ticket, operation) in saved.into_iter().rev() {
            self.waiting.order.push(actor);
            let tasks = self.waiting.by_actor.entry(actor).or_default();
            let first = tasks
                .iter()
                .position(|(_, task)| matches!(task, Task::Operation(_)));
            tasks.insert(
                first.unwrap_or(tasks.len()),
                (ticket, Task::Operation(operation)),
            );
        }
    }
}
