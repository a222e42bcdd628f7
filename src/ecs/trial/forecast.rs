//! Finding when things would first happen, in a trial of an absence.

use std::time::Duration;

use bevy::{platform::collections::HashMap, prelude::*};

use super::Trials;
use crate::{
    definition::{EffectId, PoolId},
    engine::Notice,
    error::SkipError,
};

/// When things would first happen to an actor if the game were closed now: what a phone's notification needs.
///
/// A time is zero for what is so already, and `None` for what does not come within the horizon or the actor's cap.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast(HashMap<Milestone, Duration>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Milestone {
    Full(PoolId),
    Empty(PoolId),
    Started(EffectId),
    Ended(EffectId),
}

impl Forecast {
    /// Until a pool is full.
    pub fn until_full(&self, pool: impl Into<PoolId>) -> Option<Duration> {
        self.0.get(&Milestone::Full(pool.into())).copied()
    }

    /// Until a pool is empty.
    pub fn until_empty(&self, pool: impl Into<PoolId>) -> Option<Duration> {
        self.0.get(&Milestone::Empty(pool.into())).copied()
    }

    /// Until the actor has an effect. For the effect of a level, that is when the level is reached.
    pub fn until_started(&self, effect: impl Into<EffectId>) -> Option<Duration> {
        self.0.get(&Milestone::Started(effect.into())).copied()
    }

    /// Until an instance of an effect ends, for whatever reason.
    pub fn until_ended(&self, effect: impl Into<EffectId>) -> Option<Duration> {
        self.0.get(&Milestone::Ended(effect.into())).copied()
    }
}

impl Trials<'_, '_> {
    /// Tries an absence as long as `horizon`, by [`Trial::away`](super::Trial::away).
    ///
    /// ```
    /// # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
    /// fn remind(In(pet): In<Entity>, trials: Trials) -> Result {
    ///     if let Some(wait) = trials.forecast(pet, Duration::from_hours(24))?.until_started("hungry") {
    ///         info!("notify in {wait:?}");
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn forecast(&self, actor: Entity, horizon: Duration) -> Result<Forecast, SkipError> {
        let mut trial = self.begin();
        let pools = trial
            .pools(actor)
            .into_iter()
            .flat_map(|pools| pools.iter());
        let ends = pools.flat_map(|(id, pool)| {
            [
                pool.is_full().then_some(Milestone::Full(id)),
                pool.is_empty().then_some(Milestone::Empty(id)),
            ]
        });
        let so_now = ends.flatten().chain(
            trial
                .effects(actor)
                .map(|effect| Milestone::Started(effect.id())),
        );
        let mut times = HashMap::from_iter(so_now.map(|milestone| (milestone, Duration::ZERO)));
        let length = trial.be_away(actor, horizon)?;
        for (at, notice) in &trial.events {
            let (entity, milestone) = match notice {
                Notice::PoolFilled(filled) => (filled.entity, Milestone::Full(filled.id)),
                Notice::PoolEmptied(emptied) => (emptied.entity, Milestone::Empty(emptied.id)),
                Notice::EffectApplied(applied) => (applied.entity, Milestone::Started(applied.id)),
                Notice::EffectEnded(ended) => (ended.entity, Milestone::Ended(ended.id)),
                _ => continue,
            };
            if entity == actor {
                times
                    .entry(milestone)
                    .or_insert((length - at.before_end()).into());
            }
        }
        Ok(Forecast(times))
    }
}
