//! Snapshots, the keys that they go by, and the save file.

#![cfg_attr(
    target_family = "wasm",
    expect(dead_code, reason = "some of it serves only the save file")
)]

mod action;
mod awaited;
mod capture;
mod claim;
mod error;
#[cfg(not(target_family = "wasm"))]
mod file;
mod index;
mod inherit;
mod keep;
mod key;
mod random;
mod record;
mod restore;
mod snapshot;
mod unclaimed;
mod version;

pub(crate) use action::ActionKinds;
pub(crate) use awaited::{AwaitingEffects, follow_keys};
pub(crate) use claim::{Restoring, claim_state, finish_restoring, preview_inserted_stats};
pub use error::SaveError;
#[cfg(not(target_family = "wasm"))]
pub use file::{
    autosave::SaveRequest,
    commands::SaveSlotsExt,
    plugin::{SaveFilePlugin, SaveGame},
    report::SaveFileReport,
    slots::{SaveSlot, SaveSlots},
    writer::WriteMode,
};
pub(crate) use index::KeyIndex;
pub(crate) use inherit::{inherit, inherit_disabled};
pub(crate) use keep::Departures;
pub use keep::KeepOnDespawn;
pub use key::SaveKey;
pub(crate) use random::give_random_streams;
pub use snapshot::{Restore, Snapshot};
pub use unclaimed::Unclaimed;
