//! Reading, spending and giving back an actor's charges.

use std::{iter, time::Duration};

use bevy::prelude::*;

use super::{
    CooldownError, CooldownReady, CooldownStatus, Cooldowns,
    inputs::{InputsItem, rate},
    recharge::Recharge,
};
use crate::{
    actor::Unavailable,
    definition::{CooldownDefinition, CooldownId, Definitions, Readers, Variable},
    stat::{Stats, stat_value},
    time::{Cycle, Rate, Span},
};

#[derive(Clone, Copy)]
pub(crate) enum CooldownOperation {
    Use,
    Start,
    Reset,
    Shorten(Duration),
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
        let max_charges = self.max_charges(look_up(self.definitions()?, id)?, stats);
        let recharge = self.recharge(id);
        let full = Cycle::new(Span::ZERO, Rate::ONE);
        Ok(CooldownStatus {
            cycle: recharge.map_or(full, |recharge| recharge.cycle.after(self.pending_time())),
            total: recharge.map_or(Span::ZERO, |recharge| recharge.total),
            charges: max_charges.saturating_sub(recharge.map_or(0, |recharge| recharge.spent)),
            max_charges,
        })
    }

    fn recharge(&self, id: CooldownId) -> Option<&Recharge> {
        self.running.iter().find(|recharge| recharge.id == id)
    }

    #[inline]
    fn max_charges(&self, of: &CooldownDefinition, stats: Option<&Stats>) -> u32 {
        of.charges_for(|variable| match variable {
            Variable::Stat(stat) if stats.is_some() => stat_value(stats, stat),
            Variable::Stat(stat) => self.stats.value(stat),
            other => other.default_value(),
        })
    }

    /// Every defined cooldown with its status, as written. Empty until the definitions have loaded.
    pub fn iter(&self) -> impl Iterator<Item = (CooldownId, CooldownStatus)> {
        let defined = self.definitions.iter().flat_map(Definitions::cooldowns);
        defined.filter_map(|it| Some((it.id(), self.status(it.id()).ok()?)))
    }

    /// The one way in which the game changes a cooldown. It trips change detection only if
    /// something has changed, and returns the event for charges that came back.
    #[inline]
    pub(crate) fn operate(
        mut cooldowns: Mut<Self>,
        actor: Entity,
        id: CooldownId,
        operation: CooldownOperation,
        inputs: InputsItem,
    ) -> Result<Option<CooldownReady>, CooldownError> {
        let quiet = cooldowns.bypass_change_detection();
        let stats = inputs.stats;
        let may_be_stale = quiet.timer.is_due()
            || stats.is_none_or(|it| it.has_changed_for(Readers::RECHARGE_RATES));
        let rate_changed = may_be_stale && quiet.update_rates(stats);
        let result = match operation {
            CooldownOperation::Use => (quiet.check(id, stats))
                .and_then(|()| quiet.spend(id, inputs))
                .map(|()| None),
            CooldownOperation::Start => quiet.start(id, inputs).map(|()| None),
            CooldownOperation::Reset => quiet.shorten(actor, id, None, inputs),
            CooldownOperation::Shorten(by) => quiet.shorten(actor, id, Some(by.into()), inputs),
        };
        if rate_changed || result.is_ok() {
            cooldowns.set_changed();
        }
        result
    }

    fn definitions(&self) -> Result<&Definitions, CooldownError> {
        (self.definitions.as_ref()).ok_or(Unavailable::NotReady.into())
    }

    pub(super) fn check(&self, id: CooldownId, stats: Option<&Stats>) -> Result<(), CooldownError> {
        let definitions = self.definitions()?;
        let mut longest = None;
        for recharge in with_shares(look_up(definitions, id)?).filter_map(|id| self.recharge(id)) {
            let id = recharge.id;
            let max_charges = self.max_charges(look_up(definitions, id)?, stats);
            // More may be spent than a formula now gives, and those come back first.
            if let Some(surplus) = recharge.spent.checked_sub(max_charges) {
                let mut cycle = recharge.cycle.after(self.pending_time());
                cycle.left = cycle.left + recharge.total * surplus;
                let wait = cycle.until_due().map(Duration::from);
                let order = wait.unwrap_or(Duration::MAX);
                if longest.is_none_or(|(before, _)| order > before) {
                    longest = Some((order, CooldownError::Cooling { id, wait }));
                }
            }
        }
        longest.map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Spends a charge of a cooldown and of each that it shares.
    pub(super) fn spend(
        &mut self,
        id: CooldownId,
        inputs: InputsItem,
    ) -> Result<(), CooldownError> {
        let definitions = self.definitions()?.clone();
        with_shares(look_up(&definitions, id)?).try_for_each(|id| self.start(id, inputs))
    }

    /// Spends a charge, or with none left starts the recharge over.
    pub(super) fn start(
        &mut self,
        id: CooldownId,
        inputs: InputsItem,
    ) -> Result<(), CooldownError> {
        let definition = look_up(self.definitions()?, id)?;
        let charges = self.max_charges(definition, inputs.stats);
        let total = inputs.duration(definition);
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
        inputs: InputsItem,
    ) -> Result<Option<CooldownReady>, CooldownError> {
        let definition = look_up(self.definitions()?, id)?;
        let charges = self.max_charges(definition, inputs.stats);
        let next = inputs.duration(definition);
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

fn look_up(all: &Definitions, id: CooldownId) -> Result<&CooldownDefinition, CooldownError> {
    (all.cooldown(id)).ok_or_else(|| all.unknown_cooldown(id).into())
}

fn with_shares(definition: &CooldownDefinition) -> impl Iterator<Item = CooldownId> {
    iter::once(definition.id()).chain(definition.shares.iter().copied())
}
