//! The exact amounts of pools.

use std::{
    fmt,
    ops::{Add, Sub},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::time::{mul_div, round_digits};

const BILLION: u128 = 1_000_000_000;

/// An exact amount in a pool: a whole number of billionths, from 0 to 1e24. It prints as a decimal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PoolAmount(pub(crate) u128);

/// Which way a pool's value moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    #[default]
    Up,
    Down,
}

impl PoolAmount {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const BILLIONTH: Self = Self(1);
    pub(crate) const MAX: Self = Self(10_u128.pow(24) * BILLION);

    /// The nearest amount. NaN and negative numbers give zero.
    pub(crate) fn new(value: f64) -> Self {
        /// An `f64` has this many good digits. Those after them are noise, as in 1e23.
        const DIGITS: u32 = 15;
        let whole = value as u32;
        if f64::from(whole) == value {
            return Self(u128::from(whole) * BILLION);
        }
        let value = value.clamp(0.0, 1e24);
        let fraction = (value.fract() * 1e9).round() as u64;
        let billionths = value as u128 * BILLION + u128::from(fraction);
        if value < 1e6 || fraction == 0 && value < 9e15 {
            return Self(billionths);
        }
        Self(round_digits(billionths, DIGITS))
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match u64::try_from(self.0) {
            Ok(small) if small < 1 << f64::MANTISSA_DIGITS => small as f64 / 1e9,
            _ => (self.0 / BILLION) as f64 + (self.0 % BILLION) as f64 / 1e9,
        }
    }

    #[inline]
    pub(crate) fn approximate_billionths(self) -> f64 {
        // Converting 128 bits is a library call.
        ((self.0 >> 64) as u64) as f64 * (1_u128 << 64) as f64 + (self.0 as u64) as f64
    }

    #[inline]
    pub(crate) fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    pub(crate) fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count.into())).min(Self::MAX)
    }

    /// To the nearest billionth. `whole` must not be zero.
    pub(crate) fn times_ratio(self, part: Self, whole: Self) -> Self {
        let (quotient, remainder) = mul_div(self.0, part.0, whole.0);
        Self(quotient.saturating_add((remainder * 2 >= whole.0).into())).min(Self::MAX)
    }
}

/// It saturates.
impl Add for PoolAmount {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0).min(Self::MAX)
    }
}

/// It stops at zero.
impl Sub for PoolAmount {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for PoolAmount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{}.{:09}", self.0 / BILLION, self.0 % BILLION);
        f.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl fmt::Debug for PoolAmount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// As text, since the numbers of JSON and TOML are too narrow.
impl Serialize for PoolAmount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for PoolAmount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
        match format!("{whole}{decimals:0<9}").parse().map(Self) {
            Ok(amount) if amount <= Self::MAX && decimals.len() <= 9 && !whole.is_empty() => {
                Ok(amount)
            }
            _ => Err(de::Error::custom(format_args!(
                "{text:?} is not an amount from 0 to 1e24 with at most nine decimals"
            ))),
        }
    }
}
