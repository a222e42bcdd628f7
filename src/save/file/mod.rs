//! The save file: its plugin, its slots, when it is written, and how.

pub(super) mod autosave;
pub(super) mod backup;
pub(super) mod commands;
pub(super) mod disk;
pub(super) mod plugin;
pub(super) mod report;
pub(super) mod reset;
pub(super) mod slots;
pub(super) mod writer;
