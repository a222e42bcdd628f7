//! The one counter of all that repeats.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::{Carry, Rate, Span};

/// The time left until something is due, running at a rate and starting over each period.
///
/// Effect ticks, recharges, countdowns and spawners all count with this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cycle {
    /// In the cycle's own time, before the rate.
    pub(crate) left: Span,
    pub(crate) carry: Carry,
    /// Read from a stat, so never saved.
    pub(crate) rate: Rate,
}

impl Cycle {
    pub(crate) fn new(left: Span, rate: Rate) -> Self {
        let carry = Carry::default();
        Self { left, carry, rate }
    }

    /// Lets `span` pass at the rate, and returns how many times the cycle came due.
    #[inline(always)]
    pub(crate) fn run(&mut self, span: Span, period: Span) -> u64 {
        let own = self.rate.convert(span, &mut self.carry);
        self.skip(own, period)
    }

    /// Takes nanoseconds of the cycle's own time off, and returns how many times it came due.
    #[inline]
    pub(crate) fn skip(&mut self, own: u128, period: Span) -> u64 {
        let Some(over) = own.checked_sub(self.left.wide()) else {
            self.left = Span::from_nanos(self.left.wide() - own);
            return 0;
        };
        if period.is_zero() {
            self.left = Span::ZERO;
            return u64::MAX;
        }
        // Wide division is slow, and a frame seldom holds two periods.
        let (further, into_next) = if over < period.wide() {
            (0, over)
        } else {
            (over / period.wide(), over % period.wide())
        };
        self.left = period - Span::from_nanos(into_next);
        u64::try_from(further + 1).unwrap_or(u64::MAX)
    }

    /// Lets `span` pass at the rate, and stops at zero. If it came due, returns the nanoseconds of
    /// its own time that were left over.
    #[inline]
    pub(crate) fn run_down(&mut self, span: Span) -> Option<u128> {
        let own = self.rate.convert(span, &mut self.carry);
        let overrun = own.checked_sub(self.left.wide());
        self.left = self.left - Span::from_nanos(own);
        overrun
    }

    /// How long until it is due at the current rate. `None` while it stands still.
    #[inline]
    pub(crate) fn until_due(&self) -> Option<Span> {
        self.rate.time_for(self.left, self.carry)
    }

    /// The cycle as it is after `span`, stopping at zero.
    pub(crate) fn after(mut self, span: Span) -> Self {
        self.run_down(span);
        self
    }
}

/// A span that is not zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Span", into = "Span")]
pub(crate) struct Period(pub(crate) Span);

/// Something that repeats was given a period of zero.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("a period must be longer than zero")]
#[non_exhaustive]
pub struct ZeroPeriod;

impl TryFrom<Span> for Period {
    type Error = ZeroPeriod;

    fn try_from(span: Span) -> Result<Self, ZeroPeriod> {
        (!span.is_zero()).then_some(Self(span)).ok_or(ZeroPeriod)
    }
}

impl From<Period> for Span {
    fn from(period: Period) -> Self {
        period.0
    }
}
