//! Taking one slot's state out of the world before another is opened.

use std::sync::Arc;

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use crate::{
    ecs::{
        QueryAll, Replica,
        reaction::{Held, ReactionQueue},
        restart_kind, sort_by_spawn_order,
    },
    offline::{AwayReport, OfflineDecay, Stamp},
    save::{
        KeyIndex, Restoring, SaveKey, TimePlayed, Unclaimed,
        capture::{Capture, has_state, is_new},
        claim::{StartOver, preview_state},
        record::ActorRecord,
        respawn::FromSave,
        value::Holder,
    },
};

/// The bases, timers and actions that an entity had when it got its key, if it had any.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct SpawnedWith(Arc<ActorRecord>);

type Arriving = (With<Held>, Without<StartOver>);

/// Runs before any saved state is put on new entities.
pub(super) fn note_spawned_state(
    world: &mut World,
    mut arriving: QueryAll<(Entity, &SaveKey), Arriving>,
) {
    let Ok(mut capture) = Capture::new(world) else {
        return;
    };
    let mut noted = Vec::new();
    for (actor, key) in arriving.iter(world) {
        if is_new(world.entity(actor)) {
            let record = ActorRecord {
                cooldowns: None,
                kind: None,
                cap: None,
                on_wall_clock: false,
                own_pools: Vec::new(),
                components: Vec::new(),
                ..capture.spawned_with(key, actor)
            };
            if !record.is_blank() {
                noted.push((actor, SpawnedWith(Arc::new(record))));
            }
        }
    }
    world.insert_batch(noted);
}

/// Drops all waiting state, and makes each keyed entity start over as it was when it got its key. Those that
/// were spawned for their saved state are despawned.
pub(super) fn reset_keyed_state(world: &mut World) {
    for actor in Vec::from_iter(world.resource::<KeyIndex>().entities()) {
        if world.get::<FromSave>(actor).is_some() {
            world.despawn(actor);
        }
    }
    world.resource_mut::<Unclaimed>().take_all();
    world.insert_resource(TimePlayed::default());
    Holder::Game.restore(world, &[]);
    world.resource_mut::<Restoring>().0.clear();
    let mut outlived = EntityHashSet::new();
    for actor in Vec::from_iter(world.resource::<KeyIndex>().entities()) {
        if let Ok(mut entity) = world.get_entity_mut(actor)
            && let Some(key) = entity.get::<SaveKey>()
            && (has_state(entity.as_readonly()) || entity.contains::<StartOver>())
            && !entity.contains::<Replica>()
        {
            let record = match entity.get() {
                Some(SpawnedWith(record)) => record.clone(),
                None => Arc::new(ActorRecord::blank(key.clone())),
            };
            // From now on a capture leaves it out, so a despawn cannot keep the old state.
            entity.entry::<OfflineDecay>().or_default().get_mut().stamp = Stamp::New;
            entity.insert((Held::Transition, StartOver(record)));
            entity.remove::<AwayReport>();
            outlived.insert(actor);
        }
        world
            .get_entity_mut(actor)
            .into_iter()
            .for_each(preview_state);
    }
    world
        .resource_mut::<ReactionQueue>()
        .cancel_waiting(&outlived);
    let mut outlived = Vec::from_iter(outlived);
    sort_by_spawn_order(world, &mut outlived, |&actor| actor);
    for actor in outlived {
        Holder::Actor(actor).restore(world, &[]);
        world
            .get_entity_mut(actor)
            .into_iter()
            .for_each(restart_kind);
    }
}
