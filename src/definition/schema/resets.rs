//! A cooldown's daily or weekly `resets`.

use std::{fmt, time::Duration};

use serde::Deserialize;

const DAY: u64 = 24 * 60 * 60;
const WEEK: u64 = 7 * DAY;

/// The instants of the wall clock at which a cooldown gets all its charges back.
///
/// A time of day is `"04:00"` in UTC, or has an offset, as in `"04:00+09:00"`.
///
/// - A cooldown with `resets` cannot have `duration`, `scale` or `rate`. `Reset` works on it, but `Shorten` does
///   nothing.
/// - The actor saves its `LatestReset`, even while it has all its charges. So turning the clock a day on and
///   back does not give a reset twice. A reset that lies over a day ahead came from a wrong clock, and is
///   forgotten. So daily resets resume within two days, unless the game
///   [counts time once](crate::manual::offline_time#clock-cheats).
/// - While the clock is unknown, there are no resets.
/// - In play, a reset happens at the start of a frame. In an absence, it happens at its exact instant, so rules
///   can use the charges.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Resets {
    /// Each day at this time.
    Daily(String),
    /// Each week on this day, at this time. The day is the one at that offset.
    Weekly(Weekday, String),
}

/// A day of the week.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Weekday {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

/// [`Resets`] that have been checked. Its instants are whole seconds since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ResetSchedule {
    period: u64,
    /// The first reset after the epoch, or on it.
    first: u64,
}

impl Resets {
    pub(crate) fn schedule(&self) -> Result<ResetSchedule, String> {
        let (period, day, text) = match self {
            Self::Daily(text) => (DAY, 0, text),
            // The epoch was on a Thursday.
            Self::Weekly(day, text) => (WEEK, *day as u64 + 7 - Weekday::Thu as u64, text),
        };
        let first = seconds_in_utc(text).map(|time| (day * DAY + time) % period);
        let problem = || {
            format!(
                r#"{text:?} is not a time of day such as "04:00", or "04:00+09:00" with an offset from UTC"#
            )
        };
        Ok(ResetSchedule {
            period,
            first: first.ok_or_else(problem)?,
        })
    }
}

/// A week is added, so that an offset cannot take it below zero.
fn seconds_in_utc(text: &str) -> Option<u64> {
    let text = text.trim();
    let (time, offset) = text.split_at(text.find(['+', '-', 'Z']).unwrap_or(text.len()));
    let local = WEEK + clock_reading(time)?;
    match offset.split_at_checked(1) {
        None | Some(("Z", "")) => Some(local),
        Some(("+", ahead)) => Some(local - clock_reading(ahead)?),
        Some(("-", behind)) => Some(local + clock_reading(behind)?),
        Some(_) => None,
    }
}

/// `HH:MM`, in seconds.
fn clock_reading(text: &str) -> Option<u64> {
    let (hours, minutes) = text.trim().split_once(':').filter(|it| it.1.len() == 2)?;
    let below = |limit, digits: &str| {
        digits
            .parse::<u64>()
            .ok()
            .filter(|&it| it < limit && !digits.starts_with('+'))
    };
    Some(below(24, hours)? * 3600 + below(60, minutes)? * 60)
}

impl ResetSchedule {
    pub(crate) fn period(self) -> Duration {
        Duration::from_secs(self.period)
    }

    pub(crate) fn next_after(self, instant: u64) -> u64 {
        let since_last = (instant % self.period + self.period - self.first) % self.period;
        instant.saturating_add(self.period - since_last)
    }

    pub(crate) fn latest_until(self, instant: u64) -> u64 {
        self.next_after(instant).saturating_sub(self.period)
    }
}

/// Prints `daily at 04:00 UTC`, or `each Tue at 15:00+09:00`.
impl fmt::Display for Resets {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Daily(time) | Self::Weekly(_, time)) = self;
        let zone = if time.contains(['+', '-', 'Z']) {
            ""
        } else {
            " UTC"
        };
        match self {
            Self::Daily(_) => write!(f, "daily at {time}{zone}"),
            Self::Weekly(day, _) => write!(f, "each {day:?} at {time}{zone}"),
        }
    }
}
