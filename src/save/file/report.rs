//! What the game hears of each save and load.

use std::path::PathBuf;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{ecs::log_error_once, save::SaveError};

/// What [`SaveFilePlugin`](crate::save::SaveFilePlugin) has done. Refusals and failures are also logged.
///
/// Each save copies the last file to `save.ron.bak`, writes `save.ron.tmp`, and renames that to `save.ron`. The
/// file keeps its permissions, and a symbolic link stays a link.
///
/// | Problem | What the plugin does |
/// |---|---|
/// | A write fails, or the game crashes during it | The last good save stays readable. The error names the file |
/// | A file cannot be replaced, as while a virus scanner reads it | Tries again for a third of a second |
/// | The save at `close_slot` fails | Keeps the state in memory, and tries again with each later save. Opening the slot restores that state |
/// | Two processes save to one file | They take turns by locking `save.ron.lock`. Where that cannot be locked, they save without it |
/// | The file is incomplete, malformed, over 256 MiB, or has a key twice | Keeps it as `save.ron.refused-1`, and restores the backup. The latest ten such files stay |
/// | The same, on a full or read-only disk | Restores the backup. Saves fail until the refused file can be copied |
/// | The file cannot be read when its slot is opened | Saves nothing to that slot until it is opened again, so that the file is not replaced |
/// | There is no file | Starts a new game. A backup becomes an earlier game |
/// | Several entities have the same key | Restores and saves the other keys. This key keeps its last saved state. State that waits for it goes to the last entity that still has the key |
/// | A registered value or the event of a delayed action cannot be written, or read back | Saves everything else |
#[derive(Message, Event, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum SaveFileReport {
    /// The save was restored.
    Restored,
    /// The save was refused, and the one before it was restored.
    RestoredBackup,
    /// The game was saved: the file is on the disk.
    Saved,
    /// A file was refused, and kept aside.
    #[non_exhaustive]
    Refused {
        /// Why.
        error: SaveError,
        /// Where it is now. If its format is newer, or no copy could be made, it is where it was, and is
        /// not overwritten.
        kept_as: PathBuf,
    },
    /// Reading or writing failed, and the last good save is as it was. If the file could not be
    /// read when its slot was opened, every save to it fails too, so as not to replace it.
    Failed(SaveError),
    /// One key or one delayed action cannot be saved or restored. All else is.
    Incomplete(SaveError),
    /// A slot's files were deleted.
    Deleted,
    /// The slot holds a save that this game does not continue: that of another running copy, or of a
    /// newer format. So this game was saved as an [`EarlierGame`](crate::save::EarlierGame), and will be
    /// until the slot is opened again.
    #[non_exhaustive]
    SavedBeside {
        /// The file.
        kept_as: PathBuf,
    },
}

impl SaveFileReport {
    pub(super) fn log(&self) {
        match self {
            Self::Failed(error) => error!("the game is not being saved: {error}"),
            Self::Refused { error, kept_as } => {
                error!("{error}; the file is kept as {}", kept_as.display());
            }
            // The cause of an incomplete save is logged once, where it is found.
            _ => {}
        }
    }
}

pub(super) fn send_reports(world: &mut World, reports: Vec<SaveFileReport>) {
    for report in reports {
        report.log();
        if let SaveFileReport::SavedBeside { kept_as } = &report {
            let why =
                "its slot holds a save from another copy of the game, or from a newer version";
            log_error_once(
                world,
                format_args!("the game is saved as {}: {why}", kept_as.display()),
            );
        }
        world.write_message(report.clone());
        world.trigger(report);
    }
}
