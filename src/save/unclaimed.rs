use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;

use super::{SaveError, SaveKey, record::ActorRecord};

/// State whose key no entity has taken up: it was restored, or kept by [`KeepOnDespawn`]. It goes
/// into every later [`Snapshot`], with the stamp that it came with, until it is claimed or forgotten.
///
/// [`KeepOnDespawn`]: crate::KeepOnDespawn
/// [`Snapshot`]: crate::Snapshot
#[derive(Resource, Debug, Default)]
pub struct Unclaimed(pub(super) BTreeMap<SaveKey, Arc<ActorRecord>>);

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
