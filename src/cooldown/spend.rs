//! Reading, spending and giving back an actor's charges.

use std::{iter, time::Duration};

use bevy::prelude::*;

use super::{
    CooldownError, CooldownReady, CooldownStatus, Cooldowns, component::duration,
    recharge::Recharge,
};
use crate::{
    actor::Unavailable,
    definition::{CooldownDefinition, CooldownId, Definitions},
    stat::{Stats, factor},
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
        let id = id.into();
        let max_charges = look_up(self.definitions()?, id)?.charges();
        let recharge = self.running.iter().find(|recharge| recharge.id == id);
        let full = Cycle::new(Span::ZERO, Rate::ONE);
        Ok(CooldownStatus {
            cycle: recharge.map_or(full, |recharge| recharge.cycle.after(self.pending_time())),
            total: recharge.map_or(Span::ZERO, |recharge| recharge.total),
            charges: max_charges.saturating_sub(recharge.map_or(0, |recharge| recharge.spent)),
            max_charges,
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
        stats: Option<&Stats>,
    ) -> Result<Option<CooldownReady>, CooldownError> {
        let quiet = cooldowns.bypass_change_detection();
        let rate_changed = quiet.update_rates(stats);
        let result = match operation {
            CooldownOperation::Use => (quiet.check(id))
                .and_then(|()| quiet.spend(id, stats))
                .map(|()| None),
            CooldownOperation::Start => quiet.start(id, stats).map(|()| None),
            CooldownOperation::Reset => quiet.shorten(actor, id, None, stats),
            CooldownOperation::Shorten(by) => quiet.shorten(actor, id, Some(by.into()), stats),
        };
        if rate_changed || result.is_ok() {
            cooldowns.set_changed();
        }
        result
    }

    fn definitions(&self) -> Result<&Definitions, CooldownError> {
        (self.definitions.as_ref()).ok_or(Unavailable::NotReady.into())
    }

    pub(super) fn check(&self, id: CooldownId) -> Result<(), CooldownError> {
        let mut longest = None;
        for id in with_shares(look_up(self.definitions()?, id)?) {
            let status = self.status(id)?;
            let wait = status.remaining_at_rate();
            let order = wait.unwrap_or(Duration::MAX);
            if status.charges == 0 && longest.is_none_or(|(before, _)| order > before) {
                longest = Some((order, CooldownError::Cooling { id, wait }));
            }
        }
        longest.map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Spends a charge of a cooldown and of each that it shares.
    pub(super) fn spend(
        &mut self,
        id: CooldownId,
        stats: Option<&Stats>,
    ) -> Result<(), CooldownError> {
        let definitions = self.definitions()?.clone();
        with_shares(look_up(&definitions, id)?).try_for_each(|id| self.start(id, stats))
    }

    /// Spends a charge, or with none left starts the recharge over.
    pub(super) fn start(
        &mut self,
        id: CooldownId,
        stats: Option<&Stats>,
    ) -> Result<(), CooldownError> {
        let definitions = self.definitions()?;
        let definition = look_up(definitions, id)?;
        let charges = definition.charges();
        let total = duration(definition, stats, definitions);
        let cycle = Cycle::new(total, factor(definition.rate, stats, definitions));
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
        stats: Option<&Stats>,
    ) -> Result<Option<CooldownReady>, CooldownError> {
        let definitions = self.definitions()?;
        let definition = look_up(definitions, id)?;
        let (charges, next) = (
            definition.charges(),
            duration(definition, stats, definitions),
        );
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
