//! Entities that a server owns.

use bevy::prelude::*;

/// On an entity that a server owns. It counts down here, but never ticks or ends.
#[derive(Component, Default)]
pub(crate) struct Replica;

/// With no look-up in a build that has no replication.
#[inline]
pub(crate) fn is_replica(world: &World, entity: Entity) -> bool {
    cfg!(feature = "replicon") && world.get::<Replica>(entity).is_some()
}
