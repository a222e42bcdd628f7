//! Commands for actors that are not ready.

use std::mem;

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    ReactionQueue,
    gate::{Available, is_waited_for, try_run},
};

pub(super) type WaitingCommand = Box<dyn FnOnce(&mut World, Entity, Available) + Send + Sync>;

/// In the order given.
#[derive(Default)]
pub(super) struct Waiting {
    commands: Vec<(Entity, WaitingCommand)>,
    actors: EntityHashSet,
}

impl Waiting {
    const LIMIT: usize = 65_536;
    const LIMIT_PER_ACTOR: usize = 64;

    #[inline]
    pub(super) fn has(&self, actor: Entity) -> bool {
        self.actors.contains(&actor)
    }

    pub(super) fn is_full(&self) -> bool {
        self.commands.len() >= Self::LIMIT + Self::LIMIT_PER_ACTOR * self.actors.len()
    }

    pub(super) fn push(&mut self, actor: Entity, command: WaitingCommand) {
        self.commands.push((actor, command));
        self.actors.insert(actor);
    }
}

/// Runs the waiting commands of each actor that has become ready, and drops those of actors that
/// are gone.
pub(crate) fn release_waiting(world: &mut World) {
    let actors = &world.resource::<ReactionQueue>().waiting.actors;
    if (actors.iter()).all(|&actor| is_waited_for(world, actor)) {
        return;
    }
    let waiting = mem::take(&mut world.resource_mut::<ReactionQueue>().waiting);
    for (actor, command) in waiting.commands {
        if let Some(command) = try_run(world, actor, command) {
            (world.resource_mut::<ReactionQueue>().waiting).push(actor, command);
        }
    }
}

/// Drops the commands that wait for these actors.
pub(crate) fn cancel_waiting(world: &mut World, actors: &EntityHashSet) {
    let waiting = &mut world.resource_mut::<ReactionQueue>().into_inner().waiting;
    (waiting.commands).retain(|(actor, _)| !actors.contains(actor));
    waiting.actors.retain(|actor| !actors.contains(actor));
}
