use std::{fmt, time::Duration};

use serde::{Deserialize, Deserializer, de};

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

/// For a time in a public enum, which has no room for a bad one. It stops the parser.
pub(super) fn read_lifetime<'de, D: Deserializer<'de>>(input: D) -> Result<Lifetime, D::Error> {
    let time = WrittenTime::deserialize(input)?;
    time.fault()
        .map_or(Ok(time.lifetime()), |fault| Err(de::Error::custom(fault)))
}

pub(super) fn read_duration<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    match read_lifetime(input)? {
        Lifetime::Timed(duration) => Ok(duration),
        Lifetime::Permanent => Err(de::Error::custom("this time cannot be \"permanent\"")),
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
        if text.trim().eq_ignore_ascii_case("permanent") {
            return Ok(Lifetime::Permanent.into());
        }
        Ok(WrittenTime::parsed(parse_duration(text)))
    }
}
