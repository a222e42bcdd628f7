//! What uses cost, and how long until that can be paid.

use std::time::Duration;

use bevy::ecs::entity::Entity;

use super::{check::refuse_longest, price::Price, set::Cooldowns};
use crate::definition::{Amount, CooldownId, PoolId};
use crate::engine::{Inputs, pool::Ledger};
use crate::error::{CooldownError, PoolError};

/// What a purchase would cost now. [`Economy`](crate::pool::Economy) gives one.
///
/// A wait is at today's income. It is `None` if the income is not positive, or the pool's `max` is too small.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quote {
    /// Each cost, with those of the cooldowns that it shares.
    pub costs: Vec<QuotedCost>,
    /// Why it would be refused, which need not be a cost.
    pub refusal: Option<CooldownError>,
}

/// What a purchase would take from one pool.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QuotedCost {
    /// The pool as the definition names it, such as "owner.gold".
    pub pool: PoolId,
    /// The actor that has it.
    pub payer: Entity,
    /// How much it takes.
    pub amount: f64,
    /// How much the pool lacks.
    pub missing: f64,
    /// How long the pool's [`Income`](crate::pool::Income) takes to bring that. `None` if it never will.
    pub wait: Option<Duration>,
}

impl Quote {
    /// Whether the purchase would succeed.
    pub fn can_buy(&self) -> bool {
        self.refusal.is_none()
    }

    /// How long until it would, at today's rates. `None` if waiting will not do.
    pub fn wait(&self) -> Option<Duration> {
        let other = match self.refusal {
            None | Some(CooldownError::Insufficient { .. }) => Duration::ZERO,
            Some(refusal) => refusal.wait()?,
        };
        self.costs
            .iter()
            .try_fold(other, |longest, cost| Some(longest.max(cost.wait?)))
    }
}

/// The costs of some uses together.
#[derive(Default)]
pub(crate) struct Bill {
    pub(crate) count: u32,
    items: Vec<Item>,
    /// The first, unless that was for a cost and a later one is not: then no amount would do.
    pub(crate) refusal: Option<CooldownError>,
}

struct Item {
    id: PoolId,
    place: (Entity, PoolId),
    amount: Amount,
}

impl Bill {
    /// For one use.
    pub(crate) fn of(
        cooldowns: &Cooldowns,
        id: CooldownId,
        inputs: Inputs,
    ) -> Result<Self, CooldownError> {
        let (mut bill, spent) = (Self::default(), cooldowns.spent_by(&[id])?);
        let price = cooldowns.price_of(&spent, inputs)?;
        bill.note_refusal(
            cooldowns
                .check_readiness(&spent, inputs)
                .and(price.check())
                .err(),
        );
        bill.add(&price, inputs.id);
        Ok(bill)
    }

    pub(super) fn note_refusal(&mut self, new: Option<CooldownError>) {
        if matches!(
            self.refusal,
            None | Some(CooldownError::Insufficient { .. })
        ) {
            self.refusal = new.or(self.refusal);
        }
    }

    pub(super) fn add(&mut self, price: &Price, buyer: Entity) {
        self.count += 1;
        for cost in &price.costs {
            let place = (cost.payer.unwrap_or(buyer), cost.pool);
            match self.items.iter_mut().find(|item| item.place == place) {
                Some(item) => item.amount += &cost.amount,
                None => self.items.push(Item {
                    id: cost.id,
                    place,
                    amount: cost.amount.clone(),
                }),
            }
        }
    }

    pub(super) fn amounts(&self) -> impl Iterator<Item = (PoolId, f64)> {
        self.items
            .iter()
            .map(|item| (item.id, item.amount.to_f64()))
    }

    /// Against what the pools hold now.
    pub(crate) fn quote(self, ledger: &mut Ledger) -> Quote {
        let (mut costs, mut lacks) = (Vec::new(), Vec::new());
        for Item { id, place, amount } in self.items {
            let mut cost = QuotedCost {
                pool: id,
                payer: place.0,
                amount: amount.to_f64(),
                missing: 0.0,
                wait: Some(Duration::ZERO),
            };
            let held = ledger
                .pools_of(place.0)
                .filter(|_| self.refusal.is_some())
                .map(|pools| pools.check_holds(place.1, &amount));
            if let Some(Err(PoolError::Insufficient { missing, wait, .. })) = held {
                (cost.missing, cost.wait) = (
                    missing.to_f64(),
                    ledger.time_to_gain(place, missing.to_f64(), wait),
                );
                lacks.push(CooldownError::Insufficient {
                    pool: id,
                    missing,
                    wait,
                });
            }
            costs.push(cost);
        }
        let refusal = match self.refusal {
            Some(CooldownError::Insufficient { .. }) => {
                refuse_longest(lacks.into_iter()).err().or(self.refusal)
            }
            other => other,
        };
        Quote { costs, refusal }
    }
}
