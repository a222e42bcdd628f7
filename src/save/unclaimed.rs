//! State that waits for an entity with its key.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use bevy::prelude::*;

use super::{
    SaveError, SaveKey,
    record::{ActorRecord, CommandRecord},
};
use crate::{
    definition::KindId,
    offline::{OfflineDecay, Provenance},
};

/// State whose key no entity has taken up: it was restored, or kept at a despawn. It goes into every
/// later [`Snapshot`], with the stamp that it came with, until it is claimed or forgotten.
///
/// [`Snapshot`]: crate::save::Snapshot
#[derive(Resource, Debug, Default)]
pub struct Unclaimed {
    records: BTreeMap<SaveKey, (Arc<ActorRecord>, Origin)>,
    /// For each key, the records that name it.
    named_by: BTreeMap<SaveKey, BTreeSet<SaveKey>>,
    has_forgotten: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Snapshot,
    Despawn,
}

impl Unclaimed {
    /// The keys that are waiting.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &SaveKey> {
        self.records.keys()
    }

    /// The kind of the actor that was saved under a key that is waiting.
    pub fn kind(&self, key: &SaveKey) -> Option<KindId> {
        self.get(key)?.kind
    }

    /// Drops the state that waits for a key, and returns whether there was any.
    /// [`forget_key`](crate::save::SaveSlotsExt::forget_key) also covers an entity that is still there.
    pub fn forget(&mut self, key: &SaveKey) -> bool {
        let was_there = self.has(key);
        self.remove(key);
        self.has_forgotten |= was_there;
        was_there
    }

    /// Drops it all, as for a new game.
    pub fn forget_all(&mut self) {
        self.has_forgotten |= !self.take_all().is_empty();
    }

    pub(super) fn of(world: &World) -> Result<&Self, SaveError> {
        world.get_resource().ok_or(SaveError::NoPlugin)
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &Arc<ActorRecord>> {
        self.records.values().map(|(record, _)| record)
    }

    pub(super) fn has(&self, key: &SaveKey) -> bool {
        self.records.contains_key(key)
    }

    /// What an entity with this key is to get. Another save system despawns what it replaces, so an
    /// entity that it has loaded gets nothing that was kept.
    pub(super) fn meant_for(&self, key: &SaveKey, entity: EntityRef) -> Option<&Arc<ActorRecord>> {
        let (record, origin) = self.records.get(key)?;
        let is_loaded = entity
            .get::<OfflineDecay>()
            .is_some_and(|decay| decay.origin != Provenance::Own);
        (*origin == Origin::Snapshot || !is_loaded).then_some(record)
    }

    pub(super) fn insert(&mut self, record: Arc<ActorRecord>, origin: Origin) {
        self.remove(&record.key);
        for named in record.named_keys() {
            self.named_by
                .entry(named.clone())
                .or_default()
                .insert(record.key.clone());
        }
        self.records.insert(record.key.clone(), (record, origin));
    }

    pub(super) fn remove(&mut self, key: &SaveKey) {
        let Some((record, _)) = self.records.remove(key) else {
            return;
        };
        for named in record.named_keys() {
            if self
                .named_by
                .get_mut(named)
                .is_some_and(|all| all.remove(key) && all.is_empty())
            {
                self.named_by.remove(named);
            }
        }
    }

    pub(super) fn get(&self, key: &SaveKey) -> Option<&ActorRecord> {
        self.records.get(key).map(|(record, _)| &**record)
    }

    /// The records that have this key as a source, as the end of a link, or in a delayed action.
    pub(super) fn naming(&self, key: &SaveKey) -> impl Iterator<Item = &ActorRecord> {
        self.named_by
            .get(key)
            .into_iter()
            .flatten()
            .filter_map(|other| self.get(other))
    }

    pub(super) fn commands_of(&mut self, key: &SaveKey) -> Option<&mut Vec<CommandRecord>> {
        self.records
            .get_mut(key)
            .map(|(record, _)| &mut Arc::make_mut(record).commands)
    }

    /// Empties it, and returns the keys.
    pub(super) fn take_all(&mut self) -> Vec<SaveKey> {
        self.named_by.clear();
        mem::take(&mut self.records).into_keys().collect()
    }

    /// Whether the game has forgotten a key since this was last asked.
    pub(super) fn take_has_forgotten(&mut self) -> bool {
        mem::take(&mut self.has_forgotten)
    }
}
