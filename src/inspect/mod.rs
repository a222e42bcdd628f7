//! Actors as text, for whoever is looking into a running game.
//!
//! The crate's components are opaque to reflection. [`ReadoutPlugin`] puts a [`Readout`] on each actor,
//! which any inspector can show.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! use bevy_buffs::inspect::ReadoutPlugin;
//!
//! App::new().add_plugins((MinimalPlugins, BuffsPlugin::default(), ReadoutPlugin::new())).update();
//! # Ok::<(), BevyError>(())
//! ```

mod event_log;
mod event_text;
mod readout;
mod writer;

#[cfg(feature = "ui")]
pub(crate) use event_log::keep_event_log;
pub use readout::{Readout, ReadoutPlugin};
pub(crate) use writer::{IsInspectable, ReadoutWriter};
