//! The floating point of stats: always finite, and free of rounding noise.

use std::{hint, io::Write};

use smallvec::SmallVec;

/// Clamps infinities. Call it after each step, so that an overflow times zero is not NaN.
#[inline]
pub(crate) fn finite(value: f64) -> f64 {
    // A branch, which unlike a clamp does not delay the next step of a formula.
    if !value.is_finite() {
        hint::cold_path();
        return value.clamp(f64::MIN, f64::MAX);
    }
    value
}

/// Rounds to 12 significant digits, so that 45 reads as exactly 45.0.
#[inline]
pub(crate) fn round_significant(value: f64) -> f64 {
    /// Adding this leaves no bit for a fraction. That is faster than a conversion to an integer.
    const NO_FRACTION: f64 = (3_u64 << 51) as f64;
    if value.abs() < 1e12 && (value + NO_FRACTION) - NO_FRACTION == value {
        // Turns -0.0 into 0.0.
        return value + 0.0;
    }
    round_like(finite(value), finite(value), 12)
}

/// Rounds to the 15 digits that an `f64` is good for. It removes noise, and leaves a third precise
/// enough that three of them round to 1.
pub(crate) fn round_finely(value: f64) -> f64 {
    if value == 0.0 {
        0.0
    } else {
        round_like(finite(value), finite(value), 15)
    }
}

/// Rounds `value` at a significant digit of `reference`, which is not smaller.
fn round_like(value: f64, reference: f64, digit: i32) -> f64 {
    const EXACT_POWERS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    let exponent = |value: f64| libm::log10(value.abs()).floor() as i32;
    let decimals = digit - 1 - exponent(reference);
    match usize::try_from(decimals).map(|index| EXACT_POWERS.get(index)) {
        Ok(Some(power)) => (value * power).round() / power,
        _ => usize::try_from(decimals + exponent(value)).map_or(0.0, |digits| {
            // Through text, since larger powers of ten are not exact. On the stack, since formulas
            // must not allocate.
            let mut text = SmallVec::<[u8; 32]>::new();
            _ = write!(text, "{value:.digits$e}");
            (str::from_utf8(&text).ok())
                .and_then(|it| it.parse().ok())
                .unwrap_or(value)
        }),
    }
}

/// Makes a sum finite, and zero if its terms cancel: 0.3 - 3 x 0.1 is not -5.5e-17. `bulk` is the
/// size of the terms.
#[inline]
pub(crate) fn without_noise(sum: f64, bulk: f64) -> f64 {
    // A whole number is an exact result, as in 20 + 1e15 - 1e15.
    let is_noise = sum.abs() < finite(bulk) * 1e-14 && sum.fract() != 0.0;
    if is_noise { 0.0 } else { finite(sum) }
}

#[inline]
pub(super) fn sum(a: f64, b: f64) -> f64 {
    without_noise(a + b, a.abs() + b.abs())
}

/// A finite sum, without the noise that shows when its terms cancel: 1000.1 - 1000 is 0.1.
#[inline]
pub(super) fn rounded_sum(a: f64, b: f64) -> f64 {
    let sum = finite(a + b);
    if sum.abs() >= a.abs() && sum.abs() >= b.abs() {
        sum
    } else {
        round_difference(sum, a.abs().max(b.abs()))
    }
}

/// `bulk` is the size of the larger term.
fn round_difference(sum: f64, bulk: f64) -> f64 {
    const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if sum == 0.0 || sum.fract() == 0.0 && bulk < LARGEST_EXACT {
        return sum;
    }
    // If rounding moves it by more than noise, its digits are real, as in 100 + 1/3 - 100.
    let rounded = round_like(sum, bulk, 12);
    if (rounded - sum).abs() <= bulk * 4e-15 {
        rounded
    } else {
        sum
    }
}

/// Rounds to two decimals, or below 1 to three digits.
pub(crate) fn for_display(value: f64) -> f64 {
    let text = if value.abs() < 1.0 {
        format!("{value:.2e}")
    } else {
        format!("{value:.2}")
    };
    text.parse().unwrap_or(value)
}
