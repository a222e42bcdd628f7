//! When an actor takes commands.
//!
//! A command runs at once if the definitions have loaded, the actor is not held, and the plugin is
//! not in the middle of other work. Otherwise it waits, and so do all later commands for that
//! actor, which keeps them in order.

use std::mem;

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use thiserror::Error;

use super::{EventTime, ReactionQueue, deliver, log_error_once};
use crate::definition::Definitions;

/// Why an actor cannot be acted on.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unavailable {
    /// The definitions have not loaded, or the actor has yet to be restored and aged.
    /// Commands wait for that; direct calls give this error.
    #[error("the actor is not ready: wait for `ActorReady`, or use `Commands`, which wait")]
    NotReady,
    /// The entity does not exist.
    #[error("the actor has been despawned")]
    Despawned,
    /// It is a client's copy of the server's actor.
    #[error("the actor is replicated: change it on the server")]
    Remote,
    /// Observers have set each other off more than 10,000 times over.
    #[error("observers of bevy_buffs' events keep setting each other off: break the loop")]
    Runaway,
    /// The app has no [`BuffsPlugin`](crate::BuffsPlugin).
    #[error("bevy_buffs is not running: add `BuffsPlugin` to the app")]
    NoPlugin,
}

/// On an actor that is not ready. It does not tick, and commands on it wait.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(clone_behavior = Ignore)]
pub(crate) enum Held {
    /// A snapshot may have state for it.
    ForState,
    ForAgeing,
}

/// On an entity that a server owns. It counts down here, but never ticks or ends.
#[derive(Component, Default)]
pub(crate) struct Replica;

type Command = Box<dyn FnOnce(&mut World, Entity) + Send + Sync>;

/// Commands for actors that are not ready, in the order given.
#[derive(Default)]
pub(super) struct Waiting {
    commands: Vec<(Entity, Command)>,
    actors: EntityHashSet,
}

/// Runs an operation, and then the reactions to it.
pub(crate) fn operate<T, E: From<Unavailable>>(
    actor: &mut EntityWorldMut,
    operation: impl FnOnce(&mut World, Entity) -> Result<T, E>,
) -> Result<T, E> {
    let id = actor.id();
    actor.world_scope(|world| {
        check_available(world, id)?;
        Ok::<_, Unavailable>(run_available(world, |world| operation(world, id)))
    })?
}

/// Queues an operation, which waits until the actor is ready.
pub(crate) fn submit(
    actor: &mut EntityCommands,
    operation: impl FnOnce(&mut World, Entity) + Send + Sync + 'static,
) {
    let id = actor.id();
    let command = move |world: &mut World| run_or_wait(world, id, operation, |op| Box::new(op));
    actor.commands_mut().queue(command);
}

fn run_or_wait<F: FnOnce(&mut World, Entity)>(
    world: &mut World,
    actor: Entity,
    operation: F,
    boxed: fn(F) -> Command,
) {
    match check_available(world, actor) {
        Ok(()) => run_available(world, |world| operation(world, actor)),
        Err(Unavailable::NotReady) => {
            let mut queue = world.resource_mut::<ReactionQueue>();
            queue.waiting.commands.push((actor, boxed(operation)));
            queue.waiting.actors.insert(actor);
            if queue.working {
                queue.visit(actor, EventTime::NOW, |world, _| release_waiting(world));
            }
        }
        // It is normal for a target to be despawned in the same frame.
        Err(Unavailable::Despawned) => {}
        Err(error) => log_error_once(world, error),
    }
}

/// Runs the waiting commands of each actor that has become ready.
pub(crate) fn release_waiting(world: &mut World) {
    let waiting = mem::take(&mut world.resource_mut::<ReactionQueue>().waiting);
    for (actor, command) in waiting.commands {
        run_or_wait(world, actor, command, |command| command);
    }
}

/// Drops the commands that wait for these actors.
pub(crate) fn cancel_waiting(world: &mut World, actors: &EntityHashSet) {
    let waiting = &mut world.resource_mut::<ReactionQueue>().into_inner().waiting;
    (waiting.commands).retain(|(actor, _)| !actors.contains(actor));
    waiting.actors.retain(|actor| !actors.contains(actor));
}

/// On success the plugin is marked as working, until `run_available` has finished.
#[inline]
fn check_available(world: &mut World, actor: Entity) -> Result<(), Unavailable> {
    let definitions = world.get_resource::<Definitions>();
    let loaded = definitions.is_some_and(Definitions::is_loaded);
    let entity = world.get_entity(actor).or(Err(Unavailable::Despawned))?;
    let held = entity.contains::<Held>();
    if cfg!(feature = "replicon") && entity.contains::<Replica>() {
        return Err(Unavailable::Remote);
    }
    let mut queue = (world.get_resource_mut::<ReactionQueue>()).ok_or(Unavailable::NoPlugin)?;
    if queue.is_runaway() {
        return Err(Unavailable::Runaway);
    }
    if held || !loaded || queue.working || queue.waiting.actors.contains(&actor) {
        return Err(Unavailable::NotReady);
    }
    queue.working = true;
    Ok(())
}

fn run_available<T>(world: &mut World, operation: impl FnOnce(&mut World) -> T) -> T {
    let result = operation(world);
    let mut queue = world.resource_mut::<ReactionQueue>();
    queue.working = false;
    if queue.can_deliver() {
        deliver(world);
    }
    result
}

/// Runs the plugin's own work. Commands that the game's hooks give meanwhile wait for its end.
pub(crate) fn work<T>(world: &mut World, task: impl FnOnce(&mut World) -> T) -> T {
    let was_working = mem::replace(&mut world.resource_mut::<ReactionQueue>().working, true);
    let result = task(world);
    world.resource_mut::<ReactionQueue>().working = was_working;
    result
}

/// Runs work that passes time, and sorts the reactions to it by when their causes happened.
pub(crate) fn work_in_time_order<T>(world: &mut World, task: impl FnOnce(&mut World) -> T) -> T {
    let start = world.resource::<ReactionQueue>().len();
    let result = work(world, task);
    world.resource_mut::<ReactionQueue>().sort_from(start);
    result
}
