use std::{fmt, sync::Arc};

use bevy::prelude::*;

use crate::{
    actor::{EventTime, Phase, ReactionQueue, announce, log_error_once},
    time::Span,
    timer::SpawnDue,
};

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

pub(crate) fn announce_spawns(world: &mut World, due: SpawnDue) {
    let at = EventTime::new(Span::ZERO, Phase::Timers);
    if world.get::<Spawns>(due.entity).is_some() {
        if due.count > MOST_AT_ONCE {
            let fix = "`Spawns` stopped at 65,536 in one step: give the spawner `with_burst`";
            log_error_once(world, fix);
        }
        let mut queue = world.resource_mut::<ReactionQueue>();
        for _ in 0..due.count.min(MOST_AT_ONCE) {
            queue.visit(due.entity, at, spawn_one);
        }
    }
    announce(world, at, due);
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
