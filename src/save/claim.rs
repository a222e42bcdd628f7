//! Handing waiting state to the entities that have its keys.
//!
//! An entity is held from the moment that state is found for it, and its stats show the saved
//! values. The state itself goes on in the next `BuffSystems::Restore`: by then the game has
//! finished building the entity, and has spawned the others that the state names.

use std::sync::Arc;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    KeyIndex, SaveError, SaveKey, Superseded, Unclaimed, command::restore_commands,
    record::ActorRecord, restore::restore_actor,
};
use crate::{
    actor::{Held, QueryAll, log_error_once, sort_by_spawn_order, work},
    definition::all_definitions_arrived,
    effect::{preview_loaded, preview_stats},
    offline::{Stamp, WallTime},
    stat::{Stats, StatsInserted},
    timeline::rebuild_actor,
};

/// The records that have been claimed in this frame, until their actors have been aged. A capture
/// from an observer takes these, since the actors are only half restored.
#[derive(Resource, Default)]
pub(crate) struct Restoring(pub(super) EntityHashMap<Arc<ActorRecord>>);

/// On a held entity: what it starts over from as a new one, unless state is waiting for its key.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct StartOver(pub(super) Arc<ActorRecord>);

/// On an entity that has outlived a slot: it is held for one more frame. A state transition that
/// was asked for with the change of slot comes after `PreUpdate`, and may be about to despawn it.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct SkipsOneClaim;

/// Holds the entity with this key, if it is the only one and state is waiting for it.
pub(super) fn offer_state(world: &mut World, key: &SaveKey) {
    if let Some(actor) = world.resource::<KeyIndex>().get_unshared(key)
        && world.resource::<Unclaimed>().has(key)
    {
        if world.get(actor) != Some(&Held::ForState) {
            world.entity_mut(actor).insert(Held::ForState);
        }
        preview_state(world, actor);
    }
}

/// Makes the stats of a held entity read as they will with the state that it is about to get.
pub(super) fn preview_state(world: &mut World, actor: Entity) {
    let start_over = || world.get(actor).map(|StartOver(record)| record);
    let waiting = waiting_record(world, actor).filter(|record| !record.is_new);
    match waiting.or_else(start_over).cloned() {
        Some(record) => preview_record(world, actor, &record),
        None => end_preview(world, actor),
    }
}

fn preview_record(world: &mut World, actor: Entity, record: &ActorRecord) {
    let bases = record.bases.clone().unwrap_or_default();
    let effects = record.effects.iter().map(|saved| saved.to_effect(None));
    preview_stats(world, actor, Some(bases), effects.collect());
}

fn end_preview(world: &mut World, actor: Entity) {
    if let Some(mut stats) = world.get_mut::<Stats>(actor).filter(|stats| stats.restored) {
        stats.restored = false;
        rebuild_actor(world, actor);
    }
}

pub(crate) fn preview_inserted_stats(inserted: On<StatsInserted>, mut commands: Commands) {
    let actor = inserted.entity;
    commands.queue(move |world: &mut World| {
        if world.get(actor) == Some(&Held::ForState) {
            preview_state(world, actor);
        }
        preview_loaded(world, actor);
    });
}

/// Nobody gets the state of a key while several entities have it.
fn waiting_record(world: &World, actor: Entity) -> Option<&Arc<ActorRecord>> {
    (world.resource::<Unclaimed>()).meant_for(unshared_key(world, actor)?, world.entity(actor))
}

fn unshared_key(world: &World, actor: Entity) -> Option<&SaveKey> {
    world
        .get(actor)
        .filter(|key| !world.resource::<KeyIndex>().is_shared(key))
}

fn take_waiting_record(world: &mut World, actor: Entity) -> Option<Arc<ActorRecord>> {
    let key = unshared_key(world, actor)?.clone();
    let record = waiting_record(world, actor).cloned();
    world.resource_mut::<Unclaimed>().remove(&key);
    record
}

pub(crate) fn claim_state(
    world: &mut World,
    mut held: QueryAll<(Entity, &mut Held, Has<SkipsOneClaim>)>,
) {
    if !all_definitions_arrived(world) {
        return;
    }
    let (mut arrivals, mut skipped) = (Vec::new(), Vec::new());
    for (actor, mut held, skips) in held.iter_mut(world) {
        if skips {
            skipped.push(actor);
        } else if held.set_if_neq(Held::ForAgeing) {
            arrivals.push(actor);
        }
    }
    sort_by_spawn_order(world, &mut arrivals, |&actor| actor);
    work(world, |world| {
        for actor in skipped {
            world.entity_mut(actor).remove::<SkipsOneClaim>();
        }
        for actor in arrivals {
            claim(world, actor);
        }
    });
}

fn claim(world: &mut World, actor: Entity) {
    let Ok(mut entity) = world.get_entity_mut(actor) else {
        return;
    };
    // Taking a component that is not there is slow.
    let start_over = match entity.contains::<StartOver>() {
        true => entity.take::<StartOver>(),
        false => None,
    };
    let record = take_waiting_record(world, actor);
    if let Some(record) = record.as_ref().filter(|record| !record.is_new) {
        (world.resource_mut::<Restoring>().0).insert(actor, record.clone());
        world.resource_mut::<Superseded>().release(actor);
        let stamp = (record.stamp.map(WallTime::from_unix)).map_or(Stamp::Unknown, Stamp::At);
        restore_actor(world, actor, record, stamp);
    } else if let Some(StartOver(record)) = start_over {
        restore_actor(world, actor, &record, Stamp::New);
    } else {
        end_preview(world, actor);
    }
    if let Some(record) = record {
        restore_commands(world, actor, &record.commands);
    }
    if let Some(key) = world.get::<SaveKey>(actor)
        && world.resource::<KeyIndex>().is_shared(key)
    {
        log_error_once(world, SaveError::DuplicateKey(key.clone()));
    }
}

pub(crate) fn finish_restoring(
    mut restoring: ResMut<Restoring>,
    mut superseded: ResMut<Superseded>,
) {
    superseded.pass_frame();
    if !restoring.0.is_empty() {
        *restoring = Restoring::default();
    }
}
