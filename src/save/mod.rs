//! Snapshots, the keys that they go by, and the save file.

mod action;
mod capture;
mod claim;
mod error;
#[cfg(not(target_family = "wasm"))]
mod file;
mod inherit;
mod key;
#[cfg(not(target_family = "wasm"))]
mod plugin;
mod record;
#[cfg(not(target_family = "wasm"))]
mod slot;
mod snapshot;

pub(crate) use action::ActionKinds;
pub use claim::Unclaimed;
pub(crate) use claim::claim_state;
pub use error::SaveError;
#[cfg(feature = "replicon")]
pub(crate) use inherit::InheritSystems;
pub(crate) use inherit::inherit;
pub use key::SaveKey;
#[cfg(not(target_family = "wasm"))]
pub use plugin::{SaveFilePlugin, SaveFileReport, SaveRequest};
pub use snapshot::{Restore, Snapshot};
