//! When an actor takes commands.
//!
//! A command runs at once if the definitions have loaded, the actor is not held, and the plugin is
//! not in the middle of other work. Otherwise it waits, and so do all later commands for that
//! actor, which keeps them in order.

use std::{any::Any, cell::Cell, sync::Arc};

use bevy::{ecs::query::QueryFilter, prelude::*};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::{
    EventTime, LoopStopped, ReactionQueue, Replica, announce, deliver, log_error_once,
    reactions::QueueFlags,
    release_waiting,
    waiting::{Ticket, WaitingCommand},
};
use crate::definition::{CheckedDefinitions, Definitions, build_gathered};

/// Why an actor cannot be acted on.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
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
    /// Observers keep setting each other off, and the loop has been stopped. See
    /// [`LoopStopped`](crate::actor::LoopStopped).
    #[error("observers of bevy_buffs' events keep setting each other off: break the loop")]
    Runaway,
    /// The app has no [`BuffsPlugin`](crate::BuffsPlugin).
    #[error("bevy_buffs is not running: add `BuffsPlugin` to the app")]
    NoPlugin,
    /// No more commands can wait: the limit is 65,536, and 64 more for each actor that waits.
    #[error(
        "too many commands are waiting, and more are dropped: check that the definitions load, \
         and that `WallClock` knows the time"
    )]
    TooManyWaiting,
}

/// On an actor that is not ready. It does not tick, and commands on it wait.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(clone_behavior = Ignore)]
pub enum Held {
    /// A snapshot may have state for it.
    ForState,
    ForAgeing,
}

/// A query filter that leaves out actors which have yet to be restored and aged, as in
/// `Query<&Stats, IsReady>`. An entity with no `SaveKey` or `OfflineDecay` is always ready.
#[derive(QueryFilter)]
pub struct IsReady {
    not_held: Without<Held>,
}

/// What a command is called with: the definitions, which saves it a look-up, or why it is refused.
pub(crate) type Available<'a> = Result<&'a Definitions, Unavailable>;

/// What a command keeps of the resources while it has the world.
struct Handles {
    definitions: CheckedDefinitions,
    flags: Arc<QueueFlags>,
}

impl Handles {
    #[inline]
    fn new(definitions: &Definitions, flags: &Arc<QueueFlags>) -> Box<Self> {
        let spare = (SPARE_HANDLES.take())
            .filter(|it| it.definitions.is(definitions) && Arc::ptr_eq(&it.flags, flags));
        spare.unwrap_or_else(|| {
            let (definitions, flags) = (definitions.share(), flags.clone());
            Box::new(Self { definitions, flags })
        })
    }
}

thread_local! {
    /// Those of the last command, so that the next needs no atomic operation. They are boxed, to move in
    /// one register.
    static SPARE_HANDLES: Cell<Option<Box<Handles>>> = const { Cell::new(None) };
}

/// Runs an operation, and then the reactions to it.
pub(crate) fn operate<T, E: From<Unavailable>>(
    actor: &mut EntityWorldMut,
    operation: impl FnOnce(&mut World, Entity) -> Result<T, E>,
) -> Result<T, E> {
    let id = actor.id();
    actor.world_scope(|world| {
        let handles = check_available(world, id)?;
        Ok::<_, Unavailable>(run_available(world, handles, |world, _| {
            operation(world, id)
        }))
    })?
}

/// Queues an operation, which waits until the actor is ready.
pub(crate) fn submit(
    actor: &mut EntityCommands,
    operation: impl FnOnce(&mut World, Entity) + Send + Sync + 'static,
) {
    let id = actor.id();
    actor.commands_mut().queue(move |world: &mut World| {
        run_or_wait(world, id, |world, actor, available| {
            if available.is_ok() {
                operation(world, actor);
            }
        });
    });
}

/// Runs an operation when the actor is ready. If it is refused, it is called with the reason.
#[inline]
pub(crate) fn run_or_wait<F>(world: &mut World, actor: Entity, operation: F)
where
    F: FnOnce(&mut World, Entity, Available) + Send + Sync + 'static,
{
    if let Some(run) = try_run(world, actor, operation) {
        let run = Box::new(run);
        wait(world, actor, WaitingCommand { run, data: None });
    }
}

/// As [`run_or_wait`], for a command that a save can find while it waits.
#[inline]
pub(crate) fn run_or_wait_as<T: Any + Copy + Send + Sync>(
    world: &mut World,
    actor: Entity,
    command: T,
    run: impl FnOnce(T, &mut World, Entity, Available) + Send + Sync + 'static,
) {
    let run =
        move |world: &mut World, actor, available: Available| run(command, world, actor, available);
    if let Some(run) = try_run(world, actor, run) {
        let (run, data) = (Box::new(run), Some((Ticket::new(), Box::new(command) as _)));
        wait(world, actor, WaitingCommand { run, data });
    }
}

/// Hands the operation back if it has to wait.
#[inline]
pub(super) fn try_run<F>(world: &mut World, actor: Entity, operation: F) -> Option<F>
where
    F: FnOnce(&mut World, Entity, Available),
{
    match check_available(world, actor) {
        Ok(handles) => run_available(world, handles, |world, all| {
            operation(world, actor, Ok(all))
        }),
        Err(Unavailable::NotReady) => return Some(operation),
        // It is normal for a target to be despawned in the same frame.
        Err(Unavailable::Despawned) => {}
        Err(error) => refuse(world, actor, operation, error),
    }
    None
}

fn wait(world: &mut World, actor: Entity, command: WaitingCommand) {
    let mut queue = world.resource_mut::<ReactionQueue>();
    if queue.waiting.is_full() {
        return refuse(world, actor, command.run, Unavailable::TooManyWaiting);
    }
    queue.waiting.push(actor, command);
    if queue.is_working() {
        queue.visit(actor, EventTime::NOW, |world, _| release_waiting(world));
    }
}

#[cold]
fn refuse<F>(world: &mut World, actor: Entity, operation: F, error: Unavailable)
where
    F: FnOnce(&mut World, Entity, Available),
{
    if error != Unavailable::Runaway {
        log_error_once(world, error);
    }
    operation(world, actor, Err(error));
    deliver(world);
}

/// Whether an actor is there, and it or the definitions are not ready.
pub(super) fn is_waited_for(world: &World, actor: Entity) -> bool {
    world.get_entity(actor).is_ok_and(|entity| {
        !entity.contains::<Replica>() && (entity.contains::<Held>() || loaded(world).is_none())
    })
}

#[inline]
fn loaded(world: &World) -> Option<&Definitions> {
    world
        .get_resource::<Definitions>()
        .filter(|it| it.is_loaded())
}

#[inline]
fn check_available(world: &mut World, actor: Entity) -> Result<Box<Handles>, Unavailable> {
    let entity = world.get_entity(actor).or(Err(Unavailable::Despawned))?;
    if cfg!(feature = "replicon") && entity.contains::<Replica>() {
        return Err(Unavailable::Remote);
    }
    let queue = (world.get_resource::<ReactionQueue>()).ok_or(Unavailable::NoPlugin)?;
    // By id, which is cheaper than by type.
    let is_free =
        !queue.is_working() && !queue.waiting.has(actor) && !entity.contains_id(queue.held);
    let definitions = world.get_resource::<Definitions>().filter(|_| is_free);
    if definitions.is_some_and(|it| it.is_outdated) {
        build_gathered(world);
        return check_available(world, actor);
    }
    let definitions = definitions.filter(|it| it.is_loaded());
    let handles = definitions.map(|it| Handles::new(it, &queue.flags));
    if queue.guard.is_some() && !passes_loop_guard(world, actor) {
        return Err(Unavailable::Runaway);
    }
    handles.ok_or(Unavailable::NotReady)
}

/// Notes that a reaction acts on an actor. If the loop has been stopped, it reports that.
pub(super) fn passes_loop_guard(world: &mut World, actor: Entity) -> bool {
    let queue = world.get_resource_mut::<ReactionQueue>();
    let passes =
        queue.is_none_or(|mut it| (it.guard.as_mut()).is_none_or(|guard| guard.allows(actor)));
    if !passes {
        report_loop(world, actor);
    }
    passes
}

#[cold]
fn report_loop(world: &mut World, entity: Entity) {
    let mut queue = world.resource_mut::<ReactionQueue>();
    if (queue.guard.as_mut()).is_some_and(|guard| guard.take_unreported(entity)) {
        log_error_once(world, Unavailable::Runaway);
        announce(world, EventTime::NOW, LoopStopped { entity });
    }
}

#[inline]
fn run_available<T>(
    world: &mut World,
    handles: Box<Handles>,
    operation: impl FnOnce(&mut World, &Definitions) -> T,
) -> T {
    handles.flags.set_working(true);
    let result = operation(world, &handles.definitions);
    handles.flags.set_working(false);
    let has_jobs = handles.flags.has_jobs();
    SPARE_HANDLES.set(Some(handles));
    if has_jobs {
        deliver(world);
    }
    result
}
