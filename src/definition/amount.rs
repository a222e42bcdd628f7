//! The exact amounts of pools.

use std::{
    fmt,
    ops::{Add, AddAssign, Sub},
    sync::LazyLock,
};

use dashu_int::{UBig, ops::DivRem};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{number::finite, short_number::ShortNumber};
use crate::time::{Span, div_rem, round_digits};

const BILLION: u128 = 1_000_000_000;

/// A whole number of billionths, of any size. Up to 128 bits it needs no allocation.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Amount(UBig);

/// An amount of a pool, to the billionth up to 1e24, and to 33 digits above that. It prints as a decimal,
/// or above 1e24 as a [`ShortNumber`].
///
/// A drain, cost or gain that misses empty or full by less than a thousandth, and by less than a millionth of its
/// own amount, is exact and spills nothing. So three drains of `"100 / 3"` empty a pool of 100. A pool may have
/// more digits than an `f64`, so a drain or cost of the very number that it reads as takes all of it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PoolAmount(u128);

/// Which way a pool's value moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    #[default]
    Up,
    Down,
}

impl Amount {
    pub(crate) const ZERO: Self = Self(UBig::ZERO);
    pub(crate) const BILLIONTH: Self = Self(UBig::ONE);
    pub(crate) const ONE: Self = Self(UBig::from_word(BILLION as _));

    /// The most that a pool holds.
    #[inline]
    pub(crate) fn most() -> &'static Self {
        static MOST: LazyLock<Amount> = LazyLock::new(|| Amount::new(f64::MAX));
        &MOST
    }

    /// The nearest amount. NaN and negative numbers give zero.
    #[inline]
    pub(crate) fn new(value: f64) -> Self {
        let whole = value as u32;
        if f64::from(whole) == value {
            return Self((u64::from(whole) * BILLION as u64).into());
        }
        Self::rounded(finite(value.max(0.0)))
    }

    fn rounded(value: f64) -> Self {
        /// An `f64` has this many good digits. Those after them are noise, as in 1e23.
        const DIGITS: u32 = 15;
        if value > 1e24 {
            let text = format!("{value:.*e}", DIGITS as usize - 1).replace('.', "");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            let tens = exponent.parse().unwrap_or(0) + 10 - DIGITS as usize;
            return Self::scaled(digits.parse().unwrap_or(0), tens);
        }
        let fraction = (value.fract() * 1e9).round() as u64;
        let billionths = value as u128 * BILLION + u128::from(fraction);
        if value < 1e6 || fraction == 0 && value < 9e15 {
            return Self(billionths.into());
        }
        Self(round_digits(billionths, DIGITS).into())
    }

    fn scaled(billionths: u128, tens: usize) -> Self {
        Self(UBig::from(10_u8).pow(tens) * billionths)
    }

    /// The nearest `f64`.
    #[inline]
    pub(crate) fn to_f64(&self) -> f64 {
        match u64::try_from(&self.0) {
            Ok(small) if small < 1 << f64::MANTISSA_DIGITS => small as f64 / 1e9,
            _ => self.large_to_f64(),
        }
    }

    fn large_to_f64(&self) -> f64 {
        let (whole, part) = (&self.0).div_rem(BILLION as u32);
        finite(whole.to_f64().value() + f64::from(part) / 1e9)
    }

    #[inline]
    pub(crate) fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// The most by which this amount may miss an end of a pool, and still count as exact: under a thousandth,
    /// and under a millionth of itself.
    #[inline]
    pub(crate) fn dust(&self) -> Self {
        const MILLION: u64 = 1_000_000;
        let billionths = u64::try_from(&self.0).unwrap_or(u64::MAX);
        Self(
            (billionths.saturating_sub(1) / MILLION)
                .min(MILLION - 1)
                .into(),
        )
    }

    #[inline]
    pub(crate) fn is_dust_of(&self, amount: &Self) -> bool {
        *self <= amount.dust()
    }

    #[inline]
    pub(crate) fn times(self, count: u64) -> Self {
        if count == 1 {
            self
        } else {
            Self(self.0 * count)
        }
    }

    /// To the nearest billionth. `whole` must not be zero.
    pub(crate) fn times_ratio(&self, part: &Self, whole: &Self) -> Self {
        Self((&self.0 * &part.0 + (&whole.0 >> 1)) / &whole.0)
    }

    /// How much of an amount for each `per` comes in `span`, with the remainder in units of `1 / per`.
    #[inline]
    pub(crate) fn share(&self, span: Span, per: Span) -> (Self, u64) {
        if let Ok(small) = u64::try_from(&self.0) {
            let (whole, rest) = div_rem(u128::from(small) * span.wide(), per.wide());
            return (Self(whole.into()), rest as u64);
        }
        let (whole, rest) = (&self.0 * span.nanos()).div_rem(per.nanos());
        (Self(whole), rest)
    }

    /// The shortest span whose [`share`](Self::share) is `distance`, given a remainder to start with. This
    /// amount and the distance must not be zero.
    pub(crate) fn time_for(&self, distance: &Self, per: Span, carry: i64) -> Span {
        // Less one, so that the division can round down.
        let rest = (i128::from(per.nanos()) - i128::from(carry) - 1)
            .max(0)
            .cast_unsigned();
        let nanos = ((&distance.0 - 1_u8) * per.nanos() + rest) / &self.0 + 1_u8;
        Span::from_nanos(nanos.try_into().unwrap_or(u128::MAX))
    }
}

impl Add for &Amount {
    type Output = Amount;

    #[inline]
    fn add(self, other: Self) -> Amount {
        Amount(&self.0 + &other.0)
    }
}

impl AddAssign<&Self> for Amount {
    #[inline]
    fn add_assign(&mut self, other: &Self) {
        self.0 += &other.0;
    }
}

/// It stops at zero.
impl Sub for &Amount {
    type Output = Amount;

    #[inline]
    fn sub(self, other: Self) -> Amount {
        if self > other {
            Amount(&self.0 - &other.0)
        } else {
            Amount::ZERO
        }
    }
}

impl PoolAmount {
    pub(crate) fn to_bits(self) -> u128 {
        self.0
    }

    /// The billionths are in the low bits. The bits above say how many digits were cut off them.
    const DIGIT_BITS: u32 = 112;
    const DIGITS: usize = 33;
    const LARGEST_EXACT: u128 = 10_u128.pow(Self::DIGITS as u32);

    pub(crate) const fn of_billionths(billionths: u64) -> Self {
        Self(billionths as u128)
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        Amount::from(self).to_f64()
    }

    #[cold]
    fn cut(amount: &Amount) -> Self {
        let text = amount.0.to_string();
        let (digits, cut) = text.split_at(Self::DIGITS);
        Self(digits.parse::<u128>().unwrap_or(0) | (cut.len() as u128) << Self::DIGIT_BITS)
    }
}

impl From<&Amount> for PoolAmount {
    #[inline]
    fn from(amount: &Amount) -> Self {
        match u128::try_from(&amount.0) {
            Ok(billionths) if billionths <= Self::LARGEST_EXACT => Self(billionths),
            _ => Self::cut(amount),
        }
    }
}

impl From<PoolAmount> for Amount {
    #[inline]
    fn from(PoolAmount(bits): PoolAmount) -> Self {
        match bits >> PoolAmount::DIGIT_BITS {
            0 => Self(bits.into()),
            tens => Self::scaled(bits ^ tens << PoolAmount::DIGIT_BITS, tens as usize),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (whole, part) = (&self.0).div_rem(BILLION as u32);
        f.pad(
            format!("{whole}.{part:09}")
                .trim_end_matches('0')
                .trim_end_matches('.'),
        )
    }
}

impl fmt::Debug for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for PoolAmount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            ..=Self::LARGEST_EXACT => Amount::from(*self).fmt(f),
            _ => ShortNumber(self.to_f64()).fmt(f),
        }
    }
}

impl fmt::Debug for PoolAmount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Amount::from(*self).fmt(f)
    }
}

/// As text, since the numbers of JSON and TOML are too narrow.
impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// More than the largest amount has. Reading a very long number would take very long.
        const MOST_DIGITS: usize = 320;
        let text = String::deserialize(deserializer)?;
        let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
        let digits = format!("{whole}{decimals:0<9}");
        let is_plain = (1..MOST_DIGITS).contains(&whole.len())
            && decimals.len() <= 9
            && digits.bytes().all(|digit| digit.is_ascii_digit());
        match is_plain.then(|| digits.parse().map(Self)) {
            Some(Ok(amount)) if amount <= *Self::most() => Ok(amount),
            _ => Err(de::Error::custom(format_args!(
                "{:?} is not an amount from 0 to 1.8e308 with at most nine decimals",
                super::shorten(text)
            ))),
        }
    }
}

impl Serialize for PoolAmount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Amount::from(*self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PoolAmount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Amount::deserialize(deserializer).map(|amount| (&amount).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_of_any_size_reads_as_it_was_written() {
        for number in [
            0.0,
            0.1,
            1e6 + 0.5,
            1e23,
            1e24,
            1.5e24,
            1e30,
            1.23e45,
            1e300,
            f64::MAX,
        ] {
            let amount = Amount::new(number);
            assert_eq!(amount.to_f64(), number);
            assert_eq!(PoolAmount::from(&amount).to_f64(), number);
        }
    }

    #[test]
    fn a_billionth_counts_beside_the_largest_amount_and_is_saved() {
        let large = Amount::new(1e300);
        let sum = &large + &Amount::BILLIONTH;
        let read: Amount = ron::from_str(&ron::to_string(&sum).unwrap()).unwrap();
        assert_eq!(&read - &large, Amount::BILLIONTH);
    }

    #[test]
    fn readings_keep_their_order() {
        let readings = [5.0, 1e24, 1.1e24, 9e24, 1e25, 1e300]
            .map(|number| PoolAmount::from(&Amount::new(number)));
        assert!(readings.is_sorted_by(|a, b| a < b));
    }
}
