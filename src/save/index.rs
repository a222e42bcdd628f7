//! Which entity has which key.

use std::{collections::BTreeSet, mem};

use bevy::{platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

use super::SaveKey;
use crate::ecs::WithDisabled;

/// The entities that have each key, oldest first. The hooks of `SaveKey` keep it.
#[derive(Resource)]
pub(crate) struct KeyIndex {
    holders: HashMap<SaveKey, SmallVec<[Entity; 1]>>,
    /// The keys that several entities have.
    shared: BTreeSet<SaveKey>,
    has_new_keys: bool,
}

impl KeyIndex {
    pub(super) fn insert(&mut self, key: SaveKey, entity: Entity) {
        if self.holders.contains_key(&key) {
            self.shared.insert(key.clone());
        }
        self.holders.entry(key).or_default().push(entity);
        self.has_new_keys = true;
    }

    pub(super) fn remove(&mut self, key: &SaveKey, entity: Entity) {
        if let Some(holders) = self.holders.get_mut(key) {
            holders.retain(|holder| *holder != entity);
            if holders.len() < 2 {
                self.shared.remove(key);
            }
            if holders.is_empty() {
                self.holders.remove(key);
            }
        }
    }

    /// The entity that has had the key the longest.
    pub(super) fn get(&self, key: &SaveKey) -> Option<Entity> {
        self.holders.get(key)?.first().copied()
    }

    /// The entity with the key, if there is exactly one.
    pub(super) fn get_unshared(&self, key: &SaveKey) -> Option<Entity> {
        only(self.holders.get(key)?)
    }

    pub(super) fn is_shared(&self, key: &SaveKey) -> bool {
        self.shared.contains(key)
    }

    /// The keys that several entities have, sorted.
    pub(super) fn shared(&self) -> Vec<SaveKey> {
        self.shared.iter().cloned().collect()
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.holders.values().flatten().copied()
    }

    /// Whether an entity has been given a key since this was last asked.
    pub(super) fn take_has_new_keys(&mut self) -> bool {
        mem::take(&mut self.has_new_keys)
    }
}

fn only(holders: &[Entity]) -> Option<Entity> {
    holders.first().copied().filter(|_| holders.len() == 1)
}

/// Finds the entities that were spawned before the plugin was added.
impl FromWorld for KeyIndex {
    fn from_world(world: &mut World) -> Self {
        let mut index = Self {
            holders: HashMap::new(),
            shared: BTreeSet::new(),
            has_new_keys: false,
        };
        let mut keyed = WithDisabled::<QueryState<(Entity, &SaveKey)>>::from_world(world);
        for (entity, key) in keyed.iter(world) {
            index.insert(key.clone(), entity);
        }
        index
    }
}
