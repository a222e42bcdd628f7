//! Which actor is the older. It breaks every tie, so that no result depends on ids or tables.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::event::Age;

/// How old an actor or a timer is, beside the others. At one instant the older goes first. `Entity` and table
/// order depend on what has been despawned before, and would differ after a load or in a replay.
///
/// The plugin keeps it, and it is saved. A save system that lists components must list it too.
#[derive(
    Component,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Reflect,
    Serialize,
    Deserialize,
)]
// A clone is counted anew. With `Ignore`, loading a world would pass over it too.
#[component(on_insert = count, clone_behavior = Custom(|_, _| {}))]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(transparent)]
pub struct SpawnOrder(pub(crate) Age);

impl SpawnOrder {
    pub(super) const YOUNGEST: Self = Self(Age::MAX);

    #[inline]
    pub(super) fn age(self) -> Age {
        self.0
    }
}

#[derive(Resource, Default)]
pub(crate) struct SpawnCount {
    youngest: SpawnOrder,
    /// The youngest in any snapshot that has been restored.
    youngest_saved: SpawnOrder,
}

impl SpawnCount {
    /// Ignores the absurd ages of an edited save, which would use up the count for everyone.
    pub(super) fn note(&mut self, order: SpawnOrder) {
        if order.0 < 1 << 62 {
            self.youngest = self.youngest.max(order);
        }
    }

    pub(crate) fn note_saved(&mut self, age: Age) {
        self.note(SpawnOrder(age));
        self.youngest_saved = self.youngest_saved.max(SpawnOrder(age));
    }

    /// Whether a new actor was counted before a restore that has brought older ones.
    pub(crate) fn is_among_saved(&self, order: SpawnOrder) -> bool {
        order <= self.youngest_saved
    }
}

/// The default has yet to be counted.
fn count(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let given = world.get::<SpawnOrder>(entity).copied().unwrap_or_default();
    let Some(mut count) = world.get_resource_mut::<SpawnCount>() else {
        return;
    };
    let order = if given == SpawnOrder::default() {
        SpawnOrder(count.youngest.0 + 1)
    } else {
        given
    };
    count.note(order);
    world
        .get_mut::<SpawnOrder>(entity)
        .into_iter()
        .for_each(|mut own| *own = order);
}

pub(crate) fn sort_by_spawn_order<T>(world: &World, items: &mut [T], entity: fn(&T) -> Entity) {
    items.sort_by_cached_key(|item| (world.get::<SpawnOrder>(entity(item)).copied(), entity(item)));
}
