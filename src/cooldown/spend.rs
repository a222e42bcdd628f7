//! Reading, spending and giving back an actor's charges.

use std::{iter, time::Duration};

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    CooldownError, CooldownReady, CooldownStatus, Cooldowns,
    check::Costs,
    inputs::{Inputs, rate},
    recharge::Recharge,
};
use crate::{
    actor::{EffectSummary, EventTime, Unavailable},
    definition::{CooldownDefinition, CooldownId, Definitions, Direction, Readers},
    pool::{Movement, PoolCause, Pools},
    stat::Stats,
    time::{Cycle, Rate, Span},
};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(crate) enum CooldownOperation {
    Use,
    Start,
    Reset,
    Shorten(Duration),
}

/// All that using a cooldown reads and changes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct CooldownUser {
    pub(super) cooldowns: &'static mut Cooldowns,
    pub(super) stats: Option<&'static Stats>,
    pub(super) effects: Option<&'static EffectSummary>,
    pub(super) pools: Option<&'static mut Pools>,
}

impl CooldownUserItem<'_, '_> {
    /// The one way in which the game changes a cooldown. It trips change detection only if
    /// something has changed, and returns the event for charges that came back.
    #[inline]
    pub(crate) fn operate(
        &mut self,
        actor: Entity,
        id: CooldownId,
        operation: CooldownOperation,
    ) -> Result<Option<CooldownReady>, CooldownError> {
        let (quiet, stats) = (self.cooldowns.bypass_change_detection(), self.stats);
        let may_be_stale = quiet.timer.is_due()
            || stats.is_none_or(|it| it.has_changed_for(Readers::RECHARGE_RATES));
        let rate_changed = may_be_stale && quiet.update_rates(stats);
        (self.pools.iter_mut()).for_each(|it| Pools::follow_if_stale(it.reborrow(), stats));
        let inputs = Inputs::from((stats, self.effects, self.pools.as_deref()));
        let mut costs = Costs::new();
        let result = match operation {
            CooldownOperation::Use => quiet.check(id, inputs).and_then(|to_pay| {
                costs = to_pay;
                quiet.spend(id, inputs).map(|()| None)
            }),
            CooldownOperation::Start => quiet.start(id, inputs).map(|()| None),
            CooldownOperation::Reset => quiet.shorten(actor, id, None, inputs),
            CooldownOperation::Shorten(by) => quiet.shorten(actor, id, Some(by.into()), inputs),
        };
        if let Some(pools) = &mut self.pools {
            let (direction, cause, at) = (Direction::Down, PoolCause::Cost(id), EventTime::NOW);
            for (pool, amount) in costs {
                pools.apply(Movement {
                    pool,
                    direction,
                    amount,
                    source: None,
                    cause,
                    at,
                });
            }
        }
        if rate_changed || result.is_ok() {
            self.cooldowns.set_changed();
        }
        result
    }

    /// Whether a cost has been paid that the game has yet to hear of.
    pub(crate) fn has_paid(&self) -> bool {
        self.pools
            .as_deref()
            .is_some_and(Pools::has_unannounced_events)
    }
}

impl Cooldowns {
    /// The charges and the remaining time of one cooldown, leaving aside those that it shares.
    ///
    /// # Errors
    ///
    /// If the cooldown is not defined, or the definitions have not loaded.
    pub fn status(&self, id: impl Into<CooldownId>) -> Result<CooldownStatus, CooldownError> {
        self.status_with(id.into(), None)
    }

    /// `stats` may be newer than its own copy of them.
    pub(super) fn status_with(
        &self,
        id: CooldownId,
        stats: Option<&Stats>,
    ) -> Result<CooldownStatus, CooldownError> {
        let max_charges = self.max_charges(self.look_up(id)?, Inputs { stats, ..default() });
        let recharge = self.recharge(id);
        let full = Cycle::new(Span::ZERO, Rate::ONE);
        Ok(CooldownStatus {
            cycle: recharge.map_or(full, |recharge| recharge.cycle.after(self.pending_time())),
            total: recharge.map_or(Span::ZERO, |recharge| recharge.total),
            charges: max_charges.saturating_sub(recharge.map_or(0, |recharge| recharge.spent)),
            max_charges,
        })
    }

    pub(super) fn recharge(&self, id: CooldownId) -> Option<&Recharge> {
        self.running.iter().find(|recharge| recharge.id == id)
    }

    /// Every defined cooldown with its status, as written. Empty until the definitions have loaded.
    pub fn iter(&self) -> impl Iterator<Item = (CooldownId, CooldownStatus)> {
        let defined = self.definitions.iter().flat_map(Definitions::cooldowns);
        defined.filter_map(|it| Some((it.id(), self.status(it.id()).ok()?)))
    }

    pub(super) fn look_up(&self, id: CooldownId) -> Result<&CooldownDefinition, CooldownError> {
        let all = self.definitions.as_ref().ok_or(Unavailable::NotReady)?;
        (all.cooldown(id)).ok_or_else(|| all.unknown_cooldown(id).into())
    }

    /// Spends a charge of a cooldown and of each that it shares.
    pub(super) fn spend(&mut self, id: CooldownId, inputs: Inputs) -> Result<(), CooldownError> {
        let shares = SmallVec::<[_; 4]>::from_slice(&self.look_up(id)?.shares);
        iter::once(id)
            .chain(shares)
            .try_for_each(|id| self.start(id, inputs))
    }

    /// Spends a charge, or with none left starts the recharge over.
    pub(super) fn start(&mut self, id: CooldownId, inputs: Inputs) -> Result<(), CooldownError> {
        let definition = self.look_up(id)?;
        let charges = self.max_charges(definition, inputs);
        let total = self.duration(definition, inputs);
        let cycle = Cycle::new(total, rate(definition, inputs.stats));
        self.edit(|running| match running.iter_mut().find(|r| r.id == id) {
            Some(recharge) if recharge.spent < charges => recharge.spent += 1,
            _ if total.is_zero() => {}
            Some(recharge) => (recharge.total, recharge.cycle) = (total, cycle),
            None => {
                let at = running.partition_point(|other| other.id < id);
                running.insert(
                    at,
                    Recharge {
                        id,
                        spent: 1,
                        total,
                        cycle,
                    },
                );
            }
        });
        Ok(())
    }

    /// Takes time off before the rate, or with `None` all of it.
    pub(super) fn shorten(
        &mut self,
        entity: Entity,
        id: CooldownId,
        by: Option<Span>,
        inputs: Inputs,
    ) -> Result<Option<CooldownReady>, CooldownError> {
        let definition = self.look_up(id)?;
        let charges = self.max_charges(definition, inputs);
        let next = self.duration(definition, inputs);
        Ok(self.edit(|running| {
            let recharge = running.iter_mut().find(|recharge| recharge.id == id)?;
            let laps = by.map_or(u64::MAX, |by| recharge.cycle.skip(by.wide(), next));
            let count = recharge.regain(laps, next);
            (count > 0).then(|| CooldownReady {
                entity,
                id,
                count,
                charges: charges.saturating_sub(recharge.spent),
            })
        }))
    }
}
