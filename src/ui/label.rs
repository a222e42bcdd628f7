//! Times and amounts as the widgets show them.

use std::{fmt, time::Duration};

/// A time as a tile shows it. Comparing two of these says whether the text must be rewritten.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TimeLabel {
    Tenths(u128),
    Whole(u128, char),
    /// Hours and minutes, or days and hours.
    Two([(u128, char); 2]),
}

/// Rounds up, so that what is still running never reads as zero.
impl From<Duration> for TimeLabel {
    fn from(time: Duration) -> Self {
        let in_units = |seconds: u128| time.as_nanos().div_ceil(seconds * 1_000_000_000);
        let tenths = time.as_nanos().div_ceil(100_000_000);
        if tenths < 30 {
            return Self::Tenths(tenths);
        }
        // Two units fit a tile while the first has one digit.
        match (in_units(60), in_units(3600)) {
            (minutes @ 100..600, _) if minutes % 60 != 0 => {
                return Self::Two([(minutes / 60, 'h'), (minutes % 60, 'm')]);
            }
            (_, hours @ 48..240) if hours % 24 != 0 => {
                return Self::Two([(hours / 24, 'd'), (hours % 24, 'h')]);
            }
            _ => {}
        }
        let units = [(1, 's', 60), (60, 'm', 100), (3600, 'h', 48)];
        let fitting = units.iter().find(|&&(unit, _, most)| in_units(unit) < most);
        let (unit, sign) = fitting.map_or((86_400, 'd'), |&(unit, sign, _)| (unit, sign));
        Self::Whole(in_units(unit), sign)
    }
}

impl fmt::Display for TimeLabel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tenths(tenths) => write!(f, "{}.{}", tenths / 10, tenths % 10),
            Self::Whole(count, sign) => write!(f, "{count}{sign}"),
            Self::Two(parts) => parts
                .iter()
                .try_for_each(|(count, sign)| write!(f, "{count}{sign}")),
        }
    }
}

impl From<TimeLabel> for Duration {
    fn from(label: TimeLabel) -> Self {
        let millis = |(count, sign): (u128, char)| match sign {
            's' => count * 1_000,
            'm' => count * 60_000,
            'h' => count * 3_600_000,
            _ => count * 86_400_000,
        };
        let millis = match label {
            TimeLabel::Tenths(tenths) => tenths * 100,
            TimeLabel::Whole(count, sign) => millis((count, sign)),
            TimeLabel::Two(parts) => parts.map(millis).iter().sum(),
        };
        Self::from_millis(millis.try_into().unwrap_or(u64::MAX))
    }
}

/// An amount of a pool, rounded down so that a cost which seems paid can be.
pub(super) fn shown_amount(amount: f64) -> f64 {
    match amount {
        ..10.0 => (amount * 10.0).floor() / 10.0,
        ..1e4 => amount.floor(),
        // The three digits that a `ShortNumber` has.
        _ => {
            let unit = libm::exp10(libm::log10(amount).floor() - 2.0);
            (amount / unit + 1e-9).floor() * unit
        }
    }
}
