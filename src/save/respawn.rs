//! Spawning the keys that have state and no entity.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    KeyIndex, Unclaimed, claim::StartOver, record::ActorRecord, restore::Restorer, value::Holder,
};
use crate::{
    actor::{ActorKind, OnWallClock},
    offline::OfflineDecay,
    pool::Pools,
};

/// On an entity that was spawned for its saved state, and so goes with its slot.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct FromSave {
    /// What it has been given already, until it is claimed.
    pub(super) record: Option<Arc<ActorRecord>>,
}

/// The game's observers run at each insertion, and may despawn any of them.
pub(super) fn spawn_saved(world: &mut World, bundle: impl Bundle + Clone) {
    let absent = world
        .resource::<Unclaimed>()
        .records()
        .filter(|record| world.resource::<KeyIndex>().get(&record.key).is_none());
    let mut records = Vec::from_iter(absent.cloned());
    records.sort_by_key(|record| record.age.unwrap_or(u64::MAX));
    // All get their keys first, so that links and components find them.
    let actors = Vec::from_iter(records.iter().map(|record| {
        let mut actor = world.spawn_empty();
        // Before the bundle and the game's observers, which may choose otherwise.
        if let Some(mode) = record.cap {
            actor.insert(OfflineDecay::new(mode));
        }
        if record.on_wall_clock {
            actor.insert(OnWallClock);
        }
        actor
            .insert((
                record.key.clone(),
                FromSave {
                    record: Some(record.clone()),
                },
                bundle.clone(),
            ))
            .id()
    }));
    Holder::Game.follow_keys(world);
    for (actor, record) in actors.into_iter().zip(records) {
        let mut restorer = Restorer { world, actor };
        if !record.own_pools.is_empty() {
            restorer.edit(|entity| _ = entity.insert(Pools::new(record.own_pools.iter().copied())));
        }
        if let Some(kind) = record.kind {
            restorer.edit(|entity| {
                _ = entity.insert(if record.is_new {
                    ActorKind::new(kind)
                } else {
                    ActorKind::restored(kind)
                })
            });
        }
        restorer.restore_links(&record);
        if record.is_new {
            restorer.edit(|entity| _ = entity.insert(StartOver(record.clone())));
        }
        Holder::Actor(actor).note_first_values(world);
        Holder::Actor(actor).restore(world, &record.components);
    }
}
