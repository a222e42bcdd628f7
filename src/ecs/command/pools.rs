//! The system param that changes pools at once.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::perform::queue_rest;
use crate::{
    definition::PoolId,
    ecs::{Replica, reaction::Held},
    engine::{
        Operation, Refusal,
        pool::{PoolOperation, PoolStatus, Pools, Transfer},
        stat::Stats,
    },
    error::{PoolError, Unavailable},
    event::{EventTime, PoolCause},
};

type PoolUser = (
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
    actors: Query<'w, 's, PoolUser, Allow<Disabled>>,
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
        how: PoolOperation,
        transfer: Transfer,
    ) -> Result<f64, PoolError> {
        let result = match self.actors.get_mut(actor) {
            Err(_) => Err(PoolError::NoPools),
            Ok((.., true)) => Err(Unavailable::Remote.into()),
            Ok((_, _, true, _)) => Err(Unavailable::NotReady.into()),
            Ok((mut pools, stats, ..)) => {
                let quiet = pools.bypass_change_detection();
                quiet.follow_changed(stats);
                let moved = quiet.operate((id, how, transfer), PoolCause::Game, EventTime::NOW);
                moved.inspect(|_| pools.set_changed())
            }
        };
        let rest = result.map(|_| None).map_err(Refusal::from);
        queue_rest(
            &mut self.commands,
            (actor, Operation::Pool(id, how, transfer)),
            rest,
        );
        result
    }
}
