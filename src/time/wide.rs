//! Arithmetic on whole numbers of 128 bits.

/// Most numbers fit 64 bits, and dividing those is many times faster.
#[inline]
pub(crate) fn div_rem(number: u128, divisor: u128) -> (u128, u128) {
    match (u64::try_from(number), u64::try_from(divisor)) {
        (Ok(number), Ok(divisor)) => ((number / divisor).into(), (number % divisor).into()),
        _ => (number / divisor, number % divisor),
    }
}

/// Rounds to this many significant digits.
pub(crate) fn round_digits(number: u128, digits: u32) -> u128 {
    let unit = 10_u128.pow(
        number
            .checked_ilog10()
            .unwrap_or(0)
            .saturating_sub(digits - 1),
    );
    (number + unit / 2) / unit * unit
}

/// `a * b / divisor` with its remainder, though the product may need 256 bits. The quotient
/// saturates. The divisor is from 1 to 2^126.
#[inline]
pub(crate) fn mul_div(a: u128, b: u128, divisor: u128) -> (u128, u128) {
    if let Some(product) = a.checked_mul(b) {
        return div_rem(product, divisor);
    }
    // Long multiplication by the bits of `b`, reduced at each step.
    let (whole, part) = (a / divisor, a % divisor);
    let (mut quotient, mut remainder) = (0_u128, 0);
    for bit in (0..u128::BITS).rev() {
        let is_set = b >> bit & 1;
        remainder = remainder * 2 + part * is_set;
        quotient = (quotient.saturating_mul(2))
            .saturating_add(whole * is_set)
            .saturating_add(remainder / divisor);
        remainder %= divisor;
    }
    (quotient, remainder)
}
