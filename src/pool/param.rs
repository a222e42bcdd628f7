use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{PoolError, PoolOperation, PoolStatus, Pools, Transfer, log::announce_log};
use crate::{
    actor::{
        ActorEdited, Held, Replica, Unavailable, announce_direct_change, is_alive, log_error_once,
    },
    definition::PoolId,
    stat::Stats,
};

type Actor = (
    &'static mut Pools,
    Option<&'static Stats>,
    Has<Held>,
    Has<Replica>,
);

/// Changes the pools of any actor, with the answer inside the calling system. Events and levels follow
/// when the system's commands are applied, before any time passes.
///
/// It reads [`Stats`]. A system that also uses cooldowns takes [`Combat`](crate::actor::Combat) instead.
/// Mistakes such as a misspelt id are logged once, as well as returned.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn bite(In((wolf, hero)): In<(Entity, Entity)>, mut pools: PoolsMut) -> Result {
///     let taken = pools.drain(hero, "health", Transfer::new(12.0).source(wolf))?;
///     pools.gain(wolf, "health", taken / 2.0)?;
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct PoolsMut<'w, 's> {
    actors: Query<'w, 's, Actor, Allow<Disabled>>,
    commands: Commands<'w, 's>,
}

impl PoolsMut<'_, '_> {
    /// The actor's [`Pools::get`].
    ///
    /// # Errors
    ///
    /// As for that, or if the actor has no [`Pools`], or has yet to be restored and aged.
    pub fn get(&self, actor: Entity, id: impl Into<PoolId>) -> Result<PoolStatus, PoolError> {
        match self.actors.get(actor).or(Err(PoolError::NoPools))? {
            (_, _, true, _) => Err(Unavailable::NotReady.into()),
            (pools, ..) => pools.get(id),
        }
    }

    /// Adds to a pool, and returns how much it took. One that the actor lacks takes nothing.
    ///
    /// # Errors
    ///
    /// If the amount is negative or not finite, the pool is not defined, or the actor is unavailable
    /// or has no [`Pools`].
    pub fn gain(
        &mut self,
        actor: Entity,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<f64, PoolError> {
        self.change(actor, id.into(), PoolOperation::Gain, amount.into())
    }

    /// Takes from a pool, and the rest from those that it spills to. Returns how much all of them gave.
    ///
    /// # Errors
    ///
    /// As for [`gain`](Self::gain).
    pub fn drain(
        &mut self,
        actor: Entity,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<f64, PoolError> {
        self.change(actor, id.into(), PoolOperation::Drain, amount.into())
    }

    /// Sets what a pool holds, as far as it can, with no delay or spill. Returns how far it moved:
    /// below zero if that was down.
    ///
    /// # Errors
    ///
    /// As for [`gain`](Self::gain), or if the actor lacks the pool.
    pub fn set(
        &mut self,
        actor: Entity,
        id: impl Into<PoolId>,
        value: impl Into<Transfer>,
    ) -> Result<f64, PoolError> {
        self.change(actor, id.into(), PoolOperation::Set, value.into())
    }

    /// Takes all of an amount from a pool, or nothing.
    ///
    /// # Errors
    ///
    /// With how much is missing and how long to wait, or as for [`set`](Self::set).
    pub fn spend(
        &mut self,
        actor: Entity,
        id: impl Into<PoolId>,
        amount: impl Into<Transfer>,
    ) -> Result<(), PoolError> {
        self.change(actor, id.into(), PoolOperation::Spend, amount.into())
            .map(drop)
    }

    fn change(
        &mut self,
        actor: Entity,
        id: PoolId,
        operation: PoolOperation,
        transfer: Transfer,
    ) -> Result<f64, PoolError> {
        let result = match self.actors.get_mut(actor) {
            Err(_) => Err(PoolError::NoPools),
            Ok((.., true)) => Err(Unavailable::Remote.into()),
            Ok((_, _, true, _)) => Err(Unavailable::NotReady.into()),
            Ok((mut pools, stats, ..)) => {
                Pools::follow_if_stale(pools.reborrow(), stats);
                Pools::operate(pools, id, operation, transfer)
            }
        };
        match result {
            Ok(_) => {
                (self.commands).queue(move |world: &mut World| report_direct_change(world, actor))
            }
            Err(PoolError::Insufficient { .. }) => {}
            Err(error) => (self.commands)
                .queue(move |world: &mut World| log_pool_mistake(world, actor, error)),
        }
        result
    }
}

/// Sends the events of what a system has done to an actor's pools, and crosses their levels.
pub(crate) fn report_direct_change(world: &mut World, entity: Entity) {
    announce_direct_change(world, entity, |world| {
        if announce_log(world, entity) {
            world.trigger(ActorEdited { entity });
            world.flush();
        }
    });
}

pub(crate) fn log_pool_mistake(world: &World, actor: Entity, error: PoolError) {
    match error {
        PoolError::Insufficient { .. }
        | PoolError::LacksPool(_)
        | PoolError::Unavailable(Unavailable::NotReady) => {}
        // Without the value, which could differ each time.
        PoolError::InvalidAmount(_) => log_error_once(
            world,
            "a pool was not changed: an amount must be finite and not negative",
        ),
        _ if is_alive(world, actor) => {
            log_error_once(world, format_args!("a pool was not changed: {error}"))
        }
        _ => {}
    }
}
