//! What a use or a rule takes from pools: the actor's own, and those of the actors at its links.

use bevy::ecs::entity::Entity;
use smallvec::SmallVec;

use super::check::refuse_longest;
use crate::definition::{Amount, Definitions, Direction, Formula, PoolAddress, PoolId};
use crate::engine::{Inputs, pool::Movement};
use crate::error::{CooldownError, PoolError};
use crate::event::{EventTime, PoolCause};
use crate::time::Span;

pub(crate) struct Cost {
    /// `None` for the actor itself.
    pub(crate) payer: Option<Entity>,
    /// As the definition names it.
    pub(super) id: PoolId,
    pub(super) pool: PoolId,
    pub(super) amount: Amount,
    cause: PoolCause,
}

impl Cost {
    pub(crate) fn movement(self, at: EventTime) -> Movement {
        Movement {
            pool: self.pool,
            direction: Direction::Down,
            amount: self.amount,
            source: None,
            cause: self.cause,
            at,
        }
    }
}

#[derive(Default)]
pub(super) struct Price {
    pub(super) costs: SmallVec<[Cost; 2]>,
    /// The one that will last longest.
    refusal: Option<CooldownError>,
    /// A pool that lacks only dust, and when regeneration will have brought that.
    pub(super) dust: Option<(PoolId, Span)>,
}

impl Price {
    /// Adds the `cost` of one cooldown or rule. Each must be affordable together with all before it.
    #[inline]
    pub(super) fn add(
        &mut self,
        costs: &[(PoolId, Formula)],
        cause: PoolCause,
        inputs: Inputs,
        definitions: &Definitions,
    ) {
        // One list names each pool once, but two links may lead to the same.
        let mut earlier = self.costs.len();
        for (id, formula) in costs {
            let PoolAddress { link, pool } = definitions.address(*id);
            let (payer, pools) = match link.map(|link| inputs.end(link).ok_or(link)) {
                None => (None, inputs.pools),
                Some(Ok(end)) => ((end.id != inputs.id).then_some(end.id), end.pools),
                Some(Err(link)) => {
                    self.refuse(CooldownError::LacksLink(link));
                    continue;
                }
            };
            let Some(pools) = pools else {
                self.refuse(CooldownError::LacksPool(*id));
                continue;
            };
            earlier = if link.is_some() { usize::MAX } else { earlier };
            let amount = pools.amount_in(pool, inputs.value(formula));
            let (mut total, mut same_cause) = (amount.clone(), None);
            for other in self
                .costs
                .iter_mut()
                .take(earlier)
                .filter(|other| (other.payer, other.pool) == (payer, pool))
            {
                total += &other.amount;
                same_cause = same_cause.or((other.cause == cause).then_some(other));
            }
            match same_cause {
                Some(other) => other.amount += &amount,
                None => self.costs.push(Cost {
                    payer,
                    id: *id,
                    pool,
                    amount,
                    cause,
                }),
            }
            match pools.check_holds(pool, &total) {
                Ok(wait) => self.dust = self.dust.or(wait.map(|wait| (*id, wait))),
                Err(PoolError::Insufficient { missing, wait, .. }) => {
                    self.refuse(CooldownError::Insufficient {
                        pool: *id,
                        missing,
                        wait,
                    })
                }
                Err(_) => self.refuse(CooldownError::LacksPool(*id)),
            }
        }
    }

    /// The costs of some causes, by pool.
    pub(super) fn amounts(
        &self,
        counts: impl Fn(PoolCause) -> bool,
    ) -> impl Iterator<Item = (PoolId, f64)> {
        self.costs
            .iter()
            .filter(move |cost| counts(cost.cause))
            .map(|cost| (cost.pool, cost.amount.to_f64()))
    }

    fn refuse(&mut self, refusal: CooldownError) {
        self.refusal = refuse_longest(self.refusal.into_iter().chain([refusal])).err();
    }

    #[inline]
    pub(super) fn check(&self) -> Result<(), CooldownError> {
        self.refusal.map_or(Ok(()), Err)
    }

    #[inline]
    pub(super) fn into_costs(self) -> impl Iterator<Item = Cost> {
        self.costs.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::Rig;

    #[test]
    fn a_rules_cost_is_paid_with_its_cooldowns_or_not_at_all() {
        let mut rig = Rig::new(
            r#"(
            pools: {"mana": (start: 14), "count": ()},
            cooldowns: {"gate": (cost: {"mana": 2})},
            effects: {"proc": (duration: 9, on: [
                (when: Signal("sure"), cooldown: "gate", cost: {"mana": 3}, do: [Gain("count", 1)]),
                (when: Signal("never"), cost: {"mana": 3}, chance: 0, do: [Gain("count", 1)]),
            ])},
        )"#,
        );
        rig.apply("hero", "proc");
        ["never", "sure", "sure", "sure"]
            .into_iter()
            .for_each(|id| rig.signal("hero", id));
        assert_eq!(
            [rig.pool("hero", "mana"), rig.pool("hero", "count")],
            [4.0, 2.0]
        );
    }
}
