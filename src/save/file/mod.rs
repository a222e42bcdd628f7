//! The save file: its plugin, its slots, when it is written, and how.

pub(super) mod autosave;
pub(super) mod backup;
pub(super) mod commands;
#[cfg(not(target_family = "wasm"))]
mod disk;
#[cfg(target_family = "wasm")]
mod local_storage;
#[cfg(target_family = "wasm")]
mod page_hide;
pub(super) mod plugin;
pub(super) mod report;
pub(super) mod reset;
pub(super) mod slots;
pub(super) mod writer;

#[cfg(not(target_family = "wasm"))]
use disk as storage;
#[cfg(target_family = "wasm")]
use local_storage as storage;
