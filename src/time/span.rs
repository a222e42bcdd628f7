//! The engine's unit of time.

use std::{
    fmt,
    num::NonZeroU64,
    ops::{Add, Mul, Sub},
    time::Duration,
};

use serde::{Deserialize, Serialize};

/// Whole nanoseconds, saturating at zero and at about 292 years.
///
/// Stored plus one, so that `Option<Span>` (`None` is "for ever") is no larger than a `u64`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "u64", into = "u64")]
pub(crate) struct Span(NonZeroU64);

impl Span {
    pub(crate) const ZERO: Self = Self::from_nanos(0);
    pub(crate) const NANOSECOND: Self = Self::from_nanos(1);

    #[inline]
    pub(crate) const fn from_nanos(nanos: u128) -> Self {
        const LONGEST: u128 = i64::MAX as u128;
        let nanos = if nanos < LONGEST { nanos } else { LONGEST };
        Self(NonZeroU64::MIN.saturating_add(nanos as u64))
    }

    #[inline]
    pub(crate) const fn nanos(self) -> u64 {
        self.0.get() - 1
    }

    #[inline]
    pub(crate) const fn wide(self) -> u128 {
        self.nanos() as u128
    }

    #[inline]
    pub(crate) fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    /// This span's share of `whole`, from 0 to 1. A share of nothing is 0.
    pub(crate) fn share_of(self, whole: Self) -> f64 {
        if whole.is_zero() {
            return 0.0;
        }
        self.min(whole).nanos() as f64 / whole.nanos() as f64
    }
}

impl Default for Span {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Add for Span {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::from(self.nanos() + other.nanos())
    }
}

impl Sub for Span {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::from(self.nanos().saturating_sub(other.nanos()))
    }
}

impl Mul<u32> for Span {
    type Output = Self;

    fn mul(self, times: u32) -> Self {
        Self::from_nanos(self.wide() * u128::from(times))
    }
}

impl From<u64> for Span {
    #[inline]
    fn from(nanos: u64) -> Self {
        Self::from_nanos(nanos.into())
    }
}

impl From<Span> for u64 {
    fn from(span: Span) -> Self {
        span.nanos()
    }
}

impl From<Duration> for Span {
    fn from(duration: Duration) -> Self {
        Self::from_nanos(duration.as_nanos())
    }
}

impl From<Span> for Duration {
    fn from(span: Span) -> Self {
        Self::from_nanos(span.nanos())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Duration::from(*self).fmt(f)
    }
}
