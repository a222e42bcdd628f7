//! Countdowns and spawners. They change no stat, so they need no breakpoints.

mod countdown;
mod jump;
mod spawner;

pub use countdown::Countdown;
pub(crate) use countdown::Finish;
pub(crate) use jump::OwnCountdown;
pub use spawner::PeriodicSpawner;
