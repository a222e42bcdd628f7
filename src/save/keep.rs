//! What becomes of a keyed entity's state when the entity is despawned.

use std::{collections::BTreeMap, mem, sync::Arc};

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        lifecycle::HookContext,
        schedule::ScheduleLabel,
        world::DeferredWorld,
    },
    prelude::*,
};
use bevy_state::state::StateTransition;
use serde::{Deserialize, Serialize};

use super::{
    KeyIndex, SaveKey, Unclaimed,
    awaited::stop_awaiting,
    capture::{Capture, has_state, is_new},
    claim::preview_state,
    record::ActorRecord,
    unclaimed::Origin,
};
use crate::{
    ecs::{LeavingSources, Replica, affected_actors, log_error_once},
    offline::{WallClock, WallTime},
    stat::Stats,
    timer::Countdown,
};

/// Keeps the state of an entity with a [`SaveKey`] when it is despawned in play, as with a chunk that
/// is streamed out. A despawn in a state transition keeps the state without this.
///
/// The state waits in [`Unclaimed`] and goes into saves. The next entity with that key gets it, aged
/// by the time in between. To be rid of it, call [`forget_key`](crate::save::SaveSlotsExt::forget_key).
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn spawn_wolf(mut commands: Commands) {
///     commands.spawn((SaveKey::new("wolf"), KeepOnDespawn, Stats::default()));
/// }
///
/// fn kill(mut commands: Commands, wolf: Entity) {
///     commands.forget_key("wolf").entity(wolf).despawn();
/// }
/// ```
///
/// However its state is kept:
///
/// - The time until the entity returns is an absence, even if it is very short. So everything with
///   `offline: Drop` ends.
/// - The entity's effects end with the reason `ActorDespawned`. Kept effects come back without an
///   `EffectApplied`.
/// - Effects and delayed actions that refer to a kept entity find it again when it returns. But a delayed action
///   does not fire if its time ends before that.
/// - If the kept entity is the source of an effect with `ends_with_source`, that effect ends in the next frame.
///   It does not end if the source is back by then, or if the effect's own actor was despawned too.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[component(on_despawn = require_key)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct KeepOnDespawn;

/// The entities that have been despawned with their state kept since the last
/// `BuffSystems::Restore`. Effects and delayed actions may still name them.
#[derive(Resource, Default)]
pub(crate) struct Departures {
    keys: EntityHashMap<SaveKey>,
    /// By key: each entity that left, paired with each actor that may have an effect from it.
    pub(super) sources: BTreeMap<SaveKey, Vec<(Entity, Entity)>>,
}

impl Departures {
    pub(super) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(super) fn key(&self, entity: Entity) -> Option<&SaveKey> {
        self.keys.get(&entity)
    }
}

/// The keyed entities that were there when a whole world was restored. Their state is not kept if the
/// game now rebuilds its scene, which it can do until the next frame's state transitions are over.
#[derive(Resource, Default)]
pub(crate) struct Superseded {
    entities: EntityHashSet,
    has_seen_frame: bool,
}

pub(super) fn supersede_live_state(world: &mut World) {
    let keyed = world.resource::<KeyIndex>().entities();
    let entities = keyed
        .filter(|&actor| has_state(world.entity(actor)))
        .collect();
    *world.resource_mut() = Superseded {
        entities,
        has_seen_frame: false,
    };
}

impl Superseded {
    /// The entity has the state of the snapshot now.
    pub(super) fn release(&mut self, actor: Entity) {
        self.entities.remove(&actor);
    }

    pub(super) fn pass_frame(&mut self) {
        if mem::replace(&mut self.has_seen_frame, true) {
            self.entities.clear();
        }
    }
}

/// The entity is still whole here: its effects and actions are despawned by later commands.
pub(super) fn keep_or_drop(mut world: DeferredWorld, context: HookContext) {
    let entity = world.entity(context.entity);
    let (Some(key), Some(index)) = (entity.get::<SaveKey>(), world.get_resource::<KeyIndex>())
    else {
        return;
    };
    // A clone that is despawned must not replace the state of the original.
    if index.get(key) != Some(context.entity) || entity.contains::<Replica>() {
        return;
    }
    if entity.get().is_some_and(Countdown::despawns_now) {
        return;
    }
    let is_superseded = world
        .resource::<Superseded>()
        .entities
        .contains(&context.entity)
        && !world.resource::<Unclaimed>().has(key);
    if (entity.contains::<KeepOnDespawn>() || is_scene_ending(&world)) && !is_superseded {
        let key = key.clone();
        keep(&mut world, key, context.entity);
    }
}

fn keep(world: &mut DeferredWorld, key: SaveKey, actor: Entity) {
    let Ok(mut capture) = Capture::new(world) else {
        return;
    };
    let entity = world.entity(actor);
    let has_waiting_state = world
        .resource::<Unclaimed>()
        .meant_for(&key, entity)
        .is_some();
    let mut record = if is_new(entity) && has_state(entity) && !has_waiting_state {
        // It has got its key in play, and has no stamp yet.
        let stamp = world.resource::<WallClock>().now().map(WallTime::to_unix);
        let record = ActorRecord {
            stamp,
            ..capture.components(&key, actor)
        };
        capture.with_commands(Some(Arc::new(record)), &key, actor)
    } else {
        capture.actor(&key, actor)
    };
    capture.log_faults();
    if let Some(record) = record.as_mut().filter(|_| !has_waiting_state) {
        // Its gear may have been despawned just before it.
        let most = entity.get().map_or(0, |it: &Stats| it.gear_count().most);
        let gear = &mut Arc::make_mut(record).gear;
        *gear = gear.map(|worn| worn.max(most));
    }
    if let Some(record) = record {
        world
            .resource_mut::<Unclaimed>()
            .insert(record, Origin::Despawn);
    }
    world.resource_mut::<LeavingSources>().0.insert(actor);
    let affected = affected_actors(world, actor);
    let mut departures = world.resource_mut::<Departures>();
    departures.keys.insert(actor, key.clone());
    let pairs = affected.into_iter().map(|target| (actor, target));
    departures.sources.entry(key).or_default().extend(pairs);
}

/// Whether the game is changing its state, or quitting. A despawn then is no death.
fn is_scene_ending(world: &World) -> bool {
    // Bevy takes a schedule out of `Schedules` while it runs.
    let running = world.get_resource().map(Schedules::get_temporarily_removed);
    running.is_some_and(|running| running.contains(&StateTransition.intern()))
        || (world.get_resource::<Messages<AppExit>>()).is_some_and(|exits| !exits.is_empty())
}

/// Drops what is kept for a key, and takes the key off the entities that have it.
pub(super) fn forget_key(world: &mut World, key: &SaveKey) {
    world.resource_mut::<Unclaimed>().forget(key);
    let mut departures = world.resource_mut::<Departures>();
    departures.keys.retain(|_, departed| departed != key);
    stop_awaiting(world, key);
    while let Some(actor) = world.resource::<KeyIndex>().get(key) {
        world.entity_mut(actor).remove::<(SaveKey, KeepOnDespawn)>();
        preview_state(world.entity_mut(actor));
    }
}

fn require_key(world: DeferredWorld, context: HookContext) {
    if world.get::<SaveKey>(context.entity).is_none() {
        let fix = "`KeepOnDespawn` kept nothing: give the entity a `SaveKey`";
        log_error_once(&world, fix);
    }
}
