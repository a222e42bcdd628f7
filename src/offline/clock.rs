//! The wall clock.

use std::{
    fmt,
    ops::{Add, Sub},
    sync::Arc,
    time::Duration,
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
// The standard clocks panic on the web.
use web_time::{Instant, SystemTime, UNIX_EPOCH};

/// A moment in UTC. Adding and subtracting saturate, at 1970 on the early side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WallTime(Duration);

impl WallTime {
    /// The moment this long after the Unix epoch.
    pub const fn from_unix(since_epoch: Duration) -> Self {
        Self(since_epoch)
    }

    /// The time since the Unix epoch.
    pub const fn to_unix(self) -> Duration {
        self.0
    }

    /// The time since `earlier`, or `None` if that is in fact later.
    pub fn since(self, earlier: Self) -> Option<Duration> {
        self.0.checked_sub(earlier.0)
    }
}

impl Add<Duration> for WallTime {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration))
    }
}

impl Sub<Duration> for WallTime {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(duration))
    }
}

/// The clock by which time away is measured. It is the device's unless the game inserts another.
#[derive(Resource, Clone, Default)]
pub struct WallClock {
    source: Source,
    /// How far it has been advanced.
    offset: Duration,
}

#[derive(Clone, Default)]
enum Source {
    #[default]
    Device,
    Manual(Option<WallTime>),
    Synced(WallTime, Instant),
    Custom(Arc<dyn Fn() -> Option<WallTime> + Send + Sync>),
}

impl WallClock {
    fn new(source: Source) -> Self {
        let offset = Duration::ZERO;
        Self { source, offset }
    }

    /// The device's clock, which a player can change.
    pub fn device() -> Self {
        Self::new(Source::Device)
    }

    /// A clock that stands at `now` until it is moved.
    pub fn manual(now: WallTime) -> Self {
        Self::new(Source::Manual(Some(now)))
    }

    /// A clock that does not know the time yet, as before a server has answered. Restored actors
    /// are held until it does, and lose none of their absence.
    pub fn unknown() -> Self {
        Self::new(Source::Manual(None))
    }

    /// A clock that runs on from `now`, such as a server's time, whatever the device's clock says.
    /// Some systems do not count sleep in this, so sync again when the game resumes.
    pub fn synced(now: WallTime) -> Self {
        Self::new(Source::Synced(now, Instant::now()))
    }

    /// A clock that asks the game once a frame. `None` means not known yet.
    pub fn from_fn(now: impl Fn() -> Option<WallTime> + Send + Sync + 'static) -> Self {
        Self::new(Source::Custom(Arc::new(now)))
    }

    /// The time, if it is known.
    pub fn now(&self) -> Option<WallTime> {
        let now = match &self.source {
            Source::Device => (SystemTime::now().duration_since(UNIX_EPOCH).ok()).map(WallTime),
            Source::Manual(now) => *now,
            Source::Synced(then, instant) => Some(*then + instant.elapsed()),
            Source::Custom(now) => now(),
        };
        now.map(|now| now + self.offset)
    }

    /// Moves any clock forward for good: the hands of a manual one, or a faked absence.
    pub fn advance(&mut self, by: Duration) {
        self.offset = self.offset.saturating_add(by);
    }
}

impl fmt::Debug for WallClock {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("WallClock").field(&self.now()).finish()
    }
}
