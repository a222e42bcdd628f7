//! Actors and events as text, for whoever is looking into a running game.

mod event_log;
mod event_text;
mod readout;
mod writer;

#[cfg(feature = "ui")]
pub(crate) use event_log::keep_event_log;
pub use readout::{Readout, ReadoutPlugin};
pub(crate) use writer::{IsInspectable, ReadoutWriter};
