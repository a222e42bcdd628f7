//! A time as it is written, which may be "permanent".

use std::{fmt, time::Duration};

use serde::{Deserialize, Deserializer, de};

use crate::definition::Formula;
use crate::time::{ParseDurationError, Span, duration_from_seconds, parse_duration};

/// How long an effect lasts. A [`Duration`] converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Lifetime {
    /// For this long. Zero makes an instant effect.
    Timed(Duration),
    /// Until it is removed.
    Permanent,
}

impl Lifetime {
    pub(crate) fn span(self) -> Option<Span> {
        match self {
            Self::Timed(duration) => Some(duration.into()),
            Self::Permanent => None,
        }
    }
}

impl From<Duration> for Lifetime {
    fn from(duration: Duration) -> Self {
        Self::Timed(duration)
    }
}

/// A time as a designer wrote it. A bad one does not stop the parser, so that validation can
/// report it together with every other mistake.
#[derive(Clone, Debug)]
pub(crate) struct WrittenTime(Result<Option<Span>, String>);

impl WrittenTime {
    /// `None` is permanent.
    #[inline]
    pub(crate) fn span(&self) -> Option<Span> {
        *self.0.as_ref().unwrap_or(&None)
    }

    pub(crate) fn lifetime(&self) -> Lifetime {
        let timed = |span: Span| Lifetime::Timed(span.into());
        self.span().map_or(Lifetime::Permanent, timed)
    }

    pub(crate) fn fault(&self) -> Option<&str> {
        self.0.as_ref().err().map(String::as_str)
    }

    pub(crate) fn of_text(text: &str) -> Self {
        if text.trim().eq_ignore_ascii_case("permanent") {
            return Lifetime::Permanent.into();
        }
        Self::parsed(parse_duration(text))
    }

    fn parsed(result: Result<Duration, ParseDurationError>) -> Self {
        match result {
            Ok(duration) => Lifetime::Timed(duration).into(),
            Err(error) => Self(Err(error.to_string())),
        }
    }
}

impl Default for WrittenTime {
    fn default() -> Self {
        Self(Ok(Some(Span::ZERO)))
    }
}

impl From<Lifetime> for WrittenTime {
    fn from(lifetime: Lifetime) -> Self {
        Self(Ok(lifetime.span()))
    }
}

impl<'de> Deserialize<'de> for WrittenTime {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TimeVisitor)
    }
}

/// A time in an action: one as a `duration` is written, or else a formula that gives seconds.
///
/// A [`Duration`], a [`Lifetime`] and text convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TimeFormula {
    /// This time.
    Fixed(Lifetime),
    /// Below zero counts as zero.
    Seconds(Formula),
}

impl TimeFormula {
    pub(crate) fn formula(&self) -> Option<&Formula> {
        match self {
            Self::Fixed(_) => None,
            Self::Seconds(formula) => Some(formula),
        }
    }

    pub(crate) fn formula_mut(&mut self) -> Option<&mut Formula> {
        match self {
            Self::Fixed(_) => None,
            Self::Seconds(formula) => Some(formula),
        }
    }

    /// `read` must give a finite value that is not negative.
    pub(crate) fn lifetime(&self, read: impl FnOnce(&Formula) -> f64) -> Lifetime {
        match self {
            Self::Fixed(time) => *time,
            Self::Seconds(formula) => duration_from_seconds(read(formula))
                .unwrap_or(Duration::MAX)
                .into(),
        }
    }
}

impl From<Lifetime> for TimeFormula {
    fn from(time: Lifetime) -> Self {
        Self::Fixed(time)
    }
}

impl From<Duration> for TimeFormula {
    fn from(time: Duration) -> Self {
        Self::Fixed(time.into())
    }
}

impl From<&str> for TimeFormula {
    fn from(text: &str) -> Self {
        let time = WrittenTime::of_text(text);
        time.fault()
            .map_or(Self::Fixed(time.lifetime()), |_| Self::Seconds(text.into()))
    }
}

impl<'de> Deserialize<'de> for TimeFormula {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let written = Formula::deserialize(input)?;
        match written.as_text() {
            Some(text) => Ok(text.into()),
            // The checks report a bad number, together with every other mistake.
            None => Ok(duration_from_seconds(written.default_value())
                .map_or(Self::Seconds(written), Self::from)),
        }
    }
}

/// For a time in a public enum, which has no room for a bad one. It stops the parser.
pub(super) fn read_duration<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    let time = WrittenTime::deserialize(input)?;
    match (time.fault(), time.span()) {
        (Some(fault), _) => Err(de::Error::custom(fault)),
        (_, None) => Err(de::Error::custom("this time cannot be \"permanent\"")),
        (_, Some(span)) => Ok(span.into()),
    }
}

struct TimeVisitor;

impl<'de> de::Visitor<'de> for TimeVisitor {
    type Value = WrittenTime;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"seconds, or a time in quotes such as "1h 30m" or "permanent""#)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<WrittenTime, D::Error> {
        WrittenTime::deserialize(inner)
    }

    fn visit_u64<E: de::Error>(self, seconds: u64) -> Result<WrittenTime, E> {
        Ok(WrittenTime::parsed(Ok(Duration::from_secs(seconds))))
    }

    fn visit_i64<E: de::Error>(self, seconds: i64) -> Result<WrittenTime, E> {
        self.visit_f64(seconds as f64)
    }

    fn visit_f64<E: de::Error>(self, seconds: f64) -> Result<WrittenTime, E> {
        Ok(WrittenTime::parsed(duration_from_seconds(seconds)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<WrittenTime, E> {
        Ok(WrittenTime::of_text(text))
    }
}
