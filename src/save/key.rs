use std::fmt;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashMap,
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::SaveError;
use crate::{actor::Held, offline::OfflineDecay};

/// The name under which a [`Snapshot`](crate::Snapshot) saves an entity, and by which others refer
/// to it. No two entities may have the same one.
///
/// A keyed entity is ready in the first `PreUpdate` after its spawn, once any state that was saved
/// for it is back. Until then, commands on it wait.
#[derive(
    Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[component(immutable, on_add = hold)]
#[require(OfflineDecay)]
#[reflect(
    opaque,
    Component,
    Clone,
    Debug,
    PartialEq,
    Hash,
    Serialize,
    Deserialize
)]
#[type_path = "bevy_buffs"]
#[serde(transparent)]
pub struct SaveKey(String);

impl SaveKey {
    /// A key with this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<S: Into<String>> From<S> for SaveKey {
    fn from(name: S) -> Self {
        Self::new(name)
    }
}

impl fmt::Display for SaveKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

fn hold(mut world: DeferredWorld, context: HookContext) {
    (world.commands().entity(context.entity)).try_insert(Held::ForState);
}

/// The entity of each key.
pub(super) type Keys = HashMap<SaveKey, Entity>;

/// Every keyed entity, disabled ones included.
pub(super) fn keyed(world: &World) -> impl Iterator<Item = (&SaveKey, Entity)> {
    let component = world.component_id::<SaveKey>();
    (world.archetypes().iter())
        .filter(move |archetype| component.is_some_and(|id| archetype.contains(id)))
        .flat_map(|archetype| archetype.entities())
        .filter_map(|entity| Some((world.get(entity.id())?, entity.id())))
}

/// Sorts by key, and refuses a key that is there twice.
pub(super) fn sort_distinct<T>(items: &mut [T], key: fn(&T) -> &SaveKey) -> Result<(), SaveError> {
    items.sort_by(|a, b| key(a).cmp(key(b)));
    match items.windows(2).find(|pair| key(&pair[0]) == key(&pair[1])) {
        Some(pair) => Err(SaveError::DuplicateKey(key(&pair[0]).clone())),
        None => Ok(()),
    }
}
