//! Exact rates.
//!
//! A rate is a whole number of billionths. Multiplying a span by it leaves a remainder below one
//! nanosecond, which is carried into the next multiplication. So any cutting of a span into frames
//! adds up to the same total.

use serde::{Deserialize, Serialize};

use super::{Span, div_rem, round_digits};

const BILLION: u32 = 1_000_000_000;
pub(super) const WIDE_BILLION: u128 = BILLION as u128;

/// A factor on time, in billionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Rate(u64);

impl Rate {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(BILLION as u64);

    /// The nearest billionth. The cast turns NaN and negatives into zero, and saturates.
    pub(crate) fn new(factor: f64) -> Self {
        Self((factor * f64::from(BILLION)).round() as u64)
    }

    pub(crate) fn billionths(self) -> u64 {
        self.0
    }

    pub(crate) fn factor(self) -> f64 {
        self.0 as f64 / f64::from(BILLION)
    }

    /// Multiplies a duration once, to the nearest nanosecond.
    #[inline]
    pub(crate) fn scale(self, span: Span) -> Span {
        Span::from_nanos(self.convert(span, &mut Carry(BILLION / 2)))
    }

    /// The nanoseconds that pass at this rate in `span`. With the carry, any cutting of a span
    /// adds up to the same total.
    #[inline]
    pub(crate) fn convert(self, span: Span, carry: &mut Carry) -> u128 {
        if self == Self::ONE {
            return span.wide();
        }
        let billionths = span.wide() * u128::from(self.0) + u128::from(carry.0);
        let (whole, remainder) = div_rem(billionths, WIDE_BILLION);
        *carry = Carry(remainder as u32);
        whole
    }

    /// The shortest span that [`convert`](Self::convert) turns into `own`, if there is one.
    #[inline]
    pub(crate) fn time_for(self, own: Span, carry: Carry) -> Option<Span> {
        if self == Self::ONE || own.is_zero() {
            return Some(own);
        }
        let billionths = own.wide() * WIDE_BILLION - u128::from(carry.0);
        (self != Self::ZERO).then(|| {
            Span::from_nanos(div_rem(billionths + u128::from(self.0) - 1, self.0.into()).0)
        })
    }
}

impl Span {
    /// Multiplies a duration once, by a `scale`. Below zero that counts as zero.
    #[inline]
    pub(crate) fn scaled(self, factor: f64) -> Self {
        /// A stat has 12 digits. With one fewer, a third of nine seconds is three.
        const DIGITS: u32 = 11;
        let rate = Rate::new(factor);
        if rate.factor() == factor || rate.0 == u64::MAX {
            return rate.scale(self);
        }
        let nanos = Self::from_nanos((self.nanos() as f64 * factor).round() as u128).wide();
        Self::from_nanos(round_digits(nanos, DIGITS))
    }
}

impl Default for Rate {
    fn default() -> Self {
        Self::ONE
    }
}

/// The billionths of a nanosecond that a rate has left over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Carry(pub(super) u32);

impl TryFrom<u32> for Carry {
    type Error = &'static str;

    fn try_from(billionths: u32) -> Result<Self, Self::Error> {
        if billionths < BILLION {
            Ok(Self(billionths))
        } else {
            Err("a carry must be below 1000000000")
        }
    }
}

impl From<Carry> for u32 {
    fn from(carry: Carry) -> Self {
        carry.0
    }
}
