//! The save file: its plugin, its slots, when it is written, and how.

mod autosave;
mod backup;
mod commands;
mod disk;
mod plugin;
mod report;
mod reset;
mod slots;
mod writer;

pub use autosave::SaveRequest;
pub use commands::SaveSlotsExt;
pub use plugin::SaveFilePlugin;
pub use report::SaveFileReport;
pub use slots::{SaveSlot, SaveSlots};
pub use writer::WriteMode;
