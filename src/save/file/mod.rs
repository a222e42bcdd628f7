//! The save file: its plugin, its slots, when it is written, and how.

mod aside;
pub(super) mod autosave;
pub(super) mod commands;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod fingerprint;
#[cfg(target_family = "wasm")]
mod local_storage;
#[cfg(target_family = "wasm")]
mod page_hide;
pub(super) mod plugin;
pub(super) mod progress;
pub(super) mod report;
pub(super) mod reset;
mod slot_file;
pub(super) mod slots;
pub(super) mod summary;
pub(super) mod writer;

#[cfg(not(target_family = "wasm"))]
use disk as storage;
#[cfg(target_family = "wasm")]
use local_storage as storage;
