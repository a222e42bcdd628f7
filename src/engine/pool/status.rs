//! One pool as the game reads it.

use std::time::Duration;

use super::line::{Line, Regen};
use crate::definition::{Amount, Direction, PoolAmount};
use crate::time::Span;

/// One pool of one actor, as it is now. Its times are the actor's own, before any
/// [`TimeScale`](crate::actor::TimeScale).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoolStatus {
    pub(super) value: PoolAmount,
    max: Option<PoolAmount>,
    carry: i64,
    regen: (PoolAmount, Direction, Span),
    delay: Span,
}

impl From<Line<'_>> for PoolStatus {
    #[inline]
    fn from(
        Line {
            value,
            max,
            carry,
            regen,
            delay,
        }: Line,
    ) -> Self {
        let regen = ((&regen.amount).into(), regen.direction, regen.per);
        Self {
            value: (&value).into(),
            max: max.map(Into::into),
            carry,
            regen,
            delay,
        }
    }
}

impl PoolStatus {
    /// What it holds. For "one every eight minutes", show this rounded down.
    pub fn value(&self) -> f64 {
        self.value.to_f64()
    }

    /// What it holds, with more digits than an `f64` has.
    pub fn exact_value(&self) -> PoolAmount {
        self.value
    }

    /// The most that it holds, if it has a `max`.
    pub fn max(&self) -> Option<f64> {
        self.max.map(PoolAmount::to_f64)
    }

    /// Its fraction of `max`: above 1 if it is overfilled, and 0 with no `max` or one of 0.
    pub fn fraction(&self) -> f32 {
        let max = self.max().filter(|&max| max > 0.0);
        max.map_or(0.0, |max| (self.value() / max) as f32)
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.value == PoolAmount::default()
    }

    /// Whether it holds its `max` or more.
    pub fn is_full(&self) -> bool {
        self.max.is_some_and(|max| self.value >= max)
    }

    /// Its `regen`, for each second. It is the same while it is full, empty or delayed.
    pub fn regen_per_second(&self) -> f64 {
        let regen = self.regen();
        regen.amount.to_f64() * (1e9 / regen.per.nanos() as f64) * regen.sign() as f64
    }

    /// How much longer a positive `regen` waits, after a drain or a cost.
    pub fn delay(&self) -> Duration {
        self.delay.into()
    }

    /// How long until it holds at least `amount`, by its current `regen` alone. Zero if it does, and
    /// `None` if it never will.
    pub fn time_until(&self, amount: f64) -> Option<Duration> {
        self.time_to_move(
            Direction::Up,
            (amount <= f64::MAX).then(|| &Amount::new(amount) - &self.value.into())?,
        )
    }

    /// As [`time_until`](Self::time_until), for its `max`.
    pub fn time_until_full(&self) -> Option<Duration> {
        self.time_to_move(Direction::Up, &Amount::from(self.max?) - &self.value.into())
    }

    /// How long until it is empty, by its current `regen` alone. Zero if it is, and `None` if it
    /// never will be.
    pub fn time_until_empty(&self) -> Option<Duration> {
        self.time_to_move(Direction::Down, self.value.into())
    }

    /// All that is no consequence of the definitions and the stats.
    pub(crate) fn state(&self) -> (u128, i64, Span) {
        (self.value.to_bits(), self.carry, self.delay)
    }

    fn regen(&self) -> Regen {
        let (amount, direction, per) = self.regen;
        Regen {
            amount: amount.into(),
            direction,
            per,
        }
    }

    fn time_to_move(&self, direction: Direction, distance: Amount) -> Option<Duration> {
        let max = self.max.map(Amount::from);
        let line = Line {
            value: self.value.into(),
            max: max.as_ref(),
            carry: self.carry,
            regen: &self.regen(),
            delay: self.delay,
        };
        line.time_to_move(direction, &distance).map(Duration::from)
    }
}
