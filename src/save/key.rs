//! The name under which an entity is saved.

use std::fmt;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{KeyIndex, awaited::return_source, claim::offer_state, keep::keep_or_drop};
use crate::{
    ecs::{
        InMatch,
        reaction::{Held, after_work, defer},
        with_engine,
    },
    offline::OfflineDecay,
};

/// The name under which a [`Snapshot`](crate::save::Snapshot) saves an entity, and by which others refer
/// to it. No two entities may have the same one.
///
/// A keyed entity is ready in the first `PreUpdate` after its spawn, once any state that was saved
/// for it is back. Until then, commands on it wait, and its [`Stats`](crate::stat::Stats) read as they
/// were saved. An entity that is given another key gets the state that is waiting for that one.
///
/// A despawn in a state transition keeps its state for the next entity with the key. A despawn in play
/// drops it, unless the entity has [`KeepOnDespawn`](crate::save::KeepOnDespawn).
#[derive(
    Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[component(immutable, on_add = hold, on_insert = index, on_discard = unindex, on_despawn = keep_or_drop)]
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
    if world.get::<InMatch>(context.entity).is_none() {
        (world.commands().entity(context.entity)).try_insert(Held::State);
    }
}

/// The peers of a match must start alike, so nothing is restored to its actors, and nothing is saved of them.
fn index(world: DeferredWorld, context: HookContext) {
    if world.get::<InMatch>(context.entity).is_none() {
        update_index(world, context.entity, |index, key| {
            index.insert(key.clone(), context.entity);
        });
    }
}

fn unindex(world: DeferredWorld, context: HookContext) {
    update_index(world, context.entity, |index, key| {
        index.remove(key, context.entity);
    });
}

/// Either change can leave the key with one entity, which then gets any state that is waiting.
fn update_index(
    mut world: DeferredWorld,
    entity: Entity,
    change: impl FnOnce(&mut KeyIndex, &SaveKey),
) {
    if let Some(key) = world.get::<SaveKey>(entity).cloned()
        && let Some(mut index) = world.get_resource_mut::<KeyIndex>()
    {
        change(&mut index, &key);
        defer(&mut world.commands(), move |world| {
            offer_state(world, &key);
            after_work(world, move |world| {
                _ = with_engine(world, |bridge| return_source(bridge, &key))
            });
        });
    }
}
