//! A sum of floats that does not depend on their order.

use std::collections::BTreeMap;

use crate::definition::finite;

/// A sum that is kept as whole numbers, one for each sign and exponent. So taking a term out again
/// leaves no trace, and the result does not depend on the order of the terms.
#[derive(Clone, Debug, Default)]
pub(super) struct ExactSum(BTreeMap<(Sign, i32), u128>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Plus,
    Minus,
}

impl ExactSum {
    /// The term must be finite.
    pub(super) fn add(&mut self, term: f64) {
        let (place, digits) = split(term);
        *self.0.entry(place).or_default() += digits;
    }

    /// The term must have been added.
    pub(super) fn remove(&mut self, term: f64) {
        let (place, digits) = split(term);
        let sum = self.0.entry(place).or_default();
        *sum -= digits;
        if *sum == 0 {
            self.0.remove(&place);
        }
    }

    /// The sum of the terms, and that of their sizes.
    pub(super) fn totals(&self) -> (f64, f64) {
        let mut parts = [0.0; 2];
        for (&(sign, exponent), &digits) in &self.0 {
            parts[sign as usize] += libm::ldexp(digits as f64, exponent);
        }
        let [plus, minus] = parts.map(finite);
        (plus - minus, plus + minus)
    }
}

/// A number's size as `digits * 2^exponent`.
fn split(term: f64) -> ((Sign, i32), u128) {
    const BITS: i32 = f64::MANTISSA_DIGITS as i32;
    let sign = if term < 0.0 { Sign::Minus } else { Sign::Plus };
    let (fraction, exponent) = libm::frexp(term.abs());
    ((sign, exponent - BITS), libm::ldexp(fraction, BITS) as u128)
}

#[cfg(test)]
mod tests {
    use super::ExactSum;

    #[test]
    fn a_term_that_is_taken_out_leaves_no_trace() {
        let mut sum = ExactSum::default();
        [0.5, 1e300, -0.25, f64::MIN_POSITIVE]
            .into_iter()
            .for_each(|it| sum.add(it));
        [1e300, f64::MIN_POSITIVE]
            .into_iter()
            .for_each(|it| sum.remove(it));
        assert_eq!(sum.totals(), (0.25, 0.75));
    }
}
