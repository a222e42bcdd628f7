//! The binary operators. Each takes finite values and gives one.

use std::cmp::Ordering;

use crate::definition::number::{finite, round_significant, rounded_sum};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    And,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    NotEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

/// From loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
    Power,
}

impl Operator {
    /// Each comes before those that it starts with.
    pub(super) const SYMBOLS: [(&str, Self); 11] = [
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("==", Self::Equal),
        ("!=", Self::NotEqual),
        ("<", Self::Less),
        (">", Self::Greater),
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("*", Self::Multiply),
        ("/", Self::Divide),
        ("^", Self::Power),
    ];

    pub(super) fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Less
            | Self::AtMost
            | Self::Greater
            | Self::AtLeast
            | Self::Equal
            | Self::NotEqual => Precedence::Comparison,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide => Precedence::Product,
            Self::Power => Precedence::Power,
        }
    }

    #[inline(always)]
    pub(super) fn apply(self, a: f64, b: f64) -> f64 {
        let order = || compare(a, b);
        match self {
            Self::Or => f64::from(a != 0.0 || b != 0.0),
            Self::And => f64::from(a != 0.0 && b != 0.0),
            Self::Less => f64::from(order().is_some_and(Ordering::is_lt)),
            Self::AtMost => f64::from(order().is_some_and(Ordering::is_le)),
            Self::Greater => f64::from(order().is_some_and(Ordering::is_gt)),
            Self::AtLeast => f64::from(order().is_some_and(Ordering::is_ge)),
            Self::Equal => f64::from(order().is_some_and(Ordering::is_eq)),
            Self::NotEqual => f64::from(order().is_some_and(Ordering::is_ne)),
            Self::Add => rounded_sum(a, b),
            Self::Subtract => rounded_sum(a, -b),
            Self::Multiply => finite(a * b),
            Self::Divide if b == 0.0 => 0.0,
            Self::Divide => finite(a / b),
            Self::Power => power(a, b),
        }
    }
}

impl Precedence {
    pub(super) fn tighter(self) -> Self {
        match self {
            Self::Or => Self::And,
            Self::And => Self::Not,
            Self::Not => Self::Comparison,
            Self::Comparison => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product => Self::Negation,
            Self::Negation | Self::Power => Self::Power,
        }
    }
}

#[inline(never)]
fn compare(a: f64, b: f64) -> Option<Ordering> {
    round_significant(a).partial_cmp(&round_significant(b))
}

fn power(base: f64, exponent: f64) -> f64 {
    // A negative base needs a whole exponent, which noise must not spoil.
    let exponent = if base < 0.0 {
        round_significant(exponent)
    } else {
        exponent
    };
    let result = libm::pow(base, exponent);
    let has_no_answer = result.is_nan() || base == 0.0 && exponent < 0.0;
    if has_no_answer { 0.0 } else { finite(result) }
}
