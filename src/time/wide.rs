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
