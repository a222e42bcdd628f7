//! The floating point of stats: always finite, and free of rounding noise.

/// Clamps infinities. Call it after each step, so that an overflow times zero is not NaN.
#[inline]
pub(crate) fn finite(value: f64) -> f64 {
    value.clamp(f64::MIN, f64::MAX)
}

/// Rounds to 12 significant digits, so that 45 reads as exactly 45.0.
#[inline]
pub(crate) fn round_significant(value: f64) -> f64 {
    const EXACT_POWERS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    let whole = f64::from(value as i32);
    if whole == value {
        // Also turns -0.0 into 0.0.
        return whole;
    }
    let value = finite(value);
    let decimals = 11 - libm::log10(value.abs()).floor() as i32;
    match usize::try_from(decimals).map(|index| EXACT_POWERS.get(index)) {
        Ok(Some(power)) => (value * power).round() / power,
        _ => format!("{value:.11e}").parse().unwrap_or(value),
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
