//! Times as people write and read them.

use std::time::Duration;

use thiserror::Error;

/// Why a text is not a time.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{written} is not a time: {reason}")]
pub struct ParseDurationError {
    written: String,
    reason: &'static str,
}

const NEGATIVE: &str = "it cannot be negative";
const TOO_LONG: &str = "it is too long";
const UNREADABLE: &str = r#"write seconds (8, 0.1) or units ("250ms", "1h 30m", "7d")"#;

/// Reads a time as definition files do: seconds, or units in any letter case.
///
/// ```
/// # use {bevy_buffs::time::parse_duration, std::time::Duration};
/// for text in ["90", "1m 30s", "1.5M", "90 Seconds"] {
///     assert_eq!(parse_duration(text), Ok(Duration::from_secs(90)));
/// }
/// ```
///
/// # Errors
///
/// If the text is negative, too long for a [`Duration`], or no time at all.
pub fn parse_duration(text: &str) -> Result<Duration, ParseDurationError> {
    let plain = text.trim().to_lowercase();
    let parsed = match plain.parse() {
        Ok(seconds) => from_seconds(seconds),
        Err(_) if plain.starts_with('-') => Err(NEGATIVE),
        Err(_) => from_units(&plain),
    };
    parsed.map_err(|reason| ParseDurationError {
        written: format!("{text:?}"),
        reason,
    })
}

pub(crate) fn duration_from_seconds(seconds: f64) -> Result<Duration, ParseDurationError> {
    from_seconds(seconds).map_err(|reason| ParseDurationError {
        written: format!("{seconds:?}"),
        reason,
    })
}

fn from_seconds(seconds: f64) -> Result<Duration, &'static str> {
    if seconds < 0.0 {
        return Err(NEGATIVE);
    }
    if seconds.is_nan() {
        return Err(UNREADABLE);
    }
    Duration::try_from_secs_f64(seconds).map_err(|_| TOO_LONG)
}

/// Sums terms such as `1.5h`. `humantime` only names the units: by itself it reads "1 5s" as 15
/// seconds, and refuses "0.001h".
fn from_units(mut text: &str) -> Result<Duration, &'static str> {
    let mut total = Duration::ZERO;
    loop {
        let (number, rest) = split_while(text, |c| c.is_ascii_digit() || c == '.');
        let (unit, rest) = split_while(rest.trim_start(), char::is_alphabetic);
        let unit = match unit.trim_end_matches('s') {
            "millisecond" => "ms",
            "microsecond" => "us",
            "nanosecond" => "ns",
            _ => unit,
        };
        let unit = humantime::parse_duration(&format!("1{unit}")).map_err(|_| UNREADABLE)?;
        total = total.checked_add(times(number, unit)?).ok_or(TOO_LONG)?;
        text = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        if text.is_empty() {
            return Ok(total);
        }
    }
}

/// A decimal number of units. The whole part stays out of floating point, so long times are exact.
fn times(number: &str, unit: Duration) -> Result<Duration, &'static str> {
    number.parse::<f64>().map_err(|_| UNREADABLE)?;
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    let whole: u64 = format!("0{whole}").parse().map_err(|_| TOO_LONG)?;
    let part: f64 = format!("0.{decimals}").parse().map_err(|_| UNREADABLE)?;
    let nanos = u128::from(whole) * unit.as_nanos() + unit.mul_f64(part).as_nanos();
    if nanos > Duration::MAX.as_nanos() {
        return Err(TOO_LONG);
    }
    Ok(Duration::from_nanos_u128(nanos))
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}
