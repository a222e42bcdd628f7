//! Reading the saved state of keyed entities out of the world.

use std::sync::Arc;

use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    Departures, KeyIndex, Restoring, SaveError, SaveKey, Unclaimed,
    awaited::StandIns,
    claim::StartOver,
    command::capture_commands,
    record::{ActorRecord, SavedEffect, SourceRecord},
    value::Holder,
};
use crate::{
    actor::{ActorKind, KindEffects, OnWallClock, TimeScale},
    cooldown::{Cooldowns, LatestReset, UsedResets},
    ecs::{SpawnOrder, capture_pools, log_error_once, log_warning_once, reaction::Held},
    effect::{Effect, Effects},
    engine::{link::Links, pool::gear_to_save},
    format::v3,
    offline::{CountedUntil, OfflineDecay, Stamp, WallTime},
    pool::Pools,
    rule::RandomStream,
    stat::Stats,
    timer::{Countdown, PeriodicSpawner, SpawnerPaused},
};

/// Captures what it can, and collects the faults, so that the caller decides what they cost.
pub(super) struct Capture<'w> {
    pub(super) world: &'w World,
    unclaimed: &'w Unclaimed,
    /// Keys that several entities have, and delayed actions and values that cannot be written.
    pub(super) left_out: Vec<SaveError>,
    /// Delayed actions and values that were written, but cannot be read back.
    pub(super) unreadable: Vec<SaveError>,
}

/// What a capture makes of the entities that have never been ready.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Newcomers {
    /// A building that has been paid for in this frame must be in this frame's save.
    Count,
    /// They may have been spawned for the slot that is about to be opened.
    AreLeftOut,
}

impl<'w> Capture<'w> {
    pub(super) fn new(world: &'w World) -> Result<Self, SaveError> {
        Ok(Self {
            world,
            unclaimed: Unclaimed::of(world)?,
            left_out: Vec::new(),
            unreadable: Vec::new(),
        })
    }

    /// Every key, waiting or live.
    pub(super) fn all(&mut self, newcomers: Newcomers) -> Vec<Arc<ActorRecord>> {
        let index = self.world.resource::<KeyIndex>();
        let unspawned = self
            .unclaimed
            .records()
            .filter(|it| index.get_unshared(&it.key).is_none());
        let mut actors = Vec::from_iter(unspawned.cloned());
        for (key, actor) in keyed_entities(self.world).filter(|(key, _)| !index.is_shared(key)) {
            let entity = self.world.entity(actor);
            let is_newcomer = newcomers == Newcomers::Count
                && is_new(entity)
                && !entity.contains::<StartOver>()
                && !self.unclaimed.has(key);
            actors.extend(match is_newcomer {
                true => {
                    let record = ActorRecord {
                        is_new: true,
                        ..self.spawned_with(key, actor)
                    };
                    self.with_commands(Some(Arc::new(record)), key, actor)
                }
                false => self.actor(key, actor),
            });
        }
        let links = actors.iter().flat_map(|record| &record.links);
        for (link, _) in links.filter(|(_, end)| **end == SourceRecord::Unkeyed) {
            let fix = "give the entity that it points to a `SaveKey`";
            log_warning_once(
                self.world,
                format_args!("a restore will clear the link \"{link}\": {fix}"),
            );
        }
        (self.left_out).extend(index.shared().into_iter().map(SaveError::DuplicateKey));
        actors
    }

    /// `None` for an actor that has never been ready, unless a command waits for it.
    pub(super) fn actor(&mut self, key: &SaveKey, actor: Entity) -> Option<Arc<ActorRecord>> {
        let entity = self.world.entity(actor);
        let restoring = || self.world.resource::<Restoring>().0.get(&actor);
        let waiting = self.unclaimed.meant_for(key, entity).or_else(restoring);
        let state = match waiting {
            Some(record) => Some(record.clone()),
            None => (!is_new(entity)).then(|| Arc::new(self.components(key, actor))),
        };
        self.with_commands(state, key, actor)
    }

    /// Adds the commands that wait for the actor.
    pub(super) fn with_commands(
        &self,
        mut state: Option<Arc<ActorRecord>>,
        key: &SaveKey,
        actor: Entity,
    ) -> Option<Arc<ActorRecord>> {
        let saved = state.iter().flat_map(|record| &record.commands);
        let saved = HashSet::<_>::from_iter(saved.map(|command| command.ticket));
        for command in capture_commands(self.world, actor).filter(|it| !saved.contains(&it.ticket))
        {
            let new = || {
                Arc::new(ActorRecord {
                    is_new: true,
                    ..ActorRecord::blank(key.clone())
                })
            };
            Arc::make_mut(state.get_or_insert_with(new))
                .commands
                .push(command);
        }
        state
    }

    /// An entity that got its key in play has the rest from the slot that is open.
    pub(super) fn spawned_with(&mut self, key: &SaveKey, actor: Entity) -> ActorRecord {
        let all = self.components(key, actor);
        ActorRecord {
            effects: Vec::new(),
            cooldowns: all.cooldowns.as_ref().map(|_| default()),
            pools: default(),
            latest_reset: None,
            used_resets: default(),
            age: None,
            kind_effects: v3::KindEffects::NONE,
            gear: Some(0),
            ..all
        }
    }

    /// What is on the entity, whatever is waiting for it.
    pub(super) fn components(&mut self, key: &SaveKey, actor: Entity) -> ActorRecord {
        let entity = self.world.entity(actor);
        let instances = entity.get::<Effects>().map_or(&[][..], |list| list);
        let mut effects = Vec::with_capacity(instances.len());
        effects.extend(
            instances
                .iter()
                .filter_map(|&it| capture_effect(self.world, it)),
        );
        let scale = entity.get::<TimeScale>();
        ActorRecord {
            key: key.clone(),
            is_new: false,
            age: entity.get::<SpawnOrder>().map(|order| order.0),
            kind: entity.get().map(ActorKind::id),
            links: entity
                .get::<Links>()
                .iter()
                .flat_map(|links| &links.ends)
                .map(|&(link, end)| (link, SourceRecord::of(self.world, end)))
                .collect(),
            kind_effects: entity
                .get::<KindEffects>()
                .map_or(v3::KindEffects::NONE, |it| it.0.clone()),
            gear: gear_to_save(entity.get(), entity.get()),
            used_resets: entity
                .get::<UsedResets>()
                .map(|it| it.0.clone())
                .unwrap_or_default(),
            commands: Vec::new(),
            stamp: entity
                .get()
                .and_then(OfflineDecay::last_seen)
                .map(WallTime::to_unix),
            time_carry: scale.map(|scale| scale.carry).unwrap_or_default(),
            cap: entity.get().and_then(OfflineDecay::chosen_mode),
            on_wall_clock: entity.contains::<OnWallClock>(),
            bases: entity.get::<Stats>().map(|stats| stats.bases().clone()),
            effects,
            cooldowns: entity.get::<Cooldowns>().cloned().map(Into::into),
            pools: capture_pools(entity),
            own_pools: entity.get().into_iter().flat_map(Pools::own).collect(),
            components: self.values(Holder::Actor(actor)),
            latest_reset: entity.get::<LatestReset>().copied().map(Into::into),
            counted_until: entity.get::<CountedUntil>().copied().map(Into::into),
            random: entity.get::<RandomStream>().cloned().map(Into::into),
            countdown: entity.get::<Countdown>().cloned().map(Into::into),
            spawner: entity.get::<PeriodicSpawner>().cloned().map(Into::into),
            spawner_paused: entity.contains::<SpawnerPaused>(),
            actions: self.actions(actor),
        }
    }

    /// Fails if anything was left out, and logs the other faults.
    pub(super) fn require_whole(self) -> Result<(), SaveError> {
        match self.left_out.first() {
            Some(error) => Err(error.clone()),
            None => {
                self.log_faults();
                Ok(())
            }
        }
    }

    /// Logs each fault, if it has not been logged before, and returns the distinct ones.
    pub(super) fn log_faults(self) -> Vec<SaveError> {
        let mut faults = [self.left_out, self.unreadable].concat();
        faults.sort_by_cached_key(SaveError::to_string);
        faults.dedup_by_key(|fault| fault.to_string());
        for fault in &faults {
            log_error_once(self.world, format_args!("not all is saved: {fault}"));
        }
        faults
    }
}

/// In the order of memory, which is much faster to read than that of the index.
fn keyed_entities(world: &World) -> impl Iterator<Item = (&SaveKey, Entity)> {
    let component = world.component_id::<SaveKey>();
    let archetypes = world.archetypes().iter();
    (archetypes.filter(move |archetype| component.is_some_and(|id| archetype.contains(id))))
        .flat_map(|archetype| archetype.entities())
        .filter_map(|entity| Some((world.get(entity.id())?, entity.id())))
}

/// Whether an entity has never been ready, and so has no state of its own yet.
pub(super) fn is_new(entity: EntityRef) -> bool {
    let decay = entity.get::<OfflineDecay>();
    decay.is_some_and(|decay| decay.stamp == Stamp::New) && entity.contains::<Held>()
}

/// Whether an entity has been played. One that got its key in play has been, and is still new.
pub(super) fn has_state(entity: EntityRef) -> bool {
    let has_effects = entity.get::<Effects>().is_some_and(|list| !list.is_empty());
    let has_started = |pool: &v3::PoolRecord| pool.value.is_some() || !pool.levels.is_empty();
    let is_running = has_effects
        || entity.get().is_some_and(Cooldowns::is_running)
        || capture_pools(entity).0.iter().any(has_started);
    !is_new(entity) || is_running && !entity.contains::<StartOver>()
}

/// The key of an entity that is there or has just left with its state kept, or of a stand-in.
pub(super) fn key_of(world: &World, entity: Entity) -> Option<&SaveKey> {
    (world.get(entity))
        .or_else(|| world.resource::<Departures>().key(entity))
        .or_else(|| world.resource::<StandIns>().key(entity))
}

fn capture_effect(world: &World, instance: Entity) -> Option<SavedEffect> {
    let Effect(copy) = world.get(instance)?;
    Some(SavedEffect::new(copy, copy.now(), |entity| {
        SourceRecord::of(world, entity)
    }))
}
