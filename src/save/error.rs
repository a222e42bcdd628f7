//! Why a save was not made or read.

use std::{io, sync::Arc};

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::SaveKey;

/// Why a save was not made, read or restored. The world is as it was.
#[derive(Clone, Debug, Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SaveError {
    /// The text is cut short, or is no snapshot.
    #[error("the save is damaged: {0}")]
    Malformed(String),
    /// A later version of this crate wrote it.
    #[error("the save has format {0}, which is newer than this game: update the game")]
    NewerFormat(u32),
    /// It is over the limit of 256 MiB.
    #[error("the save is over the limit of 256 MiB")]
    TooLarge,
    /// The save, or the world, has this key twice.
    #[error(
        "the key \"{0}\" is there twice: give each entity a `SaveKey` of its own, and call `spawn_saved` after your own spawns"
    )]
    DuplicateKey(SaveKey),
    /// An actor has more effects than [`BuffsPlugin::max_effects`](crate::BuffsPlugin::max_effects) allows.
    #[error("\"{key}\" has over {limit} effects: raise the limit with `BuffsPlugin::max_effects`")]
    #[non_exhaustive]
    TooManyEffects {
        /// The actor.
        key: SaveKey,
        /// The limit.
        limit: usize,
    },
    /// The event of a delayed action cannot be written, or does not fit its type.
    #[error("the delayed action \"{name}\" cannot be saved or read: {why}")]
    #[non_exhaustive]
    Payload {
        /// The name that its type is registered under.
        name: String,
        /// The cause.
        why: String,
    },
    /// A [registered](crate::BuffsAppExt::register_saved_component) resource or component cannot be written, or does not
    /// fit its type.
    #[error("the value \"{name}\" cannot be saved or read: {why}")]
    #[non_exhaustive]
    Value {
        /// The name that its type is registered under.
        name: String,
        /// The cause.
        why: String,
    },
    /// The entity to capture is gone, or has no key.
    #[error("the entity cannot be captured: give it a `SaveKey`")]
    NoKey,
    /// The app has no [`BuffsPlugin`](crate::BuffsPlugin).
    #[error("bevy_buffs is not running: add `BuffsPlugin` to the app")]
    NoPlugin,
    /// A save was requested while no slot was open.
    #[error("no save slot is open: call `open_slot` or `start_new_game` first")]
    NoSlot,
    /// The file cannot be read or written.
    #[error("the save file cannot be read or written: {0}")]
    Io(#[serde(with = "io_error_text")] Arc<io::Error>),
}

impl From<io::Error> for SaveError {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}

/// An `io::Error` is serialized as its message.
mod io_error_text {
    use std::{io, sync::Arc};

    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(
        error: &io::Error,
        output: S,
    ) -> Result<S::Ok, S::Error> {
        output.collect_str(error)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Arc<io::Error>, D::Error> {
        String::deserialize(input).map(|message| Arc::new(io::Error::other(message)))
    }
}
