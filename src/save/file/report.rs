use std::path::PathBuf;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{ecs::log_error_once, save::SaveError};

/// What [`SaveFilePlugin`](crate::save::SaveFilePlugin) has done. Refusals and failures are also logged.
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
