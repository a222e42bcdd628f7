use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

use bevy::prelude::*;

use super::{backup::SaveJob, storage, writer::Writer};
use crate::{
    offline::WallTime,
    save::{SaveError, WriteMode},
};

/// Names a save file: by its name in the folder of [`SaveFilePlugin`](crate::SaveFilePlugin), such
/// as `"slot-1.ron"`, or by an absolute path. Text and paths convert into it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SaveSlot(PathBuf);

impl SaveSlot {
    /// The slot with this file name.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self(file.into())
    }

    /// The name that it was made from.
    pub fn as_path(&self) -> &Path {
        &self.0
    }
}

impl<P: Into<PathBuf>> From<P> for SaveSlot {
    fn from(file: P) -> Self {
        Self::new(file)
    }
}

impl From<&Self> for SaveSlot {
    fn from(slot: &Self) -> Self {
        slot.clone()
    }
}

impl fmt::Display for SaveSlot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

/// Answers a menu's questions about save files, without restoring any.
/// [`SaveSlotsExt`](crate::SaveSlotsExt) opens, closes and deletes them.
#[derive(Resource)]
pub struct SaveSlots {
    pub(super) folder: Result<PathBuf, SaveError>,
    pub(super) mode: WriteMode,
    /// The slot to open in `PostStartup`, unless the game chooses another before that.
    pub(super) first: Option<SaveSlot>,
    pub(super) open: Option<OpenSlot>,
    /// The last captures of closed slots that could not be written. They are tried again.
    pub(super) unwritten: BTreeMap<PathBuf, SaveJob>,
}

pub(super) struct OpenSlot {
    pub(super) slot: SaveSlot,
    pub(super) path: PathBuf,
    pub(super) writer: Writer,
    /// If not, what is being played did not come from the file, and must never replace it.
    pub(super) was_readable: bool,
}

impl SaveSlots {
    /// The slot that is open, and that saves go to.
    pub fn current(&self) -> Option<&SaveSlot> {
        self.open.as_ref().map(|open| &open.slot)
    }

    /// Whether a slot has a save to restore.
    pub fn exists(&self, slot: impl Into<SaveSlot>) -> bool {
        self.path(slot).is_ok_and(|path| {
            storage::exists(&path).unwrap_or(false) || self.unwritten.contains_key(&path)
        })
    }

    /// When a slot's save was last written, by the file system's clock. `None` if there is none.
    pub fn written_at(&self, slot: impl Into<SaveSlot>) -> Option<WallTime> {
        storage::written_at(&self.path(slot).ok()?)
    }

    /// Whether a background write has yet to be reported.
    pub fn is_writing(&self) -> bool {
        (self.open.as_ref()).is_some_and(|open| open.writer.is_writing())
    }

    /// Where a slot's file is, or would be. On the web this is its key in `localStorage`.
    ///
    /// # Errors
    ///
    /// If the platform has no data folder, or the working directory cannot be read.
    pub fn path(&self, slot: impl Into<SaveSlot>) -> Result<PathBuf, SaveError> {
        Ok(storage::absolute(
            &self.folder.clone()?.join(slot.into().0),
        )?)
    }

    pub(super) fn writer(&mut self) -> Option<&mut Writer> {
        self.open.as_mut().map(|open| &mut open.writer)
    }
}

impl fmt::Debug for SaveSlots {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SaveSlots")
            .field("folder", &self.folder)
            .field("current", &self.current())
            .finish_non_exhaustive()
    }
}
