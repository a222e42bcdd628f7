//! How an entity starts in a match, and how it leaves.

use bevy::prelude::*;
use bevy_ggrs::{RollbackDespawned, RollbackId, RollbackOrdered};

use crate::{
    ecs::{
        AffectedActors, Gone, KindEffects, Simulated, SpawnOrder, effect::remove_markers,
        reaction::defer, timer::DelayedActions,
    },
    engine::{cooldown::Holds, rule::scramble},
    prelude::*,
    rule::RandomStream,
};

pub(super) fn register(app: &mut App) {
    app.add_observer(|new: On<Add, RollbackId>, mut commands: Commands| {
        let entity = new.entity;
        defer(&mut commands, move |world| _ = give_stream(world, entity));
    })
    .add_observer(count_as_despawned)
    .add_observer(
        |back: On<Remove, RollbackDespawned>, mut commands: Commands| {
            _ = commands.entity(back.entity).try_remove::<Gone>()
        },
    );
}

/// It depends only on what all peers agree on: the seed, if there is one, and the entity's place in the match. One
/// that is no actor gets it too, since its first effect may roll.
fn give_stream(world: &mut World, entity: Entity) -> Option<()> {
    let place = world
        .resource::<RollbackOrdered>()
        .order(*world.get(entity)?);
    let seed = world.get_resource().map_or(0, RandomSeed::get);
    world
        .entity_mut(entity)
        .insert_if_new(RandomStream::new(scramble(seed).wrapping_add(place)));
    Some(())
}

/// `despawn_rollback` only disables an entity, and the real despawn comes in another frame on each peer.
fn count_as_despawned(gone: On<Add, RollbackDespawned>, mut commands: Commands) {
    let entity = gone.entity;
    defer(&mut commands, move |world| {
        if let Ok(mut own) = world.get_entity_mut(entity) {
            own.insert(Gone);
            clear_actor(world, entity);
        }
    });
}

/// Takes all state off an entity, as its despawn would.
pub(super) fn clear_actor(world: &mut World, id: Entity) {
    let Ok(mut entity) = world.get_entity_mut(id) else {
        return;
    };
    let listed = entity.get::<Effects>().map(|list| list.to_vec());
    entity.despawn_related::<DelayedActions>();
    entity.remove::<(
        (Effects, Simulated, Stats, Pools, Cooldowns, Holds, Links),
        (ActorKind, KindEffects, Countdown, PeriodicSpawner),
        (SpawnOrder, AffectedActors, RandomStream),
    )>();
    if listed.is_some() {
        remove_markers(&mut entity);
    }
    // The reaper has had them, unless this is part of a load.
    listed
        .into_iter()
        .flatten()
        .for_each(|instance| _ = world.try_despawn(instance));
    give_stream(world, id);
}
