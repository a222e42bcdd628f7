//! The game's registered values in format 3.

use serde::{Deserialize, Serialize};

/// A resource or a component of the game's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ValueRecord<Key> {
    pub(crate) name: String,
    pub(crate) state: ValueState,
    /// As RON, with each entity as its number in `entities`, from 1.
    pub(crate) value: String,
    pub(crate) entities: Vec<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ValueState {
    Current,
    /// Its holder started with one, and has lost it.
    Removed,
    /// It could not be read, and the game has gone on with another. It is only carried on.
    Replaced,
}
