//! Passing time for spawners, and what they spawn.

use std::{fmt, sync::Arc};

use bevy::{ecs::world::DeferredWorld, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    ecs::{
        Bridge, Replica, Shares, SpawnOrder, log_error_once, reaction::ReactionQueue, shares::visit,
    },
    engine::{stat::Stats, timer::PeriodicSpawner},
    event::{EventTime, MissingDefinition, Phase, SpawnDue},
    time::{Span, TimeMode},
};

/// Pauses the [`PeriodicSpawner`] on the same entity, in play and while away. It is saved.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct SpawnerPaused;

/// More entities than this in one step would hang the game.
const MOST_AT_ONCE: u64 = 65_536;

/// What a [`PeriodicSpawner`](crate::timer::PeriodicSpawner) on the same entity spawns.
///
/// If the spawner has a [`Transform`], each new entity is moved to its position, with the bundle's
/// own translation as an offset. One step spawns at most 65,536. This is code, so it is not saved:
/// put it on the spawner again after a load.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
/// # #[derive(Component)] struct Slime;
/// # fn nest(mut commands: Commands) -> Result {
/// commands.spawn((
///     PeriodicSpawner::every(Duration::from_secs(5))?.with_burst(3),
///     Spawns::new(|| (Slime, Stats::default())),
///     Transform::from_xyz(40.0, 0.0, 0.0),
/// ));
/// # Ok(()) }
/// ```
#[derive(Component, Clone)]
pub struct Spawns(Arc<dyn Fn(&mut World) -> Entity + Send + Sync>);

impl Spawns {
    /// Calls `bundle` for each spawn.
    pub fn new<B: Bundle>(bundle: impl Fn() -> B + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |world| world.spawn(bundle()).id()))
    }
}

impl fmt::Debug for Spawns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Spawns").finish_non_exhaustive()
    }
}

type Spawning = (
    Entity,
    &'static mut PeriodicSpawner,
    Option<&'static Stats>,
    &'static SpawnOrder,
);

/// One frame of the spawners that are not walked, and whose rates therefore stay as they are.
#[derive(FromWorld)]
pub(in crate::ecs) struct SpawnerPass {
    spawners: QueryState<Spawning, (Without<Replica>, Without<SpawnerPaused>)>,
    due: Vec<(SpawnOrder, SpawnDue)>,
}

impl SpawnerPass {
    pub(in crate::ecs) fn play(&mut self, bridge: &mut Bridge, shares: &Shares) {
        let walked = &mut bridge.runtime.loans.spawners;
        walked.sort_unstable();
        let (definitions, outbox) = (
            &bridge.runtime.definitions,
            &mut bridge.runtime.engine.outbox,
        );
        visit(
            self.spawners.query_mut(&mut *bridge.world),
            shares.few(),
            |(entity, mut spawner, stats, &order)| {
                outbox.missing.extend(
                    spawner
                        .missing_rate(definitions)
                        .map(MissingDefinition::Stat),
                );
                if let Some(tempo) = shares
                    .of(entity)
                    .tempo()
                    .filter(|_| walked.binary_search(&entity).is_err())
                {
                    let spawner = spawner.bypass_change_detection();
                    let due = spawner.pass(tempo.length, TimeMode::Played, stats, definitions);
                    self.due
                        .extend((due > 0).then(|| (order, spawner.take(entity, due))));
                }
            },
        );
        walked.clear();
        self.due.sort_unstable_by_key(|&(order, _)| order);
        let at = EventTime::new(Span::ZERO, Phase::Timers);
        outbox.events.extend(
            self.due
                .drain(..)
                .map(|(order, due)| (at.of(order.0, 0), due.into())),
        );
    }
}

pub(in crate::ecs) fn queue_spawns(mut world: DeferredWorld, at: EventTime, due: &SpawnDue) {
    let spawner = due.entity;
    if world.get::<Spawns>(spawner).is_none() {
        return;
    }
    if due.count > MOST_AT_ONCE {
        log_error_once(
            &world,
            "`Spawns` stopped at 65,536 in one step: give the spawner `with_burst`",
        );
    }
    let mut queue = world.resource_mut::<ReactionQueue>();
    for _ in 0..due.count.min(MOST_AT_ONCE) {
        queue.run(at, move |world| spawn_one(world, spawner));
    }
}

fn spawn_one(world: &mut World, spawner: Entity) {
    let Some(Spawns(spawn)) = world.get(spawner).cloned() else {
        return;
    };
    // A root's `GlobalTransform` is a frame old, or not yet computed at all.
    let position = match world.get::<ChildOf>(spawner) {
        Some(_) => world.get(spawner).map(GlobalTransform::translation),
        None => world.get::<Transform>(spawner).map(|own| own.translation),
    };
    let spawned = spawn(world);
    if let Some(position) = position
        && let Ok(mut spawned) = world.get_entity_mut(spawned)
    {
        let mut transform = spawned.get::<Transform>().copied().unwrap_or_default();
        transform.translation += position;
        spawned.insert(transform);
    }
}
