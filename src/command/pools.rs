use bevy::prelude::*;

use super::Operation;
use crate::{
    actor::{ActorEdited, Replica, operate, sealed::Sealed, submit},
    definition::PoolId,
    pool::{LevelsDropped, PoolError, PoolOperation, Pools, Transfer, bind_pools, edit_pools},
    timeline::{edit_effects, follow_pool_edits},
};

/// Operations on an actor's pools, as commands. They wait until the actor is ready, and mistakes are
/// logged once. For an answer within a system, use [`PoolsMut`](crate::PoolsMut).
pub trait PoolCommandsExt: Sealed {
    /// Queues [`PoolsMut::gain`](crate::PoolsMut::gain).
    fn gain_pool(&mut self, id: impl Into<PoolId>, amount: impl Into<Transfer>) -> &mut Self;

    /// Queues [`PoolsMut::drain`](crate::PoolsMut::drain).
    fn drain_pool(&mut self, id: impl Into<PoolId>, amount: impl Into<Transfer>) -> &mut Self;

    /// Queues [`PoolsMut::set`](crate::PoolsMut::set).
    fn set_pool(&mut self, id: impl Into<PoolId>, value: impl Into<Transfer>) -> &mut Self;

    /// Queues [`PoolsMut::spend`](crate::PoolsMut::spend).
    fn spend_pool(&mut self, id: impl Into<PoolId>, amount: impl Into<Transfer>) -> &mut Self;

    /// Gives the actor a pool, and [`Pools`] if it has none. Like gear, it does not wait for the actor
    /// to be ready.
    fn add_pool(&mut self, id: impl Into<PoolId>) -> &mut Self;

    /// Takes a pool away, unless the actor's kind has it. The pool leaves its levels, and keeps its
    /// value for when it is added again. Like `add_pool`, it does not wait.
    fn remove_pool(&mut self, id: impl Into<PoolId>) -> &mut Self;
}

impl PoolCommandsExt for EntityCommands<'_> {
    fn gain_pool(&mut self, id: impl Into<PoolId>, amount: impl Into<Transfer>) -> &mut Self {
        Operation::Pool(id.into(), PoolOperation::Gain, amount.into()).submit(self)
    }

    fn drain_pool(&mut self, id: impl Into<PoolId>, amount: impl Into<Transfer>) -> &mut Self {
        Operation::Pool(id.into(), PoolOperation::Drain, amount.into()).submit(self)
    }

    fn set_pool(&mut self, id: impl Into<PoolId>, value: impl Into<Transfer>) -> &mut Self {
        Operation::Pool(id.into(), PoolOperation::Set, value.into()).submit(self)
    }

    fn spend_pool(&mut self, id: impl Into<PoolId>, amount: impl Into<Transfer>) -> &mut Self {
        Operation::Pool(id.into(), PoolOperation::Spend, amount.into()).submit(self)
    }

    fn add_pool(&mut self, id: impl Into<PoolId>) -> &mut Self {
        self.try_insert_if_new(Pools::default());
        choose(self, id.into(), Pools::add_own);
        self
    }

    fn remove_pool(&mut self, id: impl Into<PoolId>) -> &mut Self {
        choose(self, id.into(), Pools::remove_own);
        self
    }
}

/// The operations of [`PoolCommandsExt`], done at once and with their results.
pub trait PoolWorldExt: Sealed {
    /// Does [`PoolsMut::gain`](crate::PoolsMut::gain).
    ///
    /// # Errors
    ///
    /// As for that.
    fn gain_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<f64, PoolError>;

    /// Does [`PoolsMut::drain`](crate::PoolsMut::drain).
    ///
    /// # Errors
    ///
    /// As for that.
    fn drain_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<f64, PoolError>;

    /// Does [`PoolsMut::set`](crate::PoolsMut::set).
    ///
    /// # Errors
    ///
    /// As for that.
    fn set_pool(
        &mut self,
        id: impl Into<PoolId>,
        value: impl Into<Transfer>,
    ) -> Result<f64, PoolError>;

    /// Does [`PoolsMut::spend`](crate::PoolsMut::spend).
    ///
    /// # Errors
    ///
    /// As for that.
    fn spend_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<(), PoolError>;
}

impl PoolWorldExt for EntityWorldMut<'_> {
    fn gain_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<f64, PoolError> {
        operate(self, |world, actor| {
            change(world, actor, id.into(), PoolOperation::Gain, amount.into())
        })
    }

    fn drain_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<f64, PoolError> {
        operate(self, |world, actor| {
            change(world, actor, id.into(), PoolOperation::Drain, amount.into())
        })
    }

    fn set_pool(
        &mut self,
        id: impl Into<PoolId>,
        value: impl Into<Transfer>,
    ) -> Result<f64, PoolError> {
        operate(self, |world, actor| {
            change(world, actor, id.into(), PoolOperation::Set, value.into())
        })
    }

    fn spend_pool(
        &mut self,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<(), PoolError> {
        operate(self, |world, actor| {
            change(world, actor, id.into(), PoolOperation::Spend, amount.into())
        })
        .map(drop)
    }
}

pub(super) fn change(
    world: &mut World,
    actor: Entity,
    id: PoolId,
    operation: PoolOperation,
    transfer: Transfer,
) -> Result<f64, PoolError> {
    let operate = |pools: Mut<Pools>| Pools::operate(pools, id, operation, transfer);
    let moved = edit_pools(world, actor, operate).ok_or(PoolError::NoPools)??;
    follow_pool_edits(world, actor);
    Ok(moved)
}

fn choose(actor: &mut EntityCommands, id: PoolId, change: fn(&mut Pools, PoolId)) {
    let entity = actor.id();
    actor.commands_mut().queue(move |world: &mut World| {
        if let Some(mut pools) = world.get_mut::<Pools>(entity) {
            change(&mut pools, id);
            bind_pools(world, entity);
            world.trigger(ActorEdited { entity });
        }
    });
}

/// Removes the effects of levels whose pools are gone, unless new pools hold them.
pub(crate) fn remove_dropped_levels(
    dropped: On<LevelsDropped>,
    replicas: Query<(), With<Replica>>,
    mut commands: Commands,
) {
    if replicas.contains(dropped.entity) {
        return;
    }
    let effects = dropped.effects.clone();
    submit(&mut commands.entity(dropped.entity), move |world, actor| {
        for id in effects {
            if !world
                .get(actor)
                .is_some_and(|pools| Pools::level_effects(pools).any(|it| it == id))
            {
                edit_effects(world, actor, |context| _ = context.remove(id.into(), None));
            }
        }
    });
}
