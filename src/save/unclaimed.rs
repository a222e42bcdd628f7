use crate::offline::Provenance;
use std::{collections::BTreeMap, mem, sync::Arc};

use bevy::prelude::*;

use super::{SaveError, SaveKey, record::ActorRecord};
use crate::offline::OfflineDecay;

/// State whose key no entity has taken up: it was restored, or kept at a despawn. It goes into every
/// later [`Snapshot`], with the stamp that it came with, until it is claimed or forgotten.
///
/// [`Snapshot`]: crate::save::Snapshot
#[derive(Resource, Debug, Default)]
pub struct Unclaimed {
    records: BTreeMap<SaveKey, (Arc<ActorRecord>, Origin)>,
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

    /// Drops the state that waits for a key, and returns whether there was any.
    /// [`forget_key`](crate::save::SaveSlotsExt::forget_key) also covers an entity that is still there.
    pub fn forget(&mut self, key: &SaveKey) -> bool {
        let was_there = self.records.remove(key).is_some();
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
        self.records.insert(record.key.clone(), (record, origin));
    }

    pub(super) fn remove(&mut self, key: &SaveKey) {
        self.records.remove(key);
    }

    /// Empties it, and returns the keys.
    pub(super) fn take_all(&mut self) -> Vec<SaveKey> {
        mem::take(&mut self.records).into_keys().collect()
    }

    /// Whether the game has forgotten a key since this was last asked.
    pub(super) fn take_has_forgotten(&mut self) -> bool {
        mem::take(&mut self.has_forgotten)
    }
}
