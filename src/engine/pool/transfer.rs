//! Gains, drains and costs.

use std::{iter, mem};

use bevy::ecs::entity::Entity;

use super::{
    line::Line,
    log::PoolLog,
    set::Pools,
    state::{Mover, Pace, PoolState},
};
use crate::definition::{Amount, Direction, PoolId};
use crate::engine::Walk;
use crate::error::PoolError;
use crate::event::{EventTime, PoolCause};
use crate::time::Span;

/// An amount to gain, drain, set or spend, with who causes that. A plain number converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Transfer {
    pub(crate) amount: f64,
    pub(crate) source: Option<Entity>,
}

impl Transfer {
    /// This amount, from no source.
    pub fn new(amount: f64) -> Self {
        Self {
            amount,
            source: None,
        }
    }

    /// Says who causes it. The events pass that on.
    pub fn source(mut self, source: impl Into<Option<Entity>>) -> Self {
        self.source = source.into();
        self
    }
}

impl From<f64> for Transfer {
    fn from(amount: f64) -> Self {
        Self::new(amount)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PoolOperation {
    Gain,
    Drain,
    Set,
    Spend,
}

/// One gain, drain or cost, checked.
pub(crate) struct Movement {
    pub(crate) pool: PoolId,
    pub(crate) direction: Direction,
    pub(crate) amount: Amount,
    pub(crate) source: Option<Entity>,
    pub(crate) cause: PoolCause,
    pub(crate) at: EventTime,
}

impl Pools {
    /// The one way in which the game or a rule changes a pool. It returns how much moved.
    pub(crate) fn operate(
        &mut self,
        (pool, operation, Transfer { amount, source }): (PoolId, PoolOperation, Transfer),
        cause: PoolCause,
        at: EventTime,
    ) -> Result<f64, PoolError> {
        if !(0.0..=f64::MAX).contains(&amount) {
            return Err(PoolError::InvalidAmount(amount));
        }
        let amount = if operation == PoolOperation::Gain {
            Amount::new(amount)
        } else {
            self.amount_in(pool, amount)
        };
        let movement = |direction, amount| Movement {
            pool,
            direction,
            amount,
            source,
            cause,
            at,
        };
        let value = || {
            self.line(pool)
                .map(|line| line.value)
                .ok_or_else(|| self.why_missing(pool))
        };
        let moved = match (operation, value()) {
            (PoolOperation::Gain, Ok(_) | Err(PoolError::LacksPool(_))) => {
                self.apply(movement(Direction::Up, amount))
            }
            (PoolOperation::Drain, Ok(_) | Err(PoolError::LacksPool(_))) => {
                self.apply(movement(Direction::Down, amount))
            }
            (_, Err(error)) => return Err(error),
            (PoolOperation::Spend, Ok(_)) => {
                self.check_holds(pool, &amount)?;
                self.apply(movement(Direction::Down, amount))
            }
            (PoolOperation::Set, Ok(value)) if amount >= value => {
                self.move_one(&movement(Direction::Up, &amount - &value), None)
                    .0
            }
            (PoolOperation::Set, Ok(value)) => {
                return Ok(-self
                    .move_one(&movement(Direction::Down, &value - &amount), None)
                    .0
                    .to_f64());
            }
        };
        Ok(moved.to_f64())
    }

    /// The amount that a number stands for in a drain or a cost. What the pool holds may have more digits than an
    /// `f64`, so the number that it reads as stands for all of it.
    #[inline]
    pub(crate) fn amount_in(&self, id: PoolId, number: f64) -> Amount {
        // Below a million, an `f64` tells all amounts apart.
        let line = (number >= 1e6).then(|| self.line(id)).flatten();
        line.map(|line| line.value)
            .filter(|value| value.to_f64() == number)
            .unwrap_or_else(|| Amount::new(number))
    }

    /// Whether a cost can be paid. If it lacks only dust, it can, and this gives the time in which regeneration
    /// would bring that.
    #[inline]
    pub(in crate::engine) fn check_holds(
        &self,
        id: PoolId,
        amount: &Amount,
    ) -> Result<Option<Span>, PoolError> {
        let found = self
            .0
            .states
            .find(id)
            .and_then(|state| Some((state.line(self.0.now())?, state.pace)));
        let (line, pace) = found.ok_or_else(|| self.why_missing(id))?;
        let missing = if pace.is_still() {
            amount.clone()
        } else {
            amount - &line.value
        };
        if missing.is_zero() {
            return Ok(None);
        }
        let wait = line.time_to_move(Direction::Up, &(amount - &line.value));
        if missing.is_dust_of(amount) {
            return Ok(wait);
        }
        Err(PoolError::Insufficient {
            pool: id,
            missing: (&missing).into(),
            wait: wait.map(Into::into),
        })
    }

    /// Gains, or drains and spills. Returns how much moved, in all pools together.
    #[inline]
    pub(crate) fn apply(&mut self, mut movement: Movement) -> Amount {
        let (mut moved, mut rest) = self.move_one(&movement, Some(&movement.amount));
        let mut whole = None;
        while movement.direction == Direction::Down
            && !rest.is_zero()
            && let Some(next) = self.spill_of(movement.pool)
        {
            movement.pool = next;
            let before = mem::replace(&mut movement.amount, rest);
            let spilt = self.move_one(&movement, Some(whole.get_or_insert(before)));
            moved += &spilt.0;
            rest = spilt.1;
        }
        moved
    }

    /// Where a drain goes on. A frozen pool spills nothing.
    pub(super) fn spill_of(&self, id: PoolId) -> Option<PoolId> {
        match self
            .0
            .states
            .find(id)
            .and_then(|state| Some((state, state.definition.as_ref()?)))
        {
            Some((state, definition)) => definition.spill.filter(|_| state.pace != Pace::Frozen),
            None => self.0.definitions.as_ref()?.pool(id)?.spill,
        }
    }

    /// The last of the actor's pools that a drain of this one can reach.
    pub(in crate::engine) fn last_of_spill(&self, id: PoolId) -> Option<PoolId> {
        iter::successors(Some(id), |&id| self.spill_of(id))
            .filter(|&id| self.0.states.slot(id).is_some())
            .last()
    }

    pub(in crate::engine) fn is_empty(&self, id: PoolId) -> bool {
        self.line(id).is_none_or(|line| line.value.is_zero())
    }

    /// Moves one pool as far as it can go. Returns how far that is, and what did not fit. `whole` is the amount
    /// of a gain or a drain before any spill, and `None` for a value that is set.
    #[inline]
    fn move_one(&mut self, movement: &Movement, whole: Option<&Amount>) -> (Amount, Amount) {
        let slot = self
            .0
            .states
            .slot(movement.pool)
            .filter(|_| !movement.amount.is_zero());
        let moved = slot.and_then(|slot| {
            self.edit(slot, movement.at, |state, log| {
                state.move_by(movement, whole, log)
            })
        });
        moved.unwrap_or_else(|| (Amount::ZERO, movement.amount.clone()))
    }
}

impl PoolState {
    fn move_by(
        &mut self,
        movement: &Movement,
        whole: Option<&Amount>,
        log: &mut PoolLog,
    ) -> Option<(Amount, Amount)> {
        let line = self.unfrozen()?;
        let (before, amount) = ((line.value.is_zero(), line.is_full()), &movement.amount);
        let Line { value: old, .. } = line;
        let (mut new, end) = match movement.direction {
            Direction::Up => (&old + amount, self.capacity()),
            Direction::Down => (&old - amount, const { &Amount::ZERO }),
        };
        let is_dust = |miss: &Amount| whole.is_some_and(|whole| miss.is_dust_of(whole));
        let is_at_end = match movement.direction {
            // Without a `max` the end is far away, and a large number.
            Direction::Up => {
                new >= *end || self.max.as_ref() == Some(end) && is_dust(&(end - &new))
            }
            Direction::Down => new.is_zero() || is_dust(&new),
        };
        let (mut moved, mut excess) = (amount.clone(), Amount::ZERO);
        if is_at_end {
            new = end.clone();
            moved = (&new - &old).max(&old - &new);
            excess = Some(amount - &moved)
                .filter(|excess| !is_dust(excess))
                .unwrap_or_default();
            self.carry = 0;
        }
        if let Some(definition) = self
            .definition
            .as_ref()
            .filter(|_| whole.is_some() && movement.direction == Direction::Down)
        {
            self.delay = definition.delay_span();
        }
        self.mover = Mover::Other;
        log.changed(movement, &moved, &excess, &new);
        if let Some(end) = self.commit(new, before) {
            log.reached(movement.at, movement.pool, end, movement.source);
        }
        Some((moved, excess))
    }
}

impl Walk<'_> {
    pub(in crate::engine) fn change_pool(
        &mut self,
        id: PoolId,
        operation: PoolOperation,
        transfer: Transfer,
        cause: PoolCause,
    ) -> Result<f64, PoolError> {
        self.catch_up_pool_named(id);
        let pools = self.actor.pools.as_mut().ok_or(PoolError::NoPools)?;
        let moved = pools.operate(
            (id, operation, transfer),
            cause,
            self.engine.timeline.event_time,
        )?;
        self.follow_moved_pools();
        Ok(moved)
    }

    /// For a tick or a cost, which has seen to it that the pool is exact. Returns how much moved.
    #[inline]
    pub(in crate::engine) fn move_pool(&mut self, movement: Movement) -> Amount {
        let moved = self.actor.pools.as_mut().map(|pools| pools.apply(movement));
        self.follow_moved_pools();
        moved.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use crate::definition::Amount;
    use crate::engine::Done;
    use crate::engine::pool::Transfer;
    use crate::engine::rig::Rig;
    use crate::event::{PoolCause, PoolChanged, PoolEmptied};

    const SHIELDED: &str = r#"(
        pools: {"shield": (max: 50, spill: "health"), "health": (max: 100, regen: 1, delay: 5)},
        cooldowns: {"bash": (cost: {"shield": 30})},
    )"#;

    #[test]
    fn a_drain_spills_and_a_cost_does_not() {
        let mut rig = Rig::new(SHIELDED);
        rig.drain("hero", "shield", 0.25);
        rig.drain("hero", "shield", 29.75);
        assert!(rig.try_use("hero", "bash").is_err());
        rig.take::<PoolChanged>();
        let orc = rig.id("orc");
        let taken = rig.drain("hero", "shield", Transfer::new(45.0).source(orc));
        assert_eq!(
            (
                taken,
                rig.pool("hero", "shield"),
                rig.pool("hero", "health")
            ),
            (Done::Amount(45.0), 0.0, 75.0)
        );

        let told = |it: PoolChanged| {
            (
                it.id.as_str(),
                it.amount,
                it.excess,
                it.value,
                it.source,
                it.cause,
            )
        };
        assert_eq!(
            Vec::from_iter(rig.take().into_iter().map(told)),
            [
                ("shield", -20.0, -25.0, 0.0, Some(orc), PoolCause::Game),
                ("health", -25.0, 0.0, 75.0, Some(orc), PoolCause::Game)
            ]
        );
        assert_eq!(rig.take::<PoolEmptied>()[0].source, Some(orc));
        rig.play("6");
        assert_eq!(rig.pool("hero", "health"), 76.0);
    }

    #[test]
    fn three_thirds_are_a_whole_and_spill_nothing() {
        let mut rig = Rig::new(
            r#"(
            pools: {"health": (max: 100), "mana": (max: 200, regen: 1, spill: "health")},
            cooldowns: {"cut": (do: [Drain("health", "100 / 3")]), "zap": (cost: {"mana": "200 / 3"}), "burn": (do: [Drain("mana", "200 / 3")])},
        )"#,
        );
        for (name, id, left) in [
            ("a", "cut", [0.0, 200.0]),
            ("b", "zap", [100.0, 0.0]),
            ("c", "burn", [100.0, 0.0]),
        ] {
            (0..3).for_each(|_| rig.try_use(name, id).unwrap());
            assert_eq!(["health", "mana"].map(|pool| rig.pool(name, pool)), left);
        }
    }

    #[test]
    fn idle_numbers_are_exact() {
        let mut rig = Rig::new(
            r#"(pools: {"gold": (regen: 1e297)}, cooldowns: {"shed": (cost: {"gold": 1e300})})"#,
        );
        rig.gain("hero", "gold", 7.0);
        rig.away("999");
        assert!(rig.try_use("hero", "shed").is_err());
        rig.away("2");
        rig.try_use("hero", "shed").unwrap();
        let gold = rig.actor("hero").pools.line("gold".into()).unwrap().value;
        assert_eq!(&gold - &Amount::new(1e297), Amount::new(7.0));
    }

    #[test]
    fn only_a_drain_of_what_a_pool_reads_as_takes_all_its_digits() {
        let mut rig = Rig::new(
            r#"(
            pools: {"gold": ()},
            effects: {
                "fine": (duration: 0, tick: (amount: 1e12, drains: "gold")),
                "ruin": (duration: 0, magnitude: "pool.gold", tick: (drains: "gold")),
            },
        )"#,
        );
        [1e20, 5000.0, 1e20]
            .into_iter()
            .for_each(|amount| _ = rig.gain("a", "gold", amount));
        [1.9e20, 1e19]
            .into_iter()
            .for_each(|amount| _ = rig.drain("a", "gold", amount));
        for (name, effect) in [("b", "fine"), ("c", "ruin")] {
            rig.gain(name, "gold", 1e12 + 4.0);
            rig.apply(name, effect);
        }
        assert_eq!(
            ["a", "b", "c"].map(|name| rig.pool(name, "gold")),
            [5000.0, 4.0, 0.0]
        );
    }
}
