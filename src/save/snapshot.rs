use bevy::{platform::collections::HashSet, prelude::*};
use ron::ser::PrettyConfig;
use serde::{Deserialize, Serialize};

use super::{
    ActionKinds, SaveError, SaveKey, Unclaimed,
    capture::capture_actor,
    key::{keyed, sort_distinct},
    record::{ActorRecord, Scope, Version},
};
use crate::{actor::Held, definition::ron_options, effect::EffectLimit};

/// The largest save, in bytes.
pub(super) const MAX_SAVE_SIZE: usize = 256 << 20;

/// The timed state of keyed entities: stamps, base stats, effects, cooldowns, countdowns, spawners
/// and delayed actions. It is plain serde, so a game can embed it in its own save, in any format.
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    version: Version,
    scope: Scope,
    actors: Vec<ActorRecord>,
}

/// Whether a restore counts the time since the capture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Restore {
    /// It does, under each entity's [`OfflineDecay`](crate::OfflineDecay).
    #[default]
    Aged,
    /// It does not, as for a checkpoint. What has `offline: Drop` still ends.
    Unaged,
}

impl Snapshot {
    /// Captures every [`SaveKey`], and carries on the state that nobody has claimed. An entity that
    /// has never been ready is left out, so that it is still new next time.
    ///
    /// # Errors
    ///
    /// If two entities have one key, or the event of a delayed action cannot be written.
    pub fn capture(world: &World) -> Result<Self, SaveError> {
        let unclaimed = Unclaimed::of(world)?;
        let mut live = Vec::from_iter(keyed(world));
        sort_distinct(&mut live, |(key, _)| key)?;
        let mut actors = Vec::from_iter(unclaimed.0.values().cloned());
        for (key, actor) in live {
            if !unclaimed.0.contains_key(key) {
                actors.extend(capture_actor(world, key, actor)?);
            }
        }
        Self::new(Scope::World, actors)
    }

    /// Captures one actor.
    ///
    /// # Errors
    ///
    /// If it has no [`SaveKey`], or the event of a delayed action cannot be written.
    pub fn capture_actor(world: &World, actor: Entity) -> Result<Self, SaveError> {
        let key = world.get(actor).ok_or(SaveError::NoKey)?;
        let record = match Unclaimed::of(world)?.0.get(key) {
            Some(waiting) => Some(waiting.clone()),
            None => capture_actor(world, key, actor)?,
        };
        Self::new(Scope::Actor, Vec::from_iter(record))
    }

    fn new(scope: Scope, mut actors: Vec<ActorRecord>) -> Result<Self, SaveError> {
        sort_distinct(&mut actors, |actor| &actor.key)?;
        Ok(Self {
            version: Version,
            scope,
            actors,
        })
    }

    /// The keys that it has state for.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &SaveKey> {
        self.actors.iter().map(|actor| &actor.key)
    }

    /// Checks the snapshot, and then hands its state to the entities with those keys.
    ///
    /// They are held from now, and have their state in the next [`PreUpdate`] in which the
    /// definitions are loaded. A key that has no entity waits in [`Unclaimed`]; no entity is
    /// spawned for it. An entity whose key is not in the snapshot stays as it is.
    ///
    /// # Errors
    ///
    /// If a key is there twice, an actor has too many effects, or the event of a delayed action
    /// does not fit its type. Nothing has changed then.
    pub fn restore(&self, world: &mut World, how: Restore) -> Result<(), SaveError> {
        self.check(world)?;
        sort_distinct(&mut Vec::from_iter(keyed(world)), |(key, _)| key)?;
        if self.scope == Scope::World {
            // What an earlier restore left is from another game, unless an entity is about to get it.
            let present: HashSet<_> = keyed(world).map(|(key, _)| key.clone()).collect();
            (world.resource_mut::<Unclaimed>().0).retain(|key, _| present.contains(key));
        }
        let mut unclaimed = world.resource_mut::<Unclaimed>();
        for mut actor in self.actors.iter().cloned() {
            actor.stamp = actor.stamp.filter(|_| how == Restore::Aged);
            unclaimed.0.insert(actor.key.clone(), actor);
        }
        let unclaimed = world.resource::<Unclaimed>();
        let present = keyed(world).filter(|(key, _)| unclaimed.0.contains_key(*key));
        let present = Vec::from_iter(present.map(|(_, actor)| (actor, Held::ForState)));
        world.insert_batch(present);
        Ok(())
    }

    /// Looks for faults of the snapshot itself, as this game is set up.
    pub(super) fn check(&self, world: &World) -> Result<(), SaveError> {
        Unclaimed::of(world)?;
        sort_distinct(&mut Vec::from_iter(self.keys()), |key| key)?;
        let EffectLimit(limit) = *world.resource();
        for actor in &self.actors {
            if actor.effects.len() > limit {
                let key = actor.key.clone();
                return Err(SaveError::TooManyEffects { key, limit });
            }
            for action in &actor.actions {
                world.resource::<ActionKinds>().check(&action.payload)?;
            }
        }
        Ok(())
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
            Ok(read) => Self::new(read.scope, read.actors),
            Err(error) => Err(newer_format(text).unwrap_or_else(|| {
                let (at, why) = (error.span.start, error.code);
                SaveError::Malformed(format!("line {}, column {}: {why}", at.line, at.col))
            })),
        }
    }
}

/// Reads as far as the version, whatever follows it.
fn newer_format(text: &str) -> Option<SaveError> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    let mut heads = text.match_indices(',').take(16);
    let head =
        heads.find_map(|(at, _)| ron::from_str::<Head>(&format!("{})", &text[..at])).ok())?;
    (head.version > Version::CURRENT).then_some(SaveError::NewerFormat(head.version))
}
