//! Whether a cooldown can be used: its charges, then what blocks it, then its costs. Those of the
//! cooldowns that it shares count too. Of several refusals of one sort, the longest is given.

use std::{iter, ptr, time::Duration};

use smallvec::SmallVec;

use super::set::Cooldowns;
use crate::definition::{CooldownDefinition, CooldownId, Key, PoolAmount, PoolId};
use crate::engine::Inputs;
use crate::error::{CooldownError, PoolError};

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

    /// Whether a use would succeed.
    pub(crate) fn check(&self, id: CooldownId, inputs: Inputs) -> Result<(), CooldownError> {
        self.check_all(&self.spent_by(&[id])?, inputs).map(drop)
    }

    /// Returns what a use would cost, given all that it spends.
    #[inline]
    pub(super) fn check_all(
        &self,
        spent: &[&CooldownDefinition],
        inputs: Inputs,
    ) -> Result<Costs, CooldownError> {
        let all = || spent.iter().copied();
        refuse_longest(all().filter_map(|own| self.cooling(own, inputs)))?;
        refuse_longest(
            all()
                .filter(|own| !own.blocked_by.is_empty())
                .flat_map(|own| blocks(own, inputs)),
        )?;
        let mut costs = Costs::new();
        for own in all() {
            // One cooldown names each pool once.
            let earlier = costs.len();
            for &(pool, ref cost) in &own.cost.0 {
                let number = inputs.value(cost);
                let amount = inputs
                    .pools
                    .map_or(PoolAmount::ZERO, |pools| pools.amount_in(pool, number));
                match costs[..earlier]
                    .iter_mut()
                    .find(|(other, _)| *other == pool)
                {
                    Some((_, sum)) => *sum = *sum + amount,
                    None => costs.push((pool, amount)),
                }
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

    #[inline]
    fn cooling(&self, definition: &CooldownDefinition, inputs: Inputs) -> Option<CooldownError> {
        let (id, recharge) = (definition.id(), self.recharge(definition.id())?);
        // More may be spent than a formula now gives, and those come back first.
        let surplus = recharge.spent.checked_sub(inputs.max_charges(definition))?;
        let mut cycle = self.cycle_now(recharge);
        if definition.schedule.is_none() {
            cycle.left = cycle.left + recharge.total * surplus;
        }
        Some(CooldownError::Cooling {
            id,
            wait: cycle.until_due().map(Duration::from),
        })
    }
}

/// Oldest instance first.
fn blocks(definition: &CooldownDefinition, inputs: Inputs) -> impl Iterator<Item = CooldownError> {
    inputs.effects.into_iter().flat_map(move |effects| {
        let slots = effects.slots_of_any(definition.blocked_by.iter().copied().map(Key::Tag));
        slots.into_iter().filter_map(move |slot| {
            let (id, by) = (definition.id(), effects[slot].acting()?);
            let tag = *definition
                .blocked_by
                .iter()
                .find(|tag| by.tags.contains(tag))?;
            let wait = effects[slot].until_end(effects.now()).map(Duration::from);
            Some(CooldownError::Blocked {
                id,
                by: by.id(),
                tag,
                wait,
            })
        })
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
