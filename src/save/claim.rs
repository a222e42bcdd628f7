//! Putting restored state on the entities that have its keys.

use std::collections::BTreeMap;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    SaveError, SaveKey,
    action::{AwaitedEntities, aim_action, restore_actions},
    key::{Keys, keyed},
    record::{ActorRecord, SourceRecord},
};
use crate::{
    actor::{Held, work},
    cooldown::Cooldowns,
    definition::Definitions,
    effect::{Bearer, EffectOf, EffectRecord, LOST, spawn_instance},
    offline::{OfflineDecay, Stamp},
    stat::Stats,
    time::TimeScale,
};

/// Restored state whose key no entity has taken up. It goes into every later [`Snapshot`], with the
/// stamp that it came with, until it is claimed or forgotten.
///
/// [`Snapshot`]: crate::Snapshot
#[derive(Resource, Debug, Default)]
pub struct Unclaimed(pub(super) BTreeMap<SaveKey, ActorRecord>);

impl Unclaimed {
    /// The keys that are waiting.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &SaveKey> {
        self.0.keys()
    }

    /// Drops the state of a key, and returns whether there was any.
    pub fn forget(&mut self, key: &SaveKey) -> bool {
        self.0.remove(key).is_some()
    }

    /// Drops it all, as for a new game.
    pub fn forget_all(&mut self) {
        self.0.clear();
    }

    pub(super) fn of(world: &World) -> Result<&Self, SaveError> {
        world.get_resource().ok_or(SaveError::NoPlugin)
    }
}

/// On an effect: the key of a source that has not been spawned yet.
#[derive(Component)]
pub(crate) struct AwaitedSource(pub(super) SaveKey);

type Awaiting = Or<(With<AwaitedSource>, With<AwaitedEntities>)>;

pub(crate) fn claim_state(
    world: &mut World,
    held: &mut QueryState<(Entity, &mut Held, Option<&SaveKey>), Allow<Disabled>>,
    awaiting: &mut QueryState<Entity, (Awaiting, Allow<Disabled>)>,
) {
    if !world.resource::<Definitions>().is_loaded() {
        return;
    }
    let mut arrivals = Vec::new();
    for (actor, mut held, key) in held.iter_mut(world) {
        if held.set_if_neq(Held::ForAgeing) {
            arrivals.extend(key.map(|key| (actor, key.clone())));
        }
    }
    if arrivals.is_empty() {
        return;
    }
    let awaiting = Vec::from_iter(awaiting.iter(world));
    let mut unclaimed = world.resource_mut::<Unclaimed>();
    let claim = |(actor, key): &(Entity, SaveKey)| Some((*actor, unclaimed.0.remove(key)?));
    let claims = Vec::from_iter(arrivals.iter().filter_map(claim));
    if claims.is_empty() && awaiting.is_empty() {
        return;
    }
    let keys = (keyed(world).map(|(key, entity)| (key.clone(), entity))).collect();
    work(world, |world| {
        for (actor, record) in claims {
            restore_actor(world, actor, record, &keys);
        }
        for entity in awaiting {
            find_source(world, entity, &keys);
            aim_action(world, entity, &keys);
        }
    });
}

fn restore_actor(world: &mut World, actor: Entity, record: ActorRecord, keys: &Keys) {
    Bearer::now(world, actor, Bearer::replace_all);
    for effect in &record.effects {
        restore_effect(world, actor, effect, keys);
    }
    restore_actions(world, actor, record.actions, keys);

    let Ok(mut entity) = world.get_entity_mut(actor) else {
        return;
    };
    let mut decay = entity.entry::<OfflineDecay>().or_default();
    decay.get_mut().stamp = record.stamp.map_or(Stamp::Unknown, Stamp::At);
    if let Some(mut scale) = entity.get_mut::<TimeScale>() {
        scale.carry = record.time_carry;
    }
    // These two stay even where the save has none: a patch may have given them to the actor.
    if record.bases.is_some() || entity.contains::<Stats>() {
        let mut stats = entity.entry::<Stats>().or_default();
        (stats.get_mut()).replace_bases(record.bases.unwrap_or_default());
    }
    if record.cooldowns.is_some() || entity.contains::<Cooldowns>() {
        entity.insert(Cooldowns::from(record.cooldowns.unwrap_or_default()));
    }
    replace(&mut entity, record.countdown);
    replace(&mut entity, record.spawner);
}

fn replace<C: Component>(entity: &mut EntityWorldMut, saved: Option<C>) {
    match saved {
        Some(component) => entity.insert(component),
        None => entity.remove::<C>(),
    };
}

fn restore_effect(
    world: &mut World,
    actor: Entity,
    saved: &EffectRecord<SourceRecord>,
    keys: &Keys,
) {
    let lost = Some(LOST);
    let (source, awaited) = match &saved.source {
        SourceRecord::Nobody => (None, None),
        SourceRecord::Unkeyed => (lost, None),
        SourceRecord::Key(key) => match keys.get(key) {
            Some(&source) => (Some(source), None),
            None => (lost, Some(AwaitedSource(key.clone()))),
        },
    };
    let instance = spawn_instance(world, actor, saved.to_effect(source));
    if let Some((awaited, mut instance)) = awaited.zip(world.get_entity_mut(instance).ok()) {
        instance.insert(awaited);
    }
}

fn find_source(world: &mut World, instance: Entity, keys: &Keys) {
    if let Some(AwaitedSource(key)) = world.get(instance)
        && let Some(&source) = keys.get(key)
        && let Some(actor) = world.get(instance).map(EffectOf::actor)
    {
        world.entity_mut(instance).remove::<AwaitedSource>();
        Bearer::now(world, actor, |bearer| {
            bearer.regain_source(instance, source);
        });
    }
}
