//! Reading, spending and giving back an actor's charges.

use std::time::Duration;

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    CooldownError, CooldownReady, CooldownStatus, Cooldowns,
    inputs::{Inputs, rate},
    recharge::Recharge,
};
use crate::{
    actor::{EffectSummary, EventTime, Unavailable},
    definition::{CooldownDefinition, CooldownId, Definitions, Direction, Readers},
    pool::{Movement, PoolCause, Pools},
    stat::Stats,
    step::{Consequence, Use},
    time::{Cycle, Rate, Span},
};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(crate) enum CooldownOperation {
    /// With its target.
    Use(Option<Entity>),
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
    /// The one way in which a cooldown is changed. It trips change detection only if
    /// something has changed, and returns the event for charges that came back.
    #[inline]
    pub(crate) fn operate(
        &mut self,
        actor: Entity,
        id: CooldownId,
        operation: CooldownOperation,
    ) -> Result<Option<CooldownReady>, CooldownError> {
        self.follow_stats();
        let quiet = self.cooldowns.bypass_change_detection();
        let inputs = Inputs::from((self.stats, self.effects, self.pools.as_deref()));
        let ready = match operation {
            CooldownOperation::Use(_) => self.use_together(&[id], EventTime::NOW).map(|()| None),
            CooldownOperation::Start => quiet.start(id, inputs).map(|()| None),
            CooldownOperation::Reset => quiet.shorten(actor, id, None, inputs),
            CooldownOperation::Shorten(by) => quiet.shorten(actor, id, Some(by.into()), inputs),
        }?;
        self.cooldowns.set_changed();
        Ok(ready)
    }

    /// Reads the rates and the pools again, if the stats have changed since they were last settled.
    #[inline]
    pub(super) fn follow_stats(&mut self) {
        let (quiet, stats) = (self.cooldowns.bypass_change_detection(), self.stats);
        let may_be_stale = quiet.timer.is_due()
            || stats.is_none_or(|it| it.has_changed_for(Readers::RECHARGE_RATES));
        if may_be_stale && quiet.update_rates(stats) {
            self.cooldowns.set_changed();
        }
        (self.pools.iter_mut()).for_each(|it| Pools::follow_if_stale(it.reborrow(), stats));
    }

    pub(super) fn inputs(&self) -> Inputs<'_> {
        (self.stats, self.effects, self.pools.as_deref()).into()
    }

    /// Spends their charges and pays their costs, all or nothing. The costs go by the first.
    #[inline]
    pub(super) fn use_together(
        &mut self,
        ids: &[CooldownId],
        at: EventTime,
    ) -> Result<(), CooldownError> {
        let inputs = Inputs::from((self.stats, self.effects, self.pools.as_deref()));
        let costs = self.cooldowns.check(ids, inputs)?;
        self.cooldowns.spend(ids, inputs)?;
        if let Some(pools) = &mut self.pools {
            for (pool, amount) in costs {
                let (direction, cause) = (Direction::Down, PoolCause::Cost(ids[0]));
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
        Ok(())
    }

    /// What is left to do after an operation that has succeeded, if it was a use that has a `do` or
    /// that a rule waits for.
    #[inline]
    pub(crate) fn consequence(
        &self,
        id: CooldownId,
        operation: CooldownOperation,
    ) -> Option<Consequence> {
        let CooldownOperation::Use(target) = operation else {
            return None;
        };
        (self.cooldowns.definition(id)?.has_consequences)
            .then_some(Consequence::Used(Use { id, target }))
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
        let definition = self.look_up(id)?;
        let max_charges = self.max_charges(definition, Inputs { stats, ..default() });
        let recharge = self.recharge(id);
        let full = Cycle::new(Span::ZERO, Rate::ONE);
        Ok(CooldownStatus {
            cycle: recharge.map_or(full, |recharge| self.cycle_now(recharge, definition)),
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

    /// Spends a charge of each cooldown, and of each that they share.
    pub(super) fn spend(
        &mut self,
        ids: &[CooldownId],
        inputs: Inputs,
    ) -> Result<(), CooldownError> {
        let spent = SmallVec::<[_; 4]>::from_iter(self.spent_by(ids)?.iter().map(|it| it.id()));
        spent.into_iter().try_for_each(|id| self.start(id, inputs))
    }

    /// Spends a charge, or with none left starts the recharge over.
    pub(super) fn start(&mut self, id: CooldownId, inputs: Inputs) -> Result<(), CooldownError> {
        let definition = self.look_up(id)?;
        let charges = self.max_charges(definition, inputs);
        let (total, cycle) = match definition.schedule {
            Some(schedule) => (schedule.period().into(), self.until_reset(schedule)),
            None => {
                let total = self.duration(definition, inputs);
                (total, Cycle::new(total, rate(definition, inputs.stats)))
            }
        };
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
        if by.is_some() && definition.schedule.is_some() {
            return Ok(None);
        }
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
