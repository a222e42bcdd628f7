//! Changes that a system makes directly, and that are followed up when its commands are applied.

use bevy::prelude::*;

use super::{ReactionQueue, deliver, gate::passes_loop_guard};

/// A lower layer has changed an actor's stats or pools. The timeline does what that has made due.
#[derive(EntityEvent)]
pub(crate) struct ActorEdited {
    pub(crate) entity: Entity,
}

/// Announces a change that a system has made directly, and so could not be refused.
pub(crate) fn announce_direct_change(
    world: &mut World,
    actor: Entity,
    announce: impl FnOnce(&mut World),
) {
    if (world.get_resource::<ReactionQueue>()).is_some_and(|it| it.guard.is_some()) {
        passes_loop_guard(world, actor);
    }
    announce(world);
    deliver(world);
}
