use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering;

use bevy::prelude::*;

/// Breaks ties between entities: the older goes first. `Entity` and table order depend on what has
/// been despawned before, and would differ in a replay. Only the order matters, so it is not saved.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[component(clone_behavior = Ignore)]
pub(crate) struct SpawnOrder(u64);

impl Default for SpawnOrder {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub(crate) fn sort_by_spawn_order<T>(world: &World, items: &mut [T], entity: fn(&T) -> Entity) {
    items.sort_by_cached_key(|item| world.get::<SpawnOrder>(entity(item)).copied());
}
