//! Gains, drains and costs.

use bevy::ecs::entity::Entity;

use super::{
    log::PoolLog,
    set::Pools,
    state::{Pace, PoolState},
};
use crate::definition::{Direction, PoolAmount, PoolId};
use crate::engine::Walk;
use crate::error::PoolError;
use crate::event::{EventTime, Phase, PoolCause};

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

#[derive(Clone, Copy, Debug)]
pub(crate) enum PoolOperation {
    Gain,
    Drain,
    Set,
    Spend,
}

/// One gain, drain or cost, checked.
#[derive(Clone, Copy)]
pub(crate) struct Movement {
    pub(crate) pool: PoolId,
    pub(crate) direction: Direction,
    pub(crate) amount: PoolAmount,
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
        let amount = self.amount_in(pool, amount);
        let movement = |direction, amount| Movement {
            pool,
            direction,
            amount,
            source,
            cause,
            at,
        };
        let moved = match (operation, self.get(pool)) {
            (PoolOperation::Gain, Ok(_) | Err(PoolError::LacksPool(_))) => {
                self.apply(movement(Direction::Up, amount))
            }
            (PoolOperation::Drain, Ok(_) | Err(PoolError::LacksPool(_))) => {
                self.apply(movement(Direction::Down, amount))
            }
            (_, Err(error)) => return Err(error),
            (PoolOperation::Spend, Ok(_)) => {
                self.check_holds(pool, amount)?;
                self.apply(movement(Direction::Down, amount))
            }
            (PoolOperation::Set, Ok(status)) if amount >= status.value => {
                self.move_one(&movement(Direction::Up, amount - status.value), |_| {})
            }
            (PoolOperation::Set, Ok(status)) => {
                let down = movement(Direction::Down, status.value - amount);
                return Ok(-self.move_one(&down, |_| {}).to_f64());
            }
        };
        Ok(moved.to_f64())
    }

    /// The amount that a number stands for. What the pool holds may have more digits than an `f64`, so
    /// the number that it reads as stands for all of it.
    #[inline]
    pub(crate) fn amount_in(&self, id: PoolId, number: f64) -> PoolAmount {
        // Below a million, an `f64` tells all amounts apart.
        if number < 1e6 {
            return PoolAmount::new(number);
        }
        let all = self.status(id).filter(|status| status.value() == number);
        all.map_or_else(|| PoolAmount::new(number), |status| status.value)
    }

    #[inline]
    pub(in crate::engine) fn check_holds(
        &self,
        id: PoolId,
        amount: PoolAmount,
    ) -> Result<(), PoolError> {
        let found = self
            .0
            .states
            .find(id)
            .and_then(|state| Some((state.status(self.0.now())?, state.pace)));
        let (status, pace) = found.ok_or_else(|| self.why_missing(id))?;
        let missing = if pace.is_still() {
            amount
        } else {
            amount - status.value
        };
        if missing.is_zero() {
            return Ok(());
        }
        Err(PoolError::Insufficient {
            pool: id,
            missing,
            wait: status.time_to_hold(amount),
        })
    }

    /// Gains, or drains and spills. Returns how much moved, in all pools together.
    pub(crate) fn apply(&mut self, mut movement: Movement) -> PoolAmount {
        if movement.direction == Direction::Up {
            return self.move_one(&movement, |_| {});
        }
        let wanted = movement.amount;
        loop {
            movement.amount = movement.amount - self.move_one(&movement, PoolState::start_delay);
            if movement.amount.is_zero() {
                break;
            }
            match self.spill_of(movement.pool) {
                Some(next) => movement.pool = next,
                None => break,
            }
        }
        wanted - movement.amount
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

    /// Moves one pool as far as it can go, and returns how far that is.
    #[inline]
    fn move_one(&mut self, movement: &Movement, then: impl FnOnce(&mut PoolState)) -> PoolAmount {
        let slot = self
            .0
            .states
            .slot(movement.pool)
            .filter(|_| !movement.amount.is_zero());
        slot.map_or(PoolAmount::ZERO, |slot| {
            self.edit(slot, movement.at, |state, log| {
                let moved = state.move_by(movement, log);
                then(state);
                moved
            })
        })
    }
}

impl PoolState {
    fn start_delay(&mut self) {
        if let Some(definition) = self.definition.as_ref().filter(|_| !self.pace.is_still()) {
            self.delay = definition.delay_span();
        }
    }

    fn move_by(&mut self, movement: &Movement, log: &mut PoolLog) -> PoolAmount {
        let Some(before) = self.unfrozen() else {
            return PoolAmount::ZERO;
        };
        let mut after = before;
        let end = match movement.direction {
            Direction::Up => {
                after.value = (before.value + movement.amount).min(self.capacity());
                self.capacity()
            }
            Direction::Down => {
                after.value = before.value - movement.amount;
                PoolAmount::ZERO
            }
        };
        if after.value == end {
            after.carry = 0;
        }
        self.was_moved = true;
        let reached = self.commit(&before, &after);
        let moved = (after.value - before.value).max(before.value - after.value);
        log.changed(movement, moved, after.value);
        if let Some(end) = reached {
            log.reached(movement.at, movement.pool, end, movement.source);
        }
        moved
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
        let (pools, at) = (
            self.actor.pools.as_mut(),
            self.step.event_time(Phase::Consequences),
        );
        let moved =
            pools
                .ok_or(PoolError::NoPools)?
                .operate((id, operation, transfer), cause, at)?;
        self.follow_moved_pools();
        Ok(moved)
    }

    /// Follows a gain, a drain or a cost.
    #[inline]
    pub(in crate::engine) fn follow_moved_pools(&mut self) {
        self.step.changed.pools = true;
        self.plan_moved_pools();
    }
}

#[cfg(test)]
mod tests {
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
}
