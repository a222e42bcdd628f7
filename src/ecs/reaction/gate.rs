//! When an actor takes commands.
//!
//! A command runs at once if the definitions have loaded, the actor is not held, and the plugin is
//! not in the middle of other work. Otherwise it waits, and so do all later commands for that
//! actor, which keeps them in order.

use bevy::{ecs::query::QueryFilter, prelude::*};

use super::{
    events::announce,
    queue::{ReactionQueue, deliver, run_noticed},
    waiting::{Ticket, release_waiting},
};
use crate::{
    definition::{Definitions, build_gathered},
    ecs::{Bridge, Gone, Patience, Replica, command::log_refusal, log_error_once, with_engine},
    engine::{Author, Operation},
    error::Unavailable,
    event::{EventTime, LoopStopped},
};

/// On an actor that is not ready. It does not tick, and commands on it wait. It waits for each of these in turn.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(clone_behavior = Ignore)]
pub enum Held {
    /// It has outlived a slot. A state transition that was asked for with the change of slot comes after
    /// `PreUpdate`, and may be about to despawn it.
    Transition,
    /// A snapshot may have state for it.
    State,
    Ageing,
    /// It is in a step that goes on over frames. Nothing can borrow it.
    Busy,
}

impl Held {
    pub(crate) fn awaits_state(&self) -> bool {
        matches!(self, Self::Transition | Self::State)
    }
}

/// A query filter that leaves out actors which have yet to be restored and aged, as in
/// `Query<&Stats, IsReady>`. An entity with no `SaveKey` or `OfflineDecay` is always ready.
#[derive(QueryFilter)]
pub struct IsReady {
    not_held: Without<Held>,
}

/// What is done to an actor once it is ready.
pub(crate) enum Task {
    /// A command of the game's. A save has those that wait.
    Operation(Operation),
    /// What another actor's rule or tick does to it. That is saved too.
    Owed(Operation, Author),
    Job(Box<dyn FnOnce(&mut Bridge, Entity) + Send + Sync>),
}

impl Task {
    pub(crate) fn job(job: impl FnOnce(&mut Bridge, Entity) + Send + Sync + 'static) -> Self {
        Self::Job(Box::new(job))
    }
}

/// Runs a task and then its reactions, or lets it wait until the actor is ready.
#[inline]
pub(crate) fn submit(world: &mut World, actor: Entity, task: Task) {
    let mut gate = Gate { world, actor };
    if let Some(task) = gate.try_run(task) {
        gate.wait(task);
    }
}

/// One actor, for a command.
pub(crate) struct Gate<'w> {
    pub(crate) world: &'w mut World,
    pub(crate) actor: Entity,
}

impl Gate<'_> {
    /// Hands the task back if it has to wait.
    #[inline]
    pub(super) fn try_run(&mut self, task: Task) -> Option<Task> {
        let actor = self.actor;
        match (self.check(), task) {
            (Ok(()), Task::Operation(operation)) => {
                // A refused application has its own event.
                if let (Err(refusal), false) = (
                    self.perform(operation, Patience::Budget),
                    matches!(operation, Operation::Apply(_)),
                ) {
                    log_refusal(self.world, actor, operation, refusal);
                }
            }
            // An id is unknown only if it has waited over a patch.
            (Ok(()), Task::Owed(operation, author)) => _ = self.perform_as(operation, author),
            (Ok(()), Task::Job(job)) => {
                _ = with_engine(self.world, |bridge| {
                    job(bridge, actor);
                    Some(())
                })
            }
            (Err(Unavailable::NotReady), task) => return Some(task),
            // It is normal for a target to be despawned in the same frame.
            (Err(Unavailable::Despawned), _) => {}
            (Err(error), task) => self.refuse(task, error),
        }
        deliver(self.world);
        None
    }

    fn wait(&mut self, task: Task) {
        self.wait_as(Ticket::new(), task);
    }

    pub(crate) fn wait_as(&mut self, ticket: Ticket, task: Task) {
        let mut queue = self.world.resource_mut::<ReactionQueue>();
        if queue.waiting.is_full() {
            self.refuse(task, Unavailable::TooManyWaiting);
            return deliver(self.world);
        }
        queue.waiting.push(self.actor, ticket, task);
        if queue.is_working {
            queue.run(EventTime::NOW, release_waiting);
        }
    }

    #[cold]
    fn refuse(&mut self, task: Task, error: Unavailable) {
        if error != Unavailable::Runaway {
            log_error_once(self.world, error);
        }
        if let (
            Unavailable::Runaway | Unavailable::TooManyWaiting,
            Task::Operation(Operation::Apply(apply)),
        ) = (error, task)
        {
            announce(self.world, apply.refused(self.actor, error.into()));
        }
    }

    #[inline]
    pub(crate) fn check(&mut self) -> Result<(), Unavailable> {
        let entity = self
            .world
            .get_entity(self.actor)
            .or(Err(Unavailable::Despawned))?;
        if cfg!(feature = "ggrs") && entity.contains::<Gone>() {
            return Err(Unavailable::Despawned);
        }
        if cfg!(feature = "replicon") && entity.contains::<Replica>() {
            return Err(Unavailable::Remote);
        }
        let queue = self
            .world
            .get_resource::<ReactionQueue>()
            .ok_or(Unavailable::NoPlugin)?;
        if !queue.noticed.is_empty() {
            run_noticed(self.world);
            return self.check();
        }
        let is_free =
            !queue.is_working && !queue.waiting.has(self.actor) && !entity.contains::<Held>();
        let definitions = self.world.get_resource::<Definitions>().filter(|_| is_free);
        if definitions.is_some_and(|all| all.is_outdated) {
            build_gathered(self.world);
            return self.check();
        }
        let is_ready = definitions.is_some_and(Definitions::is_loaded);
        if queue.guard.is_some() && !self.passes_loop_guard() {
            return Err(Unavailable::Runaway);
        }
        is_ready.then_some(()).ok_or(Unavailable::NotReady)
    }

    /// Notes that a reaction acts on the actor. If the loop has been stopped, it reports that.
    pub(crate) fn passes_loop_guard(&mut self) -> bool {
        let (entity, queue) = (self.actor, self.world.get_resource_mut::<ReactionQueue>());
        let Some(guard) = queue.and_then(|queue| queue.into_inner().guard.as_mut()) else {
            return true;
        };
        let passes = guard.allows(entity);
        if !passes && guard.take_unreported(entity) {
            log_error_once(self.world, Unavailable::Runaway);
            announce(self.world, LoopStopped { entity });
        }
        passes
    }
}

/// Whether an actor is there, and it or the definitions are not ready.
pub(super) fn is_waited_for(world: &World, actor: Entity) -> bool {
    let is_loaded = world.get_resource().is_some_and(Definitions::is_loaded);
    (world.get_entity(actor)).is_ok_and(|entity| {
        !entity.contains::<Replica>() && (entity.contains::<Held>() || !is_loaded)
    })
}
