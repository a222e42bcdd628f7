//! A pool's value over time: a straight line, in exact arithmetic.
//!
//! In `span` nanoseconds it moves `span * regen / per` billionths. The remainder of that division is
//! carried, so any cutting of a span adds up to the same value. The carry has a sign, and the value
//! moves only once a whole billionth has built up. So a pool is empty or full at the very nanosecond
//! at which the exact line gets there, and not before.

use std::time::Duration;

use crate::definition::{Direction, PoolAmount};
use crate::time::{Span, mul_div};

/// One pool of one actor, as it is now. Its times are the actor's own, before any
/// [`TimeScale`](crate::actor::TimeScale).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoolStatus {
    pub(super) value: PoolAmount,
    pub(super) max: Option<PoolAmount>,
    /// Towards the next billionth above, in units of `1 / per`. It is within `-per..per`.
    pub(super) carry: i64,
    pub(super) regen: Regen,
    pub(super) delay: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Regen {
    pub(super) amount: PoolAmount,
    pub(super) direction: Direction,
    pub(super) per: Span,
}

impl Regen {
    pub(super) const NONE: Self = Self::new(PoolAmount::ZERO, Direction::Up, Span::NANOSECOND);

    pub(super) const fn new(amount: PoolAmount, direction: Direction, per: Span) -> Self {
        Self {
            amount,
            direction,
            per,
        }
    }

    pub(super) fn billionths_per_nanosecond(self) -> f64 {
        self.amount.approximate_billionths() / self.per.nanos() as f64
    }

    /// A time in which it moves less than `distance`, whatever the carry. It needs no wide division.
    #[inline]
    pub(super) fn time_before(self, distance: PoolAmount) -> Span {
        const SAFE: f64 = 1.0 - 1e-12;
        let nanos = (distance - PoolAmount::BILLIONTH).approximate_billionths()
            / self.billionths_per_nanosecond();
        Span::from((nanos * SAFE) as u64)
    }

    fn sign(self) -> i128 {
        match self.direction {
            Direction::Up => 1,
            Direction::Down => -1,
        }
    }
}

impl PoolStatus {
    /// What it holds. For "one every eight minutes", show this rounded down.
    pub fn value(&self) -> f64 {
        self.value.to_f64()
    }

    /// What it holds, to the billionth at any size.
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
        self.value.is_zero()
    }

    /// Whether it holds its `max` or more.
    pub fn is_full(&self) -> bool {
        self.max.is_some_and(|max| self.value >= max)
    }

    /// Its `regen`, for each second. It is the same while it is full, empty or delayed.
    pub fn regen_per_second(&self) -> f64 {
        self.regen.billionths_per_nanosecond() * self.regen.sign() as f64
    }

    /// How much longer a positive `regen` waits, after a drain or a cost.
    pub fn delay(&self) -> Duration {
        self.delay.into()
    }

    /// How long until it holds at least `amount`, by its current `regen` alone. Zero if it does, and
    /// `None` if it never will.
    pub fn time_until(&self, amount: f64) -> Option<Duration> {
        let amount = (amount <= PoolAmount::MAX.to_f64()).then(|| PoolAmount::new(amount))?;
        self.time_to_hold(amount)
    }

    /// As [`time_until`](Self::time_until), for its `max`.
    pub fn time_until_full(&self) -> Option<Duration> {
        self.time_to_hold(self.max?)
    }

    /// How long until it is empty, by its current `regen` alone. Zero if it is, and `None` if it
    /// never will be.
    pub fn time_until_empty(&self) -> Option<Duration> {
        self.time_to_move(Direction::Down, self.value)
            .map(Duration::from)
    }

    pub(crate) fn time_to_hold(&self, amount: PoolAmount) -> Option<Duration> {
        self.time_to_move(Direction::Up, amount - self.value)
            .map(Duration::from)
    }

    /// How far `regen` can move it before it is full or empty.
    #[inline]
    pub(super) fn room(&self, direction: Direction) -> PoolAmount {
        match direction {
            Direction::Up => self.max.unwrap_or(PoolAmount::MAX) - self.value,
            Direction::Down => self.value,
        }
    }

    /// The shortest span in which [`pass`](Self::pass) moves it this far.
    pub(super) fn time_to_move(&self, direction: Direction, distance: PoolAmount) -> Option<Span> {
        let Regen { amount, per, .. } = self.regen;
        if distance.is_zero() {
            return Some(Span::ZERO);
        }
        if amount.is_zero() || direction != self.regen.direction || distance > self.room(direction)
        {
            return None;
        }
        let (whole, remainder) = mul_div(distance.0, per.wide(), amount.0);
        let missing = remainder.cast_signed() - self.regen.sign() * i128::from(self.carry);
        let rounded_up = -(-missing).div_euclid(amount.0.cast_signed());
        let moving = Span::from_nanos(whole.saturating_add_signed(rounded_up));
        Some(if direction == Direction::Up {
            moving + self.delay
        } else {
            moving
        })
    }

    #[inline]
    pub(super) fn pass(&mut self, span: Span) {
        if !self.regen.amount.is_zero() && !span.is_zero() {
            self.regenerate(span);
        }
        self.delay = self.delay - span;
    }

    fn regenerate(&mut self, span: Span) {
        let Regen {
            amount,
            direction,
            per,
        } = self.regen;
        let moving = if direction == Direction::Up {
            span - self.delay
        } else {
            span
        };
        let room = self.room(direction);
        if room.is_zero() || moving.is_zero() {
            return;
        }
        let (whole, remainder) = mul_div(moving.wide(), amount.0, per.wide());
        let (sign, per) = (self.regen.sign(), i128::from(per.nanos()));
        let part = remainder.cast_signed() + sign * i128::from(self.carry);
        // A carry against the direction is used up first, and moves nothing back.
        let more = if (0..per).contains(&part) {
            0
        } else if whole == 0 {
            part / per
        } else {
            part.div_euclid(per)
        };
        let moved = PoolAmount(whole.saturating_add_signed(more)).min(room);
        self.carry = if moved == room {
            0
        } else {
            (sign * (part - more * per)) as i64
        };
        self.value = match direction {
            Direction::Up => self.value + moved,
            Direction::Down => self.value - moved,
        };
    }
}
