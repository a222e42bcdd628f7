//! What lets one method serve both `EntityCommands` and `EntityWorldMut`.

use bevy::prelude::*;

use super::Operation;
use crate::actor::{Unavailable, operate, run_or_wait_as};

/// Hides the operation from the public signature.
pub struct Queued(pub(super) Operation);

/// An actor to give commands to. It cannot be named outside this crate.
pub trait Receiver {
    /// `&mut Self` on [`EntityCommands`], and `Result<T, E>` on [`EntityWorldMut`].
    type Outcome<'a, T, E>
    where
        Self: 'a;

    /// Queues the operation, or else does the same at once.
    #[doc(hidden)]
    fn perform<T, E: From<Unavailable>>(
        &mut self,
        queued: Queued,
        at_once: impl FnOnce(&mut World, Entity) -> Result<T, E>,
    ) -> Self::Outcome<'_, T, E>;

    /// For a change that does not wait until the actor is ready.
    #[doc(hidden)]
    fn equip(&mut self, change: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self;
}

impl Receiver for EntityCommands<'_> {
    type Outcome<'a, T, E>
        = &'a mut Self
    where
        Self: 'a;

    #[inline]
    fn perform<T, E: From<Unavailable>>(
        &mut self,
        Queued(operation): Queued,
        _: impl FnOnce(&mut World, Entity) -> Result<T, E>,
    ) -> &mut Self {
        self.equip(move |world, actor| run_or_wait_as(world, actor, operation, Operation::run))
    }

    #[inline]
    fn equip(&mut self, change: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self {
        let actor = self.id();
        (self.commands_mut()).queue(move |world: &mut World| change(world, actor));
        self
    }
}

impl Receiver for EntityWorldMut<'_> {
    type Outcome<'a, T, E>
        = Result<T, E>
    where
        Self: 'a;

    #[inline]
    fn perform<T, E: From<Unavailable>>(
        &mut self,
        _: Queued,
        at_once: impl FnOnce(&mut World, Entity) -> Result<T, E>,
    ) -> Result<T, E> {
        operate(self, at_once)
    }

    fn equip(&mut self, change: impl FnOnce(&mut World, Entity) + Send + 'static) -> &mut Self {
        let actor = self.id();
        self.world_scope(|world| {
            change(world, actor);
            world.flush();
        });
        self
    }
}
