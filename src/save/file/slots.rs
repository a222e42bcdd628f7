//! The save files, as a menu asks about them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
};

use bevy::prelude::*;

use super::{
    aside::{Aside, backup_of, save_of, siblings},
    slot_file::{SaveJob, SlotFile},
    storage::{self, WriteLock},
    writer::Writer,
};
use crate::{
    offline::WallTime,
    save::{SaveError, SlotSummary, WriteMode, snapshot::starts_as_snapshot},
};

/// Names a save file: by its name in the folder of [`SaveFilePlugin`](crate::save::SaveFilePlugin), such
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

/// A game that has had to make way in its slot, and that a menu can offer to
/// [bring back](crate::save::SaveSlotsExt::bring_back). A slot keeps the latest ten that the player has
/// replaced, and as many others. On the web it keeps three of each.
///
/// It is kept as `save.ron.earlier-1` and so on if the player has replaced it, and otherwise as `save.ron.rescued-1`.
///
/// | When | The slot gets | Kept beside it |
/// |---|---|---|
/// | `start_new_game` or `bring_back` | The chosen game | The game that was there |
/// | The save is gone, and its backup is not | A new game | The backup |
/// | The last key is gone | A save with no key | The last save that had one |
/// | Another running copy of the game has saved [progress](crate::manual::saving#when-it-saves) since this one read or wrote the file | Nothing | This game, with each of its saves. They report `SavedBeside` |
/// | The file has a newer format. The backup is played, if it can be read | Nothing | The same |
///
/// `SaveSlots::earlier_games` lists them for a menu, and `earlier_games_of` lists those of one slot. A save with
/// no key and no resource is not kept when it makes way.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_buffs::prelude::*;
///
/// fn undo_new_game(slots: Res<SaveSlots>, mut commands: Commands) {
///     if let Some(latest) = slots.earlier_games_of("slot-1.ron").first() {
///         commands.bring_back(latest);
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EarlierGame {
    /// The slot that it belongs to.
    pub slot: SaveSlot,
    /// Its file.
    pub path: PathBuf,
    /// When it was last saved, by the file system's clock.
    pub written_at: Option<WallTime>,
}

impl EarlierGame {
    /// As [`SaveSlots::summary`].
    pub fn summary(&self) -> Option<SlotSummary> {
        SlotSummary::read(&self.path)
    }
}

/// Answers a menu's questions about save files, without restoring any.
/// [`SaveSlotsExt`](crate::save::SaveSlotsExt) opens, closes and deletes them.
#[derive(Resource)]
pub struct SaveSlots {
    pub(super) folder: Result<PathBuf, SaveError>,
    pub(super) mode: WriteMode,
    /// The slot to open in `PostStartup`, unless the game chooses another before that.
    pub(super) first: Option<SaveSlot>,
    pub(super) open: Option<OpenSlot>,
    /// The last captures of closed slots that could not be written. They are tried again.
    pub(super) unwritten: BTreeMap<PathBuf, (SlotFile, SaveJob)>,
}

pub(super) struct OpenSlot {
    pub(super) slot: SaveSlot,
    pub(super) file: SlotFile,
    pub(super) writer: Writer,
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

    /// When a slot was saved, how long it was played, and its registered resources. `None` if it has no save that can be
    /// read. It reads the start of the file, so call it when a menu opens.
    pub fn summary(&self, slot: impl Into<SaveSlot>) -> Option<SlotSummary> {
        let path = self.path(slot).ok()?;
        let unwritten = self
            .unwritten
            .get(&path)
            .map(|(_, job)| SlotSummary::of(&job.snapshot));
        let backup = || {
            storage::exists(&path)
                .ok()?
                .then(|| SlotSummary::read(&backup_of(&path)))?
        };
        unwritten
            .or_else(|| SlotSummary::read(&path))
            .or_else(backup)
    }

    /// The slots in the plugin's folder that have a save, by name. Other files there are left out. It
    /// reads the start of each file, so call it when a menu opens, and not in each frame.
    pub fn list(&self) -> Vec<SaveSlot> {
        let (folder, mut saves) = self.files();
        saves.retain(|file| save_of(file) == *file && (is_save(file) || is_save(&backup_of(file))));
        saves.extend(self.unwritten.keys().cloned());
        let names = saves
            .iter()
            .filter_map(|file| file.strip_prefix(&folder).ok());
        BTreeSet::from_iter(names.map(SaveSlot::new))
            .into_iter()
            .collect()
    }

    /// The earlier games of all slots in the plugin's folder: by slot, and in each the latest first.
    pub fn earlier_games(&self) -> Vec<EarlierGame> {
        let (folder, files) = self.files();
        let slot_of = |save: &Path| Some(SaveSlot::new(save.strip_prefix(&folder).ok()?));
        earlier_among(files, slot_of)
    }

    /// The earlier games of one slot, the latest first.
    pub fn earlier_games_of(&self, slot: impl Into<SaveSlot>) -> Vec<EarlierGame> {
        let slot = slot.into();
        let Ok(path) = self.path(&slot) else {
            return Vec::new();
        };
        let files = siblings(&path).unwrap_or_default();
        earlier_among(files, |save| (save == path).then(|| slot.clone()))
    }

    /// The plugin's folder, and the files in it. One that cannot be read has none.
    fn files(&self) -> (PathBuf, Vec<PathBuf>) {
        let folder = self.path("").unwrap_or_default();
        let files = storage::files_in(&folder).unwrap_or_default();
        (folder, files)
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

/// Whether a file starts as a snapshot does, in any format and encoding.
fn is_save(file: &Path) -> bool {
    let start = storage::read_start(file, 1024).unwrap_or_default();
    let (text, ..) = encoding_rs::UTF_8.decode(&start);
    starts_as_snapshot(&text)
}

/// Copies aside a backup whose save is gone, since the next game in the slot will replace it.
fn rescue_orphan(file: &Path) -> Option<PathBuf> {
    let save = save_of(file);
    let is_orphan =
        || file == backup_of(&save) && !storage::exists(&save).unwrap_or(true) && is_save(file);
    let lock = is_orphan().then(|| WriteLock::acquire(&save))?.ok()?;
    Aside::Rescued.keep(&lock, &save, file).ok()
}

fn earlier_among(
    files: Vec<PathBuf>,
    slot_of: impl Fn(&Path) -> Option<SaveSlot>,
) -> Vec<EarlierGame> {
    let games = BTreeMap::from_iter(files.into_iter().filter_map(|path| {
        let slot = slot_of(&save_of(&path))?;
        let path = rescue_orphan(&path).unwrap_or(path);
        let (_, number) = Aside::of(&path).filter(|&(sort, _)| sort != Aside::Refused)?;
        Some(((slot, Reverse(number)), path))
    }));
    let game = |((slot, _), path): (_, PathBuf)| EarlierGame {
        slot,
        written_at: storage::written_at(&path),
        path,
    };
    games.into_iter().map(game).collect()
}

impl fmt::Debug for SaveSlots {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SaveSlots")
            .field("folder", &self.folder)
            .field("current", &self.current())
            .finish_non_exhaustive()
    }
}
