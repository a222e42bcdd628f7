//! Borrow, run, write back: the one way in which the engine is called.
//!
//! While an actor is lent, nothing of the game's runs. Its hooks run during the write-back, when the
//! engine's state is whole again, and its observers after that.

use std::mem;

use bevy::{
    ecs::{entity::EntityHashSet, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    budget::Budget,
    host::{Given, Loans, Terms, WorldHost},
    spawn_order::SpawnOrder,
};
use crate::{
    definition::{CheckedDefinitions, Definitions},
    ecs::{
        effect::{Effects, Started},
        reaction::{ReactionQueue, on_entity},
    },
    engine::{Engine, Limits, Walk, cooldown::Cooldowns, effect::Instances, pool::Pools},
    time::Binding,
};

/// On every actor: its instances, as the engine keeps them. It is a cache of the `Effect` components.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore, on_remove = put_back)]
#[require(SpawnOrder)]
pub(crate) struct Simulated(pub(crate) Instances);

/// `remove_with_requires` takes it along with one part, while the others still need it.
fn put_back(world: DeferredWorld, context: HookContext) {
    on_entity(world, context, |actor| {
        if actor.contains::<Effects>() || actor.contains::<Pools>() || actor.contains::<Cooldowns>()
        {
            actor.insert_if_new(Simulated::default());
        }
    });
}

/// The engine with what lends it actors. It is taken out of the [`ReactionQueue`] while it runs.
pub(super) struct Runtime {
    pub(super) engine: Engine,
    pub(super) definitions: CheckedDefinitions,
    pub(super) loans: Loans,
    /// What the write-back gives the copies of instances.
    pub(super) binding: Binding,
    pub(super) started: Vec<Started>,
    /// Present while the outbox has what a system has done directly, with the instances that this has ended.
    pub(super) unwritten: Option<EntityHashSet>,
}

impl FromWorld for Runtime {
    fn from_world(world: &mut World) -> Self {
        Self {
            engine: Engine::new(world.resource::<EngineLimits>().0),
            definitions: Definitions::pending().share(),
            loans: Loans::from_world(world),
            binding: Binding::new(),
            started: Vec::new(),
            unwritten: None,
        }
    }
}

#[derive(Resource)]
pub(crate) struct EngineLimits(pub(crate) Limits);

/// The world and the engine together.
pub(crate) struct Bridge<'a> {
    pub(crate) world: &'a mut World,
    pub(super) runtime: &'a mut Runtime,
}

/// Runs a task that lends actors, and then writes back. `None` in the middle of a write-back.
#[inline]
pub(crate) fn with_engine<R>(
    world: &mut World,
    task: impl FnOnce(&mut Bridge) -> Option<R>,
) -> Option<R> {
    let queue = world.get_resource_mut::<ReactionQueue>()?.into_inner();
    let mut runtime = queue.runtime.take()?;
    let was_working = mem::replace(&mut queue.is_working, true);
    let definitions = world.resource::<Definitions>();
    if !runtime.definitions.is(definitions) {
        runtime.definitions = definitions.share();
    }
    let mut bridge = Bridge {
        world,
        runtime: &mut runtime,
    };
    if bridge.runtime.unwritten.take().is_some() {
        bridge.runtime.loans.insert_new_parts(bridge.world);
        bridge.write_back();
    }
    let result = task(&mut bridge);
    bridge.write_back();
    let queue = world.resource_mut::<ReactionQueue>().into_inner();
    (queue.runtime, queue.is_working) = (Some(runtime), was_working);
    result
}

/// As [`with_engine`], for one actor. `None` also if that is gone.
pub(crate) fn walk<R>(
    world: &mut World,
    actor: Entity,
    task: impl FnOnce(&mut Walk) -> R,
) -> Option<R> {
    with_engine(world, |bridge| bridge.walk(actor, task))
}

impl Bridge<'_> {
    pub(super) fn definitions(&self) -> &Definitions {
        &self.runtime.definitions
    }

    /// A frame, a skip or a return starts. All its walks share the budget and the allowance of events.
    pub(crate) fn start_step(&mut self) {
        self.runtime.engine.renew_allowance();
        self.runtime.loans.deadline = self.world.resource::<Budget>().first_deadline();
    }

    /// A walk of one instant. `None` if the actor is gone, or has a step that goes on over frames.
    #[inline]
    pub(crate) fn walk<R>(
        &mut self,
        actor: Entity,
        task: impl FnOnce(&mut Walk) -> R,
    ) -> Option<R> {
        self.walk_on(actor, Terms::Instant(Given::default()), task)
    }

    #[inline]
    pub(super) fn walk_on<R>(
        &mut self,
        actor: Entity,
        terms: Terms,
        task: impl FnOnce(&mut Walk) -> R,
    ) -> Option<R> {
        let (mut task, mut result) = (Some(task), None);
        self.lend(actor, terms, &mut |walk| {
            result = task.take().map(|task| task(walk))
        });
        result
    }

    fn lend(&mut self, actor: Entity, terms: Terms, task: &mut dyn FnMut(&mut Walk)) {
        let Runtime {
            engine,
            definitions,
            loans,
            ..
        } = self.runtime;
        let mut host = WorldHost {
            world: self.world,
            definitions,
            loans,
            terms,
        };
        if let Some(mut walk) = engine.walk(definitions, &mut host, actor) {
            task(&mut walk);
            walk.finish();
        }
        loans.insert_new_parts(self.world);
    }
}
