//! Putting one record on its actor.

use bevy::prelude::*;

use super::{
    KeyIndex,
    action::restore_actions,
    awaited::AwaitedSource,
    record::{ActorRecord, SavedEffect, SourceRecord},
};
use crate::{
    actor::{ActorKind, KindEffects, TimeScale, is_alive},
    cooldown::{Cooldowns, LatestReset, UsedResets},
    definition::Definitions,
    effect::{Effects, LOST_SOURCE, bind_together, spawn_instance},
    format::v3,
    offline::{CountedUntil, OfflineDecay, Stamp},
    pool::restore_pools,
    rule::RandomStream,
    stat::Stats,
    timeline::{edit_effects, rebuild_actor},
    timer::{Countdown, PeriodicSpawner, SpawnerPaused},
};

/// The game's observers run at each insertion, and may despawn the actor at any point.
pub(super) fn restore_actor(world: &mut World, actor: Entity, record: &ActorRecord, stamp: Stamp) {
    edit_effects(world, actor, |context| context.replace_all());
    restore_kind(world, actor, record);
    edit(world, actor, |entity| {
        entity.entry::<OfflineDecay>().or_default().get_mut().stamp = stamp;
        if let Some(mut scale) = entity.get_mut::<TimeScale>() {
            scale.carry = record.time_carry;
        }
        restore_pools(entity, &record.pools, record.gear);
        if record.bases.is_some() && entity.is_spawned() && !entity.contains::<Stats>() {
            entity.insert(Stats::default());
        }
    });
    // Stats and cooldowns stay even where the save has none: a patch may have added them.
    if let Some(mut stats) = world.get_mut::<Stats>(actor) {
        stats.replace_bases(record.bases.clone().unwrap_or_default());
        stats.restored = true;
    }
    if record.cooldowns.is_some() || world.get::<Cooldowns>(actor).is_some() {
        let cooldowns = Cooldowns::from(record.cooldowns.clone().unwrap_or_default());
        replace(world, actor, Some(cooldowns));
    }
    replace(world, actor, record.latest_reset.map(LatestReset::from));
    let used_resets = Some(&record.used_resets).filter(|it| !it.0.is_empty());
    replace(world, actor, used_resets.cloned().map(UsedResets));
    replace(world, actor, record.counted_until.map(CountedUntil::from));
    // A save from before any rule had a `chance` leaves the stream as it is.
    if record.random.is_some() || stamp == Stamp::New {
        replace(world, actor, record.random.map(RandomStream::from));
    }
    replace(world, actor, record.countdown.clone().map(Countdown::from));
    replace(
        world,
        actor,
        record.spawner.clone().map(PeriodicSpawner::from),
    );
    replace(world, actor, record.spawner_paused.then_some(SpawnerPaused));
    restore_effects(world, actor, &record.effects);
    restore_actions(world, actor, &record.actions);
    rebuild_actor(world, actor);
}

/// A game that adds the kind only when the actor is ready would leave its pools out of the absence.
fn restore_kind(world: &mut World, actor: Entity, record: &ActorRecord) {
    let current = world.get::<ActorKind>(actor);
    if current.is_none_or(|it| it.is_restored && Some(it.id()) != record.kind) {
        replace(world, actor, record.kind.map(ActorKind::restored));
    }
    let is_needed =
        world.get::<ActorKind>(actor).is_some() || record.kind_effects != v3::KindEffects::NONE;
    replace(
        world,
        actor,
        is_needed.then(|| KindEffects(record.kind_effects.clone())),
    );
}

fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut EntityWorldMut)) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        change(&mut entity);
    }
}

fn replace<C: Component>(world: &mut World, actor: Entity, saved: Option<C>) {
    edit(world, actor, |entity| match saved {
        Some(component) => _ = entity.insert(component),
        None if entity.contains::<C>() => _ = entity.remove::<C>(),
        None => {}
    });
}

fn restore_effects(world: &mut World, actor: Entity, saved: &[SavedEffect]) {
    if saved.is_empty() {
        return;
    }
    let index = world.resource::<KeyIndex>();
    let mut effects = Vec::from_iter(saved.iter().map(|saved| match &saved.source {
        SourceRecord::Nobody => (saved.to_effect(None), None),
        SourceRecord::Unkeyed => (saved.to_effect(Some(LOST_SOURCE)), None),
        SourceRecord::Key(key) => match index.get(key) {
            Some(source) => (saved.to_effect(Some(source)), None),
            None => (saved.to_effect(Some(LOST_SOURCE)), Some(key.clone())),
        },
    }));
    bind_together(&mut effects, world.resource::<Definitions>());
    edit(world, actor, |actor| {
        actor.entry::<Effects>().or_default();
    });
    for (effect, awaited) in effects {
        if !is_alive(world, actor) {
            return;
        }
        let instance = spawn_instance(world, actor, effect);
        if let Some(key) = awaited {
            replace(world, instance, Some(AwaitedSource(key)));
        }
    }
}
