//! Handing waiting state to the entities that have its keys.
//!
//! An entity is held from the moment that state is found for it, and its stats show the saved
//! values. The state itself goes on in the next `BuffSystems::Restore`: by then the game has
//! finished building the entity, and has spawned the others that the state names.

use super::restore::Restorer;
use std::sync::Arc;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    KeyIndex, SaveError, SaveKey, Superseded, Unclaimed, capture::is_new, company::Patience,
    record::ActorRecord, respawn::FromSave, value::Holder,
};
use crate::{
    actor::ActorKind,
    definition::all_definitions_arrived,
    ecs::{
        QueryAll, SpawnCount, SpawnOrder, log_error_once, preview_stats,
        reaction::{Held, defer, work},
        rebuild_actor, sort_by_spawn_order,
    },
    offline::{Stamp, WallTime},
    stat::Stats,
};

/// The records that have been claimed in this frame, until their actors have been aged. A capture
/// from an observer takes these, since the actors are only half restored.
#[derive(Resource, Default)]
pub(crate) struct Restoring(pub(super) EntityHashMap<Arc<ActorRecord>>);

/// On a held entity: what it starts over from as a new one, unless state is waiting for its key.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct StartOver(pub(super) Arc<ActorRecord>);

/// Holds the entity with this key, if it is the only one and state is waiting for it.
pub(super) fn offer_state(world: &mut World, key: &SaveKey) {
    if let Some(actor) = world.resource::<KeyIndex>().get_unshared(key)
        && world.resource::<Unclaimed>().has(key)
    {
        if !world.get(actor).is_some_and(Held::awaits_state) {
            world.entity_mut(actor).insert(Held::State);
        }
        preview_state(world.entity_mut(actor));
    }
}

/// Makes the stats of a held entity read as they will with the state that it is about to get.
pub(super) fn preview_state(mut actor: EntityWorldMut) {
    let start_over = || actor.get().map(|StartOver(record)| record);
    let waiting = waiting_record(actor.world(), actor.id()).filter(|record| !record.is_new);
    let Some(record) = waiting.or_else(start_over).cloned() else {
        return end_preview(actor);
    };
    let effects = record
        .effects
        .iter()
        .map(|saved| saved.to_instance(|_| None));
    preview_stats(
        &mut actor,
        Some(record.bases.clone().unwrap_or_default()),
        effects.collect(),
    );
}

fn end_preview(mut actor: EntityWorldMut) {
    if let Some(mut stats) = actor.get_mut::<Stats>().filter(|stats| stats.restored) {
        stats.restored = false;
        let id = actor.id();
        rebuild_actor(actor.into_world_mut(), id, Vec::new());
    }
}

/// A game may give an entity its stats and its kind after its key.
pub(crate) fn preview_on_changes(app: &mut App) {
    fn preview(actor: Entity, mut commands: Commands) {
        defer(&mut commands, move |world| {
            if world.get(actor).is_some_and(Held::awaits_state) {
                preview_state(world.entity_mut(actor));
            }
        });
    }
    app.add_observer(|new: On<Insert, Stats>, commands: Commands| preview(new.entity, commands))
        .add_observer(|new: On<Insert, ActorKind>, commands: Commands| {
            preview(new.entity, commands)
        })
        .add_observer(|old: On<Remove, ActorKind>, commands: Commands| {
            preview(old.entity, commands)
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

pub(crate) fn claim_state(
    world: &mut World,
    mut held: QueryAll<(Entity, &mut Held)>,
    mut patience: Local<Patience>,
) {
    if !all_definitions_arrived(world) {
        return;
    }
    let mut arrivals = Vec::new();
    for (actor, mut held) in held.iter_mut(world) {
        match *held {
            Held::Transition => *held = Held::State,
            Held::State => arrivals.push(actor),
            Held::Ageing | Held::Busy => {}
        }
    }
    if arrivals.is_empty() {
        return;
    }
    let waiting = patience.waiting(world, &arrivals);
    arrivals.retain(|actor| !waiting.contains(actor));
    sort_by_spawn_order(world, &mut arrivals, |&actor| actor);
    work(world, |world| {
        arrivals
            .into_iter()
            .for_each(|actor| Restorer { world, actor }.claim())
    });
}

impl Restorer<'_> {
    fn claim(&mut self) {
        let actor = self.actor;
        let Ok(mut entity) = self.world.get_entity_mut(actor) else {
            return;
        };
        // Not earlier, or reading it through a link would end its preview.
        entity
            .get_mut::<Held>()
            .into_iter()
            .for_each(|mut held| *held = Held::Ageing);
        // Taking a component that is not there is slow.
        let start_over = entity
            .contains::<StartOver>()
            .then(|| entity.take())
            .flatten();
        if is_new(entity.as_readonly()) && start_over.is_none() && !entity.contains::<FromSave>() {
            Holder::Actor(actor).note_first_values(self.world);
        }
        let record = waiting_record(self.world, actor).cloned();
        if let Some(key) = unshared_key(self.world, actor).cloned() {
            self.world.resource_mut::<Unclaimed>().remove(&key);
        }
        if let Some(record) = record.as_ref().filter(|record| !record.is_new) {
            self.world
                .resource_mut::<Restoring>()
                .0
                .insert(actor, record.clone());
            self.world.resource_mut::<Superseded>().release(actor);
            self.restore(
                record,
                record
                    .stamp
                    .map(WallTime::from_unix)
                    .map_or(Stamp::Unknown, Stamp::At),
            );
        } else if let Some(StartOver(record)) = start_over {
            self.restore(&record, Stamp::New);
        } else {
            let mut entity = self.world.entity_mut(actor);
            if entity
                .get()
                .is_some_and(|&order| entity.resource::<SpawnCount>().is_among_saved(order))
                && is_new(entity.as_readonly())
            {
                entity.insert(SpawnOrder::default());
            }
            end_preview(entity);
        }
        if let Some(record) = record {
            let given = self
                .world
                .get_mut::<FromSave>(actor)
                .and_then(|mut own| own.record.take());
            let has_them = given.is_some_and(|given| given.components == record.components);
            if !has_them && (!record.is_new || !record.components.is_empty()) {
                Holder::Actor(actor).restore(self.world, &record.components);
            }
            self.restore_commands(&record.commands);
        }
        if let Some(key) = self.world.get::<SaveKey>(actor)
            && self.world.resource::<KeyIndex>().is_shared(key)
        {
            log_error_once(self.world, SaveError::DuplicateKey(key.clone()));
        }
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
