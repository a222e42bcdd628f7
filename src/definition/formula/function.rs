//! The functions. Each takes finite values and gives one.

use super::operator::Operator;
use crate::definition::number::{finite, round_significant, rounded_sum};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    Min,
    Max,
    Clamp,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Ln,
    Log10,
    Exp,
    Mod,
    /// The parser adds a third value, the roll.
    Random,
    If,
    Curve,
}

impl Function {
    pub(super) const NAMES: [(&str, Self); 15] = [
        ("min", Self::Min),
        ("max", Self::Max),
        ("clamp", Self::Clamp),
        ("abs", Self::Abs),
        ("floor", Self::Floor),
        ("ceil", Self::Ceil),
        ("round", Self::Round),
        ("sqrt", Self::Sqrt),
        ("ln", Self::Ln),
        ("log10", Self::Log10),
        ("exp", Self::Exp),
        ("mod", Self::Mod),
        ("random", Self::Random),
        ("if", Self::If),
        ("curve", Self::Curve),
    ];

    /// Fails with what it takes, if that is not `count` values.
    pub(super) fn check_count(self, count: usize) -> Result<(), &'static str> {
        let (fits, takes) = match self {
            Self::Min | Self::Max => (count >= 2, "two or more values"),
            Self::Clamp => (count == 3, "three values: clamp(x, low, high)"),
            Self::Mod => (count == 2, "two values: mod(a, b)"),
            Self::Random => (count == 2, "two values: random(low, high)"),
            Self::If => (count == 3, "three values: if(test, yes, no)"),
            Self::Curve => (
                count >= 5 && count % 2 == 1,
                "a value and two or more points: curve(x, x0, y0, x1, y1, ...)",
            ),
            Self::Abs
            | Self::Floor
            | Self::Ceil
            | Self::Round
            | Self::Sqrt
            | Self::Ln
            | Self::Log10
            | Self::Exp => (count == 1, "one value"),
        };
        fits.then_some(()).ok_or(takes)
    }

    /// `value` gives each of the `count` arguments, and is asked only for those that are needed.
    #[inline]
    pub(super) fn apply(self, count: usize, value: impl Fn(usize) -> f64) -> f64 {
        let first = value(0);
        match self {
            Self::Min => (1..count).map(value).fold(first, f64::min),
            Self::Max => (1..count).map(value).fold(first, f64::max),
            Self::Clamp => first.max(value(1)).min(value(2)),
            Self::Abs => first.abs(),
            Self::Floor => round_significant(first).floor(),
            Self::Ceil => round_significant(first).ceil(),
            Self::Round => round_significant(first).round(),
            Self::Sqrt if first < 0.0 => 0.0,
            Self::Sqrt => first.sqrt(),
            Self::Ln | Self::Log10 if first <= 0.0 || round_significant(first) == 1.0 => 0.0,
            Self::Ln => libm::log(first),
            Self::Log10 => libm::log10(first),
            Self::Exp => finite(libm::exp(first)),
            Self::Mod => remainder(first, value(1)),
            Self::Random => {
                let (high, roll) = (value(1), value(2));
                finite(first * (1.0 - roll) + high * roll)
            }
            Self::If => value(if first == 0.0 { 2 } else { 1 }),
            Self::Curve => curve(first, count, value),
        }
    }
}

/// It has the sign of `divisor`. As in `floor`, noise does not count, so `mod(0.3, 0.1)` is 0.
fn remainder(value: f64, divisor: f64) -> f64 {
    let exact = value % divisor;
    if divisor == 0.0 || exact == 0.0 {
        return 0.0;
    }
    let rest = if (exact < 0.0) == (divisor < 0.0) {
        exact
    } else {
        exact + divisor
    };
    let is_noise = |miss: f64| miss.fract() != 0.0 && miss.abs() <= value.abs() * 1e-14;
    if is_noise(rest) || is_noise(divisor - rest) {
        0.0
    } else {
        rest
    }
}

/// The arguments from the second on are the points.
fn curve(x: f64, count: usize, value: impl Fn(usize) -> f64) -> f64 {
    let mut previous = None::<f64>;
    for at in (1..count).step_by(2) {
        let right = value(at);
        if Operator::AtMost.apply(x, right) != 0.0 {
            let Some(left) = previous else {
                return value(at + 1);
            };
            // Halved, so that the widest curve does not overflow.
            let from_left = |x: f64| rounded_sum(x / 2.0, -left / 2.0);
            let share = (Operator::Divide.apply(from_left(x), from_left(right))).clamp(0.0, 1.0);
            return rounded_sum(value(at - 1) * (1.0 - share), value(at + 1) * share);
        }
        previous = Some(right);
    }
    value(count - 1)
}
