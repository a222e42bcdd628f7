use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

/// Breaks ties between entities: the older goes first. `Entity` and table order depend on what has
/// been despawned before, and would differ in a replay. Only the order matters, so it is not saved.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[component(clone_behavior = Ignore)]
pub(crate) struct SpawnOrder(u64);

impl SpawnOrder {
    /// The serial for the walk of an actor that no effect has asked for. Those come last.
    pub(crate) fn walk_order(order: Option<&Self>) -> u64 {
        order.map_or(u64::MAX, |order| order.0 | 1 << 63)
    }
}

impl Default for SpawnOrder {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub(crate) fn sort_by_spawn_order<T>(world: &World, items: &mut [T], entity: fn(&T) -> Entity) {
    items.sort_by_cached_key(|item| world.get::<SpawnOrder>(entity(item)).copied());
}
