//! The saved state of keyed entities, as the game handles it.

use std::{sync::Arc, time::Duration};

use bevy::prelude::*;
use ron::ser::PrettyConfig;
use serde::Deserialize;

use super::{
    KeyIndex, SaveError, SaveKey, TimePlayed, Unclaimed,
    capture::{Capture, Newcomers, is_new},
    claim::{offer_state, preview_state},
    keep::supersede_live_state,
    record::{ActorRecord, Scope, ValueRecord},
    unclaimed::Origin,
    value::Holder,
    version::Version,
};
use crate::{
    definition::{decode, explain_ron_error, ron_options},
    ecs::{EngineLimits, SpawnCount},
    engine::Limits,
};

/// The largest save, in bytes.
pub(super) const MAX_SAVE_SIZE: usize = 256 << 20;

/// The timed state of keyed entities: stamps, base stats, effects, cooldowns, pools, countdowns, spawners and
/// delayed actions, with the game's registered components and resources. It is plain serde, so a game can embed it
/// in its own save, in any format.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn save(world: &World) -> Result<String> {
///     Ok(Snapshot::capture(world)?.to_ron()?)
/// }
///
/// fn load(world: &mut World, text: &str) -> Result {
///     Ok(Snapshot::from_ron(text)?.restore(world, Restore::Aged)?)
/// }
/// ```
///
/// - **A restore checks the snapshot first.** If it is refused, the world does not change. Otherwise the state
///   arrives in the next `PreUpdate`. Current effects end with the reason `Replaced`, and restored ones send no
///   `EffectApplied`.
/// - **Stats have their saved values at once**, from the restore or the spawn. So a system that limits health to
///   a stat takes no health away. The `StatChanged` that follows has `restored` set.
/// - **A restore spawns no keyed entities**, which is the job of `spawn_saved`. If no entity has a key, its state
///   waits in `Unclaimed`, and goes into later saves with its old stamp. Actors that can reach each other [wait
///   for each other](crate::manual::offline_time#several-actors), and a source, a link or a target that is spawned
///   later is found then. Restoring a snapshot of a whole world replaces everything in `Unclaimed`.
/// - **An entity whose key is not in the snapshot does not change.** But its state is not kept if it is despawned
///   before the next frame's state transitions are over, so a scene that is rebuilt after a load has only what was
///   saved. If you give an entity another key, it gets the state that waits for that key.
/// - **An id with no definition is kept**, and reported once as a `MissingDefinition`. Use `formerly` when you
///   rename an id.
/// - **Commands that wait for an actor are saved**, and run when it is next ready. So are the actions of other
///   actors' rules.
/// - **A delayed action is saved with its owner**, if you registered its event with
///   `BuffsPlugin::delayed_action`. Its target needs a `SaveKey` too.
/// - **Such an event is stored as [a registered value](crate::save::SavedValue) is**, and the
///   same advice holds. One that no longer fits its type stays in later saves, but does not count down.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub(super) scope: Scope,
    pub(super) played: Duration,
    pub(super) resources: Vec<ValueRecord>,
    pub(super) actors: Vec<Arc<ActorRecord>>,
}

/// Whether a restore counts the time since the capture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Restore {
    /// It does, under each entity's [`OfflineDecay`](crate::offline::OfflineDecay).
    #[default]
    Aged,
    /// It does not, as for a checkpoint. What has `offline: Drop` still ends.
    Unaged,
}

impl Snapshot {
    /// Captures every [`SaveKey`], and carries on the state that nobody has claimed. An entity that
    /// has never been ready is still new next time. Commands that wait are captured too. A delayed action that
    /// can be written but not read back is captured, and logged as an error.
    ///
    /// # Errors
    ///
    /// If two entities have one key, or a registered value or the event of a delayed action cannot be written.
    pub fn capture(world: &World) -> Result<Self, SaveError> {
        let mut capture = Capture::new(world)?;
        let snapshot = Self::of_world(&mut capture, Newcomers::Count);
        capture.require_whole().and(snapshot)
    }

    pub(super) fn of_world(capture: &mut Capture, newcomers: Newcomers) -> Result<Self, SaveError> {
        Self {
            scope: Scope::World,
            played: capture
                .world
                .get_resource()
                .map_or(Duration::ZERO, TimePlayed::get),
            resources: capture.values(Holder::Game),
            actors: capture.all(newcomers),
        }
        .sorted()
    }

    /// Captures one actor.
    ///
    /// # Errors
    ///
    /// If it has no [`SaveKey`], or a registered value or the event of a delayed action cannot be written.
    pub fn capture_actor(world: &World, actor: Entity) -> Result<Self, SaveError> {
        let key = world.get(actor).ok_or(SaveError::NoKey)?;
        let mut capture = Capture::new(world)?;
        let record = capture.actor(key, actor);
        capture.require_whole()?;
        Ok(Self {
            actors: Vec::from_iter(record),
            ..Self::empty(Scope::Actor)
        })
    }

    pub(super) fn empty(scope: Scope) -> Self {
        Self {
            scope,
            played: Duration::ZERO,
            resources: Vec::new(),
            actors: Vec::new(),
        }
    }

    pub(super) fn sorted(mut self) -> Result<Self, SaveError> {
        sort_distinct(&mut self.actors, |actor| &actor.key).map(|()| self)
    }

    /// Whether some key has been played.
    pub(super) fn has_actors(&self) -> bool {
        self.actors.iter().any(|actor| !actor.is_new)
    }

    /// The keys that it has state for.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &SaveKey> {
        self.actors.iter().map(|actor| &actor.key)
    }

    /// Checks the snapshot, and then hands its state to the entities with those keys.
    ///
    /// They are held from now, and have their state in the next [`PreUpdate`] in which the definitions are loaded.
    /// A key that has no entity waits in [`Unclaimed`]; [`spawn_saved`](crate::save::SaveSlotsExt::spawn_saved)
    /// spawns those. Registered resources are restored at once. An entity whose key is not in the snapshot stays
    /// as it is.
    ///
    /// # Errors
    ///
    /// If the snapshot or the world has a key twice, or an actor has too many effects. Nothing has
    /// changed then. A delayed action whose event cannot be read is no error: it is reported as a
    /// [`MissingDefinition`](crate::actor::MissingDefinition), and carried into later saves.
    pub fn restore(&self, world: &mut World, how: Restore) -> Result<(), SaveError> {
        let EngineLimits(limits) = world.get_resource().ok_or(SaveError::NoPlugin)?;
        self.check(*limits)?;
        if let Some(key) = world.resource::<KeyIndex>().shared().into_iter().next() {
            return Err(SaveError::DuplicateKey(key));
        }
        self.restore_checked(world, how);
        Ok(())
    }

    pub(super) fn restore_checked(&self, world: &mut World, how: Restore) {
        let mut dropped = Vec::new();
        if self.scope == Scope::World {
            // All that the snapshot lacks is from another game, or from later in this one.
            dropped = world.resource_mut::<Unclaimed>().take_all();
            supersede_live_state(world);
            world.insert_resource(TimePlayed(self.played));
        }
        for mut record in self.actors.iter().cloned() {
            let holder = world.resource::<KeyIndex>().get(&record.key);
            // An actor that has been ready since has had these commands.
            if record.is_new && holder.is_some_and(|actor| !is_new(world.entity(actor))) {
                continue;
            }
            record
                .age
                .into_iter()
                .for_each(|age| world.resource_mut::<SpawnCount>().note_saved(age));
            if how == Restore::Unaged {
                Arc::make_mut(&mut record).stamp = None;
            }
            world
                .resource_mut::<Unclaimed>()
                .insert(record, Origin::Snapshot);
        }
        for key in dropped {
            if let Some(actor) = world.resource::<KeyIndex>().get(&key) {
                preview_state(world.entity_mut(actor));
            }
        }
        self.keys().for_each(|key| offer_state(world, key));
        if self.scope == Scope::World {
            Holder::Game.restore(world, &self.resources);
        }
    }

    /// Looks for faults of the snapshot itself.
    pub(super) fn check(&self, Limits { effects: limit, .. }: Limits) -> Result<(), SaveError> {
        sort_distinct(&mut Vec::from_iter(self.keys()), |key| key)?;
        match self.actors.iter().find(|it| it.effects.len() > limit) {
            Some(actor) => {
                let key = actor.key.clone();
                Err(SaveError::TooManyEffects { key, limit })
            }
            None => Ok(()),
        }
    }

    /// The snapshot as text.
    ///
    /// # Errors
    ///
    /// If it would be over 256 MiB, and so could not be read back.
    pub fn to_ron(&self) -> Result<String, SaveError> {
        // Deep enough for one line to each effect.
        let style = PrettyConfig::new()
            .depth_limit(4)
            .indentor(" ")
            .new_line("\n");
        let text = (ron_options().to_string_pretty(self, style))
            .map_err(|error| SaveError::Malformed(error.to_string()))?;
        (text.len() <= MAX_SAVE_SIZE)
            .then_some(text)
            .ok_or(SaveError::TooLarge)
    }

    /// Reads the text of [`to_ron`](Self::to_ron).
    ///
    /// # Errors
    ///
    /// If it is cut short, malformed, from a newer format or over 256 MiB, or has one key twice.
    pub fn from_ron(text: &str) -> Result<Self, SaveError> {
        if text.len() > MAX_SAVE_SIZE {
            return Err(SaveError::TooLarge);
        }
        let text = text.trim_start_matches('\u{FEFF}');
        match ron_options().from_str::<Self>(text) {
            Ok(read) => read.sorted(),
            Err(error) => Err(newer_format(text).unwrap_or_else(|| {
                let (at, why) = (error.span.start, explain_ron_error(&error.code));
                SaveError::Malformed(format!("line {}, column {}: {why}", at.line, at.col))
            })),
        }
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        Self::from_ron(&decode(bytes).map_err(SaveError::Malformed)?)
    }
}

/// Sorts by key, and refuses a key that is there twice.
fn sort_distinct<T>(items: &mut [T], key: fn(&T) -> &SaveKey) -> Result<(), SaveError> {
    items.sort_by(|a, b| key(a).cmp(key(b)));
    match items.windows(2).find(|pair| key(&pair[0]) == key(&pair[1])) {
        Some(pair) => Err(SaveError::DuplicateKey(key(&pair[0]).clone())),
        None => Ok(()),
    }
}

/// The first fields of a save in any format.
#[derive(Deserialize)]
struct Head {
    version: u32,
    #[serde(default, deserialize_with = "is_there")]
    scope: bool,
}

fn is_there<'de, D: serde::Deserializer<'de>>(field: D) -> Result<bool, D::Error> {
    serde::de::IgnoredAny::deserialize(field).map(|_| true)
}

/// Reads a field more each time, whatever follows it.
fn heads(text: &str) -> impl Iterator<Item = Head> {
    let ends = text.match_indices(',').take(16);
    ends.filter_map(|(at, _)| ron::from_str(&format!("{})", &text[..at])).ok())
}

pub(super) fn starts_as_snapshot(text: &str) -> bool {
    heads(text).any(|head| head.scope)
}

fn newer_format(text: &str) -> Option<SaveError> {
    let error = Version::try_from(heads(text).next()?.version).err();
    error.filter(|error| matches!(error, SaveError::NewerFormat(_)))
}
