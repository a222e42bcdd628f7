//! A pool's value over time: a straight line, in exact arithmetic.
//!
//! In `span` nanoseconds it moves `span * regen / per` billionths. The remainder of that division is
//! carried, so any cutting of a span adds up to the same value. The carry has a sign, and the value
//! moves only once a whole billionth has built up. So a pool is empty or full at the very nanosecond
//! at which the exact line gets there, and not before.

use crate::definition::{Amount, Direction};
use crate::time::Span;

pub(super) struct Line<'a> {
    pub(super) value: Amount,
    pub(super) max: Option<&'a Amount>,
    /// Towards the next billionth above, in units of `1 / per`. It is within `-per..per`.
    pub(super) carry: i64,
    pub(super) regen: &'a Regen,
    pub(super) delay: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Regen {
    pub(super) amount: Amount,
    pub(super) direction: Direction,
    pub(super) per: Span,
}

impl Regen {
    pub(super) const NONE: Self = Self {
        amount: Amount::ZERO,
        direction: Direction::Up,
        per: Span::NANOSECOND,
    };

    pub(super) fn per_nanosecond(&self) -> f64 {
        self.amount.to_f64() / self.per.nanos() as f64
    }

    /// A time in which it moves less than `distance`, whatever the carry. It needs no wide division.
    #[inline]
    pub(super) fn time_before(&self, distance: &Amount) -> Span {
        const SAFE: f64 = 1.0 - 1e-12;
        Span::from(((distance.to_f64() * SAFE - 1e-9) / self.per_nanosecond()) as u64)
    }

    pub(super) fn sign(&self) -> i64 {
        match self.direction {
            Direction::Up => 1,
            Direction::Down => -1,
        }
    }
}

impl Line<'_> {
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.max.is_some_and(|max| self.value >= *max)
    }

    /// How far `regen` can move it before it is full or empty. `None` if there is no end that way.
    #[inline]
    pub(super) fn room(&self, direction: Direction) -> Option<Amount> {
        match direction {
            Direction::Up => self.max.map(|max| max - &self.value),
            Direction::Down => Some(self.value.clone()),
        }
    }

    /// The shortest span in which [`pass`](Self::pass) moves it this far.
    pub(super) fn time_to_move(&self, direction: Direction, distance: &Amount) -> Option<Span> {
        let Regen { amount, per, .. } = self.regen;
        if distance.is_zero() {
            return Some(Span::ZERO);
        }
        if amount.is_zero()
            || direction != self.regen.direction
            || self.room(direction).is_some_and(|room| *distance > room)
        {
            return None;
        }
        let moving = amount.time_for(distance, *per, self.regen.sign() * self.carry);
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
        let (moving, end) = match direction {
            Direction::Up => (
                span - self.delay,
                self.max.unwrap_or_else(|| Amount::most()),
            ),
            Direction::Down => (span, const { &Amount::ZERO }),
        };
        let is_at_end = |value: &Amount| {
            if *direction == Direction::Up {
                value >= end
            } else {
                value.is_zero()
            }
        };
        if moving.is_zero() || is_at_end(&self.value) {
            return;
        }
        let (mut moved, remainder) = amount.share(moving, *per);
        let (sign, per) = (self.regen.sign(), i128::from(per.nanos()));
        let mut part = i128::from(remainder) + i128::from(sign * self.carry);
        // A carry against the direction is used up first, and moves nothing back.
        if part >= per {
            moved += &Amount::BILLIONTH;
            part -= per;
        } else if part < 0 && !moved.is_zero() {
            moved = &moved - &Amount::BILLIONTH;
            part += per;
        }
        self.carry = sign * part as i64;
        match direction {
            Direction::Up => self.value += &moved,
            Direction::Down => self.value = &self.value - &moved,
        }
        if is_at_end(&self.value) {
            (self.value, self.carry) = (end.clone(), 0);
        }
    }
}
