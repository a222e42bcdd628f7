//! Whether a cooldown can be used: its charges, then what blocks it, then its costs. Those of the
//! cooldowns that it shares count too. Of several refusals of one sort, the longest is given.

use std::{iter, ptr, time::Duration};

use smallvec::SmallVec;

use super::{CooldownError, Cooldowns, inputs::Inputs};
use crate::{
    definition::{CooldownDefinition, CooldownId, PoolAmount, PoolId},
    pool::PoolError,
};

/// What a use takes from each pool.
pub(super) type Costs = SmallVec<[(PoolId, PoolAmount); 2]>;

impl Cooldowns {
    /// The cooldowns of which a use of these spends a charge, each once.
    #[inline]
    pub(super) fn spent_by(
        &self,
        ids: &[CooldownId],
    ) -> Result<SmallVec<[&CooldownDefinition; 4]>, CooldownError> {
        let mut all = SmallVec::<[&CooldownDefinition; 4]>::new();
        for &id in ids {
            let own = self.look_up(id)?;
            for spent in
                iter::once(own).chain(own.shares.iter().filter_map(|&id| self.definition(id)))
            {
                if !all.iter().any(|&other| ptr::eq(other, spent)) {
                    all.push(spent);
                }
            }
        }
        Ok(all)
    }

    /// Returns what using these together would cost.
    #[inline]
    pub(super) fn check(&self, ids: &[CooldownId], inputs: Inputs) -> Result<Costs, CooldownError> {
        self.check_all(&self.spent_by(ids)?, inputs)
    }

    /// As [`check`](Self::check), given all that the use spends.
    #[inline]
    pub(super) fn check_all(
        &self,
        spent: &[&CooldownDefinition],
        inputs: Inputs,
    ) -> Result<Costs, CooldownError> {
        let all = || spent.iter().copied();
        refuse_longest(all().filter_map(|it| self.cooling(it, inputs)))?;
        if !inputs.effects.is_empty() {
            refuse_longest(all().flat_map(|it| blocks(it, inputs)))?;
        }
        let mut costs = Costs::new();
        for (pool, cost) in all().flat_map(|it| &it.cost.0) {
            let number = cost.evaluate(|variable| inputs.read(variable));
            let amount = inputs
                .pools
                .map_or(PoolAmount::ZERO, |pools| pools.amount_in(*pool, number));
            match costs.iter_mut().find(|(other, _)| other == pool) {
                Some((_, sum)) => *sum = *sum + amount,
                None => costs.push((*pool, amount)),
            }
        }
        refuse_longest(costs.iter().filter_map(|&(pool, amount)| {
            match inputs.pools.map(|pools| pools.check_holds(pool, amount)) {
                Some(Ok(())) => None,
                Some(Err(PoolError::Insufficient { missing, wait, .. })) => {
                    Some(CooldownError::Insufficient {
                        pool,
                        missing,
                        wait,
                    })
                }
                _ => Some(CooldownError::LacksPool(pool)),
            }
        }))?;
        Ok(costs)
    }

    fn cooling(&self, definition: &CooldownDefinition, inputs: Inputs) -> Option<CooldownError> {
        let (id, recharge) = (definition.id(), self.recharge(definition.id())?);
        // More may be spent than a formula now gives, and those come back first.
        let surplus = recharge.spent.checked_sub(inputs.max_charges(definition))?;
        let mut cycle = self.cycle_now(recharge, definition);
        if definition.schedule.is_none() {
            cycle.left = cycle.left + recharge.total * surplus;
        }
        let wait = cycle.until_due().map(Duration::from);
        Some(CooldownError::Cooling { id, wait })
    }
}

fn blocks(definition: &CooldownDefinition, inputs: Inputs) -> impl Iterator<Item = CooldownError> {
    inputs
        .effects
        .iter()
        .filter(|it| it.is_acting)
        .filter_map(|effect| {
            let tag = *definition
                .blocked_by
                .iter()
                .find(|tag| effect.definition.tags.contains(tag))?;
            let (id, by, wait) = (definition.id(), effect.definition.id(), effect.until_end);
            Some(CooldownError::Blocked { id, by, tag, wait })
        })
}

/// The first one wins a tie.
#[inline]
fn refuse_longest(refusals: impl Iterator<Item = CooldownError>) -> Result<(), CooldownError> {
    let wait = |refusal: &CooldownError| refusal.wait().unwrap_or(Duration::MAX);
    let longest = refusals.reduce(|first, next| {
        if wait(&next) > wait(&first) {
            next
        } else {
            first
        }
    });
    longest.map_or(Ok(()), Err)
}
