//! What becomes of a keyed entity's state when the entity is despawned.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{
    ecs::{
        entity::EntityHashMap, lifecycle::HookContext, schedule::ScheduleLabel,
        world::DeferredWorld,
    },
    prelude::*,
};
use bevy_state::state::StateTransition;
use serde::{Deserialize, Serialize};

use super::{
    KeyIndex, SaveKey, Unclaimed,
    capture::{Capture, has_state},
    record::ActorRecord,
};
use crate::{
    actor::{LeavingSources, Replica, affected_actors, log_error_once, log_warning_once},
    offline::{WallClock, WallTime},
    timer::Countdown,
};

/// Keeps the state of an entity with a [`SaveKey`] when it is despawned: for a menu, a level change
/// or a chunk that is streamed out.
///
/// The state waits in [`Unclaimed`] and goes into saves. The next entity with that key gets it, aged
/// by the time in between. To despawn the entity for good, remove this component first.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn spawn_hero(mut commands: Commands) {
///     commands.spawn((SaveKey::new("hero"), KeepOnDespawn, Stats::default()));
/// }
///
/// fn kill(mut commands: Commands, hero: Entity) {
///     commands.entity(hero).remove::<KeepOnDespawn>().despawn();
/// }
/// ```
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

/// The entity is still whole here: its effects and actions are despawned by later commands.
pub(super) fn keep_or_warn(mut world: DeferredWorld, context: HookContext) {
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
    if entity.contains::<KeepOnDespawn>() {
        let key = key.clone();
        return keep(&mut world, key, context.entity);
    }
    let loses_state = has_state(entity) && !world.resource::<Unclaimed>().0.contains_key(key);
    if loses_state && is_in_state_transition(&world) {
        let warning = format_args!(
            "\"{key}\" was despawned by a state transition, and its state is lost: give it \
             `KeepOnDespawn`, or remove its `SaveKey` first if that is meant"
        );
        log_warning_once(&world, warning);
    }
}

fn keep(world: &mut DeferredWorld, key: SaveKey, actor: Entity) {
    let Ok(mut capture) = Capture::new(world) else {
        return;
    };
    let record = capture.actor(&key, actor).or_else(|| {
        has_state(world.entity(actor)).then(|| {
            let stamp = world.resource::<WallClock>().now().map(WallTime::to_unix);
            let record = capture.components(&key, actor);
            Arc::new(ActorRecord { stamp, ..record })
        })
    });
    capture.log_faults();
    let entry = record.map(|record| (key.clone(), record));
    world.resource_mut::<Unclaimed>().0.extend(entry);
    world.resource_mut::<LeavingSources>().0.insert(actor);
    let affected = affected_actors(world, actor);
    let mut departures = world.resource_mut::<Departures>();
    departures.keys.insert(actor, key.clone());
    let pairs = affected.into_iter().map(|target| (actor, target));
    departures.sources.entry(key).or_default().extend(pairs);
}

/// Bevy takes a schedule out of `Schedules` while it runs.
fn is_in_state_transition(world: &World) -> bool {
    let running = world.get_resource().map(Schedules::get_temporarily_removed);
    running.is_some_and(|running| running.contains(&StateTransition.intern()))
}

fn require_key(world: DeferredWorld, context: HookContext) {
    if world.get::<SaveKey>(context.entity).is_none() {
        let fix = "`KeepOnDespawn` kept nothing: give the entity a `SaveKey`";
        log_error_once(&world, fix);
    }
}
