//! The system param for prices and income.

use std::time::Duration;

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    definition::{CooldownId, PoolId},
    ecs::{TimeScale, trial::Trials},
    engine::{
        Actors, Inputs,
        cooldown::{Bill, OnRefusal, Quantity, Quote},
        pool::{Income, Ledger, Neighbours, PoolStatus},
    },
    error::{CooldownError, PoolError, Unavailable},
};

/// Asks what things cost, and how fast pools fill. It only reads. [`buy`](crate::actor::ActorCommandsExt::buy) makes
/// the purchase, and [Prices and income](crate::manual::pools#prices-and-income) explains both.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn advise(In(account): In<Entity>, economy: Economy) -> Result {
///     info!("{:+} gold a second", economy.income(account, "gold")?.per_second);
///     if let Some(wait) = economy.price_of(account, "mine", 10)?.wait() {
///         info!("ten mines in {wait:?}");
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct Economy<'w, 's> {
    trials: Trials<'w, 's>,
}

impl Economy<'_, '_> {
    /// What one use of a cooldown costs now, also if it would be refused.
    ///
    /// # Errors
    ///
    /// If the cooldown is not defined, or the actor is not ready or has no [`Cooldowns`](crate::cooldown::Cooldowns).
    pub fn price(&self, actor: Entity, id: impl Into<CooldownId>) -> Result<Quote, CooldownError> {
        Ok(self.bill(actor, id.into())?.quote(&mut self.ledger()))
    }

    /// What so many uses cost together, when each may raise the price. It makes them on a copy of the actors that they
    /// reach, so it takes about as long as the purchase.
    ///
    /// # Errors
    ///
    /// As for [`price`](Self::price), or if there are more than [`Quantity::LIMIT`].
    pub fn price_of(
        &self,
        actor: Entity,
        id: impl Into<CooldownId>,
        count: u32,
    ) -> Result<Quote, CooldownError> {
        let bill = match count {
            1 => self.bill(actor, id.into())?,
            ..=Quantity::LIMIT => self.try_uses(actor, id.into(), count, OnRefusal::GoOn)?,
            _ => return Err(CooldownError::TooMany),
        };
        Ok(bill.quote(&mut self.ledger()))
    }

    /// How many [`Quantity::Most`] would buy. It works as [`price_of`](Self::price_of) does.
    ///
    /// # Errors
    ///
    /// As for [`price`](Self::price).
    pub fn affordable(
        &self,
        actor: Entity,
        id: impl Into<CooldownId>,
    ) -> Result<u32, CooldownError> {
        Ok(self
            .try_uses(actor, id.into(), Quantity::LIMIT, OnRefusal::Stop)?
            .count)
    }

    /// A pool's net rate, from its `regen`, the actor's ticks and those of the actors at its links, either way. It
    /// visits each of those.
    ///
    /// # Errors
    ///
    /// If the actor is not ready or lacks the pool, or that is not defined.
    pub fn income(&self, actor: Entity, id: impl Into<PoolId>) -> Result<Income, PoolError> {
        let id = id.into();
        self.pool(actor, id)
            .map(|_| self.ledger().income((actor, id)))
    }

    /// How long its [`income`](Self::income) takes to fill a pool. `None` if it never will.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn time_until_full(
        &self,
        actor: Entity,
        id: impl Into<PoolId>,
    ) -> Result<Option<Duration>, PoolError> {
        let id = id.into();
        let pool = self.pool(actor, id)?;
        Ok(match pool.max() {
            Some(max) if !pool.is_full() => {
                self.ledger()
                    .time_to_gain((actor, id), max - pool.value(), pool.time_until_full())
            }
            _ => pool.time_until_full(),
        })
    }

    fn ledger(&self) -> Ledger<'_> {
        Ledger::new(self, &self.trials.definitions)
    }

    fn pool(&self, actor: Entity, id: PoolId) -> Result<PoolStatus, PoolError> {
        self.trials
            .parts
            .get(actor)
            .or(Err(PoolError::LacksPool(id)))?;
        self.inputs_of(actor)
            .ok_or(Unavailable::NotReady)?
            .pools
            .ok_or(PoolError::LacksPool(id))?
            .get(id)
    }

    fn bill(&self, actor: Entity, id: CooldownId) -> Result<Bill, CooldownError> {
        let cooldowns = self
            .trials
            .parts
            .get(actor)
            .ok()
            .and_then(|(parts, _)| parts.cooldowns)
            .ok_or(CooldownError::NoCooldowns)?;
        Bill::of(
            cooldowns,
            id,
            self.inputs_of(actor).ok_or(Unavailable::NotReady)?,
        )
    }

    fn try_uses(
        &self,
        actor: Entity,
        id: CooldownId,
        most: u32,
        on_refusal: OnRefusal,
    ) -> Result<Bill, CooldownError> {
        self.bill(actor, id)?;
        self.trials
            .begin()
            .walk(actor, |walk| walk.use_many(id, most, on_refusal))
            .ok_or(Unavailable::NotReady)?
    }
}

impl Actors for Economy<'_, '_> {
    fn inputs_of(&self, id: Entity) -> Option<Inputs<'_>> {
        let (parts, marks) = self.trials.parts.get(id).ok()?;
        marks.held.is_none().then(|| Inputs {
            id,
            effects: parts.simulated.map(|own| &own.0),
            pools: parts.pools,
            links: marks.links,
            actors: Some(self),
            ..Inputs::of_stats(parts.stats)
        })
    }
}

impl Neighbours for Economy<'_, '_> {
    fn followers(&self, end: Entity) -> Vec<Entity> {
        let mut all = Vec::from_iter(
            self.trials
                .definitions
                .links()
                .flat_map(|link| self.trials.surroundings.followers(end, link)),
        );
        all.sort_unstable();
        all.into_iter().map(|(_, actor)| actor).collect()
    }

    fn speed(&self, actor: Entity) -> f64 {
        self.trials
            .timers
            .get(actor)
            .map_or(0.0, |(_, scale, _)| scale.map_or(1.0, TimeScale::factor))
    }
}
