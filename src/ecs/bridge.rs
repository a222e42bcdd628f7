//! Borrow, run, write back: the one way in which the engine is called.
//!
//! While an actor is lent, nothing of the game's runs. Its hooks run during the write-back, when the
//! engine's state is whole again, and its observers after that.

use std::mem;

use bevy::{
    ecs::{
        entity::{Entities, EntityAllocator},
        lifecycle::HookContext,
        query::QueryData,
        system::SystemState,
        world::DeferredWorld,
    },
    prelude::*,
};

use super::{
    clocks::Replica, disabled::WithDisabled, random::SpareStream, rebuild::Rebuilt,
    spawn_order::SpawnOrder,
};
use crate::{
    definition::{CheckedDefinitions, Definitions},
    ecs::{
        effect::{Effects, Started},
        reaction::{Held, ReactionQueue, on_entity},
        timer::SpawnerPaused,
    },
    engine::{
        Actor, ChangedParts, Engine, Host, Limits, Role, Walk,
        cooldown::{Cooldowns, Holds},
        effect::{Instance, Instances},
        pool::Pools,
        rule::RandomStream,
        stat::Stats,
        timer::PeriodicSpawner,
    },
    time::{Binding, Span},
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

#[derive(QueryData)]
#[query_data(mutable)]
struct Parts {
    simulated: &'static mut Simulated,
    list: Option<&'static Effects>,
    stats: Option<&'static mut Stats>,
    pools: Option<&'static mut Pools>,
    cooldowns: Option<&'static mut Cooldowns>,
    holds: Option<&'static mut Holds>,
    spawner: Option<&'static mut PeriodicSpawner>,
    is_spawner_paused: Has<SpawnerPaused>,
    random: Option<&'static mut RandomStream>,
    held: Option<&'static Held>,
    is_replica: Has<Replica>,
}

/// What must be done to an actor before it is lent.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stale {
    /// Its stats or its list of effects have been replaced, or the definitions have.
    pub(super) whole: bool,
    pub(super) pools: bool,
    pub(super) cooldowns: bool,
    pub(super) gear: bool,
    pub(super) lacks_stream: bool,
}

struct WorldHost<'w>(&'w Entities, &'w EntityAllocator);

impl Host for WorldHost<'_> {
    fn exists(&self, entity: Entity) -> bool {
        self.0.contains_spawned(entity)
    }

    fn new_entity(&self) -> Entity {
        self.1.alloc()
    }
}

/// The engine with its queries. It is taken out of the [`ReactionQueue`] while it runs.
pub(super) struct Runtime {
    pub(super) engine: Engine,
    pub(super) definitions: CheckedDefinitions,
    actors: SystemState<(
        Query<'static, 'static, Parts>,
        &'static Entities,
        &'static EntityAllocator,
    )>,
    /// What the write-back gives the copies of instances.
    pub(super) binding: Binding,
    pub(super) started: Vec<Started>,
    pub(super) rebuilt: Vec<Rebuilt>,
    /// The instances of a snapshot, for the actor that is rebuilt next.
    pub(super) restored: Vec<Instance>,
    /// An instance that a rebuild must keep although its entity is gone.
    pub(super) despawned: Option<Entity>,
}

impl FromWorld for Runtime {
    fn from_world(world: &mut World) -> Self {
        Self {
            engine: Engine::new(world.resource::<EngineLimits>().0),
            definitions: Definitions::pending().share(),
            actors: WithDisabled::from_world(world).0,
            binding: Binding::new(),
            started: Vec::new(),
            rebuilt: Vec::new(),
            restored: Vec::new(),
            despawned: None,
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

    #[inline]
    pub(crate) fn walk<R>(
        &mut self,
        actor: Entity,
        task: impl FnOnce(&mut Walk) -> R,
    ) -> Option<R> {
        let (mut task, mut result) = (Some(task), None);
        self.lend(actor, Span::ZERO, &mut |walk| {
            result = task.take().map(|task| task(walk))
        });
        result
    }

    /// `charged` is what a frame has already put on the actor's clocks, which is taken off again.
    pub(super) fn lend(
        &mut self,
        id: Entity,
        charged: Span,
        task: &mut dyn FnMut(&mut Walk),
    ) -> Option<()> {
        let (mut actors, mut entities, mut allocator) =
            self.runtime.actors.get_mut(self.world).ok()?;
        let Ok(mut parts) = actors.get_mut(id) else {
            self.world
                .get_entity_mut(id)
                .ok()?
                .insert(Simulated::default());
            return self.lend(id, charged, task);
        };
        parts.refund(charged);
        let (mut rebuild, mut spare_stream) = (None, None);
        let stale = parts.stale(&self.runtime.definitions);
        if stale != Stale::default() {
            rebuild = self.prepare(id, stale);
            spare_stream = stale.lacks_stream.then(|| SpareStream::new(self.world));
            (actors, entities, allocator) = self.runtime.actors.get_mut(self.world).ok()?;
            parts = actors.get_mut(id).ok()?;
        }
        let definitions = &self.runtime.definitions;
        let mut actor = parts.lend(id, definitions);
        actor.random = actor
            .random
            .or(spare_stream.as_mut().map(|spare| &mut spare.stream));
        let host = WorldHost(entities, allocator);
        let mut walk = self.runtime.engine.walk(definitions, &host, actor);
        if let Some((rebuild, binding, mut record)) = rebuild {
            walk.rebuild(rebuild, &binding);
            record.is_behind_patch = walk.is_behind_patch();
            self.runtime.rebuilt.push(record);
        }
        walk.follow_stats();
        task(&mut walk);
        let changed = walk.finish();
        parts.mark(changed);
        if let Some(spare) = spare_stream.filter(|_| changed.random) {
            spare.keep(self.world.entity_mut(id));
        }
        Some(())
    }
}

fn quiet<'a, T>(part: &'a mut Option<Mut<T>>) -> Option<&'a mut T> {
    part.as_mut().map(DetectChangesMut::bypass_change_detection)
}

impl PartsItem<'_, '_> {
    #[inline]
    fn refund(&mut self, span: Span) {
        if !span.is_zero() {
            self.simulated.bypass_change_detection().0.refund(span);
            quiet(&mut self.pools)
                .into_iter()
                .for_each(|pools| pools.0.refund(span));
            quiet(&mut self.cooldowns)
                .into_iter()
                .for_each(|all| all.0.refund(span));
        }
    }

    #[inline]
    fn stale(&self, definitions: &Definitions) -> Stale {
        if !definitions.is_loaded() {
            return Stale::default();
        }
        let (own, stats) = (self.simulated.0.binding(), self.stats.as_deref());
        let is_whole = own.is_bound()
            && stats.is_none_or(|stats| stats.binding.matches(own))
            && self.list.is_none_or(|list| list.0.binding.matches(own));
        // Rebuilding would end the preview of the state that it is about to get.
        let previews = || {
            self.held.is_some_and(Held::awaits_state) && stats.is_some_and(|stats| stats.restored)
        };
        // What is not bound is due, so the others need not be read.
        Stale {
            whole: !is_whole && !previews(),
            pools: (self.pools.as_ref())
                .is_some_and(|pools| pools.0.is_due() && !pools.0.binding().matches(own)),
            cooldowns: (self.cooldowns.as_ref())
                .is_some_and(|all| all.0.is_due() && !all.0.binding().matches(own)),
            gear: !self.is_replica && stats.is_some_and(Stats::has_new_gear) && !previews(),
            lacks_stream: !self.is_replica && self.random.is_none() && definitions.has_chance(),
        }
    }

    #[inline]
    fn lend(&mut self, id: Entity, definitions: &Definitions) -> Actor<'_> {
        // Until the definitions have loaded, only a client counts, since the server's time goes on.
        let runs = |binding: &Binding| self.is_replica || binding.is_bound();
        let is_loaded = definitions.is_loaded();
        Actor {
            id,
            role: match (self.is_replica, self.held) {
                (true, _) => Role::Replica,
                (_, Some(_)) => Role::Held,
                _ => Role::Ready,
            },
            effects: &mut self.simulated.bypass_change_detection().0,
            stats: quiet(&mut self.stats),
            pools: quiet(&mut self.pools).filter(|pools| is_loaded || runs(pools.0.binding())),
            cooldowns: quiet(&mut self.cooldowns).filter(|all| is_loaded || runs(all.0.binding())),
            holds: quiet(&mut self.holds),
            spawner: quiet(&mut self.spawner).map(|spawner| (spawner, self.is_spawner_paused)),
            random: quiet(&mut self.random),
        }
    }

    #[inline]
    fn mark(&mut self, changed: ChangedParts) {
        fn mark<T>(part: &mut Option<Mut<T>>, is_changed: bool) {
            part.iter_mut()
                .filter(|_| is_changed)
                .for_each(|part| part.set_changed());
        }
        mark(&mut self.stats, changed.stats);
        mark(&mut self.pools, changed.pools);
        mark(&mut self.cooldowns, changed.cooldowns);
        mark(&mut self.spawner, changed.spawner);
        mark(&mut self.random, changed.random);
    }
}
