//! Putting one record on its actor.

use super::record::{ActorRecord, SavedEffect, SourceRecord};
use crate::offline::{CountedUntil, Stamp};
use crate::{
    actor::{ActorKind, KindEffects, TimeScale},
    cooldown::{Cooldowns, LatestReset, UsedResets},
    ecs::{SpawnOrder, effect::instances, rebuild_actor, restore_pools, walk},
    effect::Effects,
    engine::link::Links,
    format::v3,
    offline::OfflineDecay,
    rule::RandomStream,
    stat::Stats,
    timer::{Countdown, PeriodicSpawner, SpawnerPaused},
};
use bevy::prelude::*;

/// The game's observers run at each insertion, and may despawn the actor at any point.
pub(super) struct Restorer<'w> {
    pub(super) world: &'w mut World,
    pub(super) actor: Entity,
}

impl Restorer<'_> {
    pub(super) fn restore(&mut self, record: &ActorRecord, stamp: Stamp) {
        if !instances(self.world, self.actor).is_empty() {
            walk(self.world, self.actor, |walk| walk.replace_all());
        }
        self.restore_kind(record);
        self.restore_links(record);
        self.edit(|entity| {
            entity.entry::<OfflineDecay>().or_default().get_mut().stamp = stamp;
            if let Some((mut order, age)) = entity.get_mut::<SpawnOrder>().zip(record.age) {
                *order = SpawnOrder(age);
            }
            if let Some(mut scale) = entity.get_mut::<TimeScale>() {
                scale.carry = record.time_carry;
            }
            restore_pools(entity, &record.pools, record.gear);
            if record.bases.is_some() && entity.is_spawned() && !entity.contains::<Stats>() {
                entity.insert(Stats::default());
            }
        });
        // Stats and cooldowns stay even where the save has none: a patch may have added them.
        if let Some(mut stats) = self.world.get_mut::<Stats>(self.actor) {
            stats.replace_bases(record.bases.clone().unwrap_or_default());
            stats.restored = true;
        }
        if record.cooldowns.is_some() || self.world.get::<Cooldowns>(self.actor).is_some() {
            self.replace(Some(Cooldowns::from(
                record.cooldowns.clone().unwrap_or_default(),
            )));
        }
        self.replace(record.latest_reset.map(LatestReset::from));
        let used_resets = Some(&record.used_resets).filter(|used| !used.0.is_empty());
        self.replace(used_resets.cloned().map(UsedResets));
        self.replace(record.counted_until.map(CountedUntil::from));
        // A save from before any rule had a `chance` leaves the stream as it is.
        if record.random.is_some() || stamp == Stamp::New {
            self.replace(record.random.map(RandomStream::from));
        }
        self.replace(record.countdown.clone().map(Countdown::from));
        self.replace(record.spawner.clone().map(PeriodicSpawner::from));
        self.replace(record.spawner_paused.then_some(SpawnerPaused));
        self.restore_effects(&record.effects);
        self.restore_actions(&record.actions);
    }

    /// A game that adds the kind only when the actor is ready would leave its pools out of the absence.
    fn restore_kind(&mut self, record: &ActorRecord) {
        let current = self.world.get::<ActorKind>(self.actor);
        if current.is_none_or(|own| own.is_restored && Some(own.id()) != record.kind) {
            self.replace(record.kind.map(ActorKind::restored));
        }
        let has_kind = self.world.get::<ActorKind>(self.actor).is_some();
        let is_needed = has_kind || record.kind_effects != v3::KindEffects::NONE;
        self.replace(is_needed.then(|| KindEffects(record.kind_effects.clone())));
    }

    /// A link that it was spawned with stays, if the save does not know that link or its end.
    pub(super) fn restore_links(&mut self, record: &ActorRecord) {
        let current = self.world.get::<Links>(self.actor).cloned();
        if current.is_none() && record.links.is_empty() {
            return;
        }
        let current = current.unwrap_or_default();
        let mut links = if current.is_new {
            Links {
                is_new: false,
                ..current.clone()
            }
        } else {
            Links::default()
        };
        links.is_new = record.is_new;
        for (&link, saved) in &record.links {
            links.set(
                link,
                if *saved == SourceRecord::Unkeyed {
                    current.end(link)
                } else {
                    saved.find(self.world)
                },
            );
        }
        self.replace(Some(links));
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut EntityWorldMut)) {
        if let Ok(mut entity) = self.world.get_entity_mut(self.actor) {
            change(&mut entity);
        }
    }

    fn replace<C: Component>(&mut self, saved: Option<C>) {
        self.edit(|entity| match saved {
            Some(component) => _ = entity.insert(component),
            None if entity.contains::<C>() => _ = entity.remove::<C>(),
            None => {}
        });
    }

    /// It rebuilds the actor with them.
    fn restore_effects(&mut self, saved: &[SavedEffect]) {
        if !saved.is_empty() {
            self.edit(|actor| _ = actor.entry::<Effects>().or_default());
        }
        let restored = saved.iter().map(|saved| {
            saved
                .to_instance(|saved| saved.find(self.world))
                .with_new_entity(self.world.entity_allocator().alloc())
        });
        let restored = restored.collect();
        rebuild_actor(self.world, self.actor, restored);
    }
}
