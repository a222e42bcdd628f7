//! Commands for actors that are not ready.

use std::{collections::VecDeque, mem};

use bevy::{
    asset::uuid::Uuid,
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::HashMap,
    prelude::*,
};

use super::{
    gate::{Gate, Task, is_waited_for},
    queue::{ReactionQueue, deliver},
};
use crate::{
    definition::RuleId,
    ecs::{Patience, command::skip},
    engine::Operation,
};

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
    pub(crate) fn new() -> Self {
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

    /// The actors of each skip. Those that skip together have one ticket.
    fn skipping(&self) -> HashMap<Ticket, Vec<Entity>> {
        let mut all = HashMap::<_, Vec<_>>::new();
        for (&actor, tasks) in &self.by_actor {
            let skips = tasks
                .iter()
                .filter(|(_, task)| matches!(task, Task::Operation(Operation::Skip(..))));
            skips.for_each(|(ticket, _)| all.entry(*ticket).or_default().push(actor));
        }
        all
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
    let skipping = waiting.skipping();
    for actor in mem::take(&mut waiting.order) {
        let Some((ticket, task)) = waiting
            .by_actor
            .get_mut(&actor)
            .and_then(VecDeque::pop_front)
        else {
            continue;
        };
        let left = match (task, skipping.get(&ticket).filter(|all| all.len() > 1)) {
            (task @ Task::Operation(Operation::Skip(duration, mode)), Some(all)) => {
                let queued = &world.resource::<ReactionQueue>().waiting;
                if all
                    .iter()
                    .any(|&one| queued.has(one) || is_waited_for(world, one))
                {
                    Some(task)
                } else {
                    let is_next = |&one: &Entity| {
                        let tasks = waiting.by_actor.get_mut(&one);
                        one == actor
                            || tasks
                                .and_then(|tasks| tasks.pop_front_if(|next| next.0 == ticket))
                                .is_some()
                    };
                    _ = skip(
                        world,
                        Vec::from_iter(all.iter().copied().filter(is_next)),
                        duration,
                        mode,
                        Patience::Budget,
                    );
                    deliver(world);
                    None
                }
            }
            (task, _) => (Gate { world, actor }).try_run(task),
        };
        if let Some(task) = left {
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

    /// Takes out a task that has been done in another way.
    pub(crate) fn cancel_ticket(&mut self, actors: &[Entity], ticket: Ticket) {
        for actor in actors {
            if let Some(tasks) = self.waiting.by_actor.get_mut(actor) {
                tasks.retain(|(own, _)| *own != ticket);
                if tasks.is_empty() {
                    self.waiting.by_actor.remove(actor);
                }
            }
        }
        if self.waiting.by_actor.is_empty() {
            self.waiting.order.clear();
        }
    }

    /// The operations that wait for an actor, in order, each with its rule.
    pub(crate) fn waiting_operations(
        &self,
        actor: Entity,
    ) -> impl Iterator<Item = (Ticket, Operation, Option<RuleId>)> {
        self.waiting
            .by_actor
            .get(&actor)
            .into_iter()
            .flatten()
            .filter_map(|(ticket, task)| match task {
                Task::Operation(operation) => Some((*ticket, *operation, None)),
                Task::Owed(operation, author) => Some((*ticket, *operation, author.rule)),
                Task::Job(_) => None,
            })
    }

    /// Lets saved commands wait again, before those that the game has given since. The actor must be held.
    pub(crate) fn resume_waiting(&mut self, actor: Entity, saved: Vec<(Ticket, Task)>) {
        for task in saved.into_iter().rev() {
            self.waiting.order.push(actor);
            let tasks = self.waiting.by_actor.entry(actor).or_default();
            let first = tasks
                .iter()
                .position(|(_, task)| !matches!(task, Task::Job(_)));
            tasks.insert(first.unwrap_or(tasks.len()), task);
        }
    }
}
