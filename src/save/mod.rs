//! Snapshots, the keys that they go by, and the save file.

mod action;
mod awaited;
mod capture;
mod claim;
mod command;
mod disabled;
mod error;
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
pub(crate) use disabled::inherit_disabled;
pub use error::SaveError;
pub use file::{
    autosave::SaveRequest,
    commands::SaveSlotsExt,
    plugin::{SaveFilePlugin, SaveSchedule},
    report::SaveFileReport,
    slots::{EarlierGame, SaveSlot, SaveSlots},
    writer::WriteMode,
};
pub(crate) use index::KeyIndex;
pub(crate) use inherit::{OnLoss, inherit};
pub use keep::KeepOnDespawn;
pub(crate) use keep::{Departures, Superseded};
pub use key::SaveKey;
pub(crate) use random::give_random_streams;
pub use snapshot::{Restore, Snapshot};
pub use unclaimed::Unclaimed;
