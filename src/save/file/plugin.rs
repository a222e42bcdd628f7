//! The plugin that keeps a snapshot in a file.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{app::MainScheduleOrder, ecs::schedule::ScheduleLabel, prelude::*};

use super::{
    autosave::{Autosave, save_if_due, save_if_last_frame},
    commands::open_first_slot,
    reset::note_spawned_state,
    storage,
    summary::{TimePlayed, count_time_played},
};
use crate::{
    definition::load_definitions,
    save::{SaveError, SaveFileReport, SaveRequest, SaveSlot, SaveSlots, WriteMode, claim_state},
    time::BuffSystems,
};

/// Keeps a [`Snapshot`](crate::save::Snapshot) in a file. It saves the open slot within seconds of any
/// progress, each minute, on a [`SaveRequest`], on exit, and when a phone suspends the app.
///
/// The file is replaced atomically, and the save before it is kept as `<file>.bak`. A game that the
/// new save does not continue is never overwritten: see [`EarlierGame`](crate::save::EarlierGame). Nor is a
/// damaged file, which is kept as `<file>.refused-1` while the backup is used. [`SaveFileReport`] tells
/// the game. On the web the files are items of `localStorage`, and it also saves when the page is hidden.
///
/// ```
/// # use bevy_buffs::prelude::*;
/// // One save, which is restored at start.
/// let one_save = SaveFilePlugin::in_data_folder("my_game").open("save.ron");
/// // A menu chooses the slot, with `SaveSlotsExt`.
/// let with_menu = SaveFilePlugin::in_data_folder("my_game");
/// ```
///
/// # On the web
///
/// In the sample above, the save is the item `my_game/save.ron`. Other items add `.bak`, `.earlier-1`,
/// `.rescued-1`, `.refused-1` or `.written` (the time of the save) to that name.
///
/// - A hidden page runs no frames, so the plugin captures snapshots in advance. It spends at most 2% of the time
///   on that. If a capture takes 2 ms, the save is up to 0.1 s old.
/// - **If the storage is full**, the game gets `SaveFileReport::Failed` with `ErrorKind::StorageFull`. The last
///   save stays, and the next one is tried as usual.
/// - **If the browser forbids storage**, as in some iframes and private windows, the game gets `Failed` with
///   `ErrorKind::PermissionDenied`. It continues without saving.
/// - Writing blocks the frame with any `WriteMode`. Two tabs with one slot are two copies of the game.
/// - `Snapshot::read_file` and `write_file` do not exist on the web. Use `from_ron` and `to_ron`.
#[derive(Clone, Debug)]
pub struct SaveFilePlugin {
    folder: Folder,
    first: Option<SaveSlot>,
    interval: Option<Duration>,
    mode: WriteMode,
}

#[derive(Clone, Debug)]
enum Folder {
    At(PathBuf),
    InDataFolder(PathBuf),
}

impl SaveFilePlugin {
    /// Keeps slots in a folder of this name in the user's data folder: `~/.local/share` on Linux,
    /// `~/Library/Application Support` on macOS and iOS, and `%APPDATA%` on Windows. Android has
    /// none: use [`in_folder`](Self::in_folder) with `AndroidApp::internal_data_path`.
    ///
    /// It starts with no slot open, and writes in the background.
    pub fn in_data_folder(game: impl Into<PathBuf>) -> Self {
        Self::with_folder(Folder::InDataFolder(game.into()))
    }

    /// Keeps slots in this folder. A relative path starts at the working directory of `PostStartup`.
    ///
    /// It starts with no slot open, and writes in the background.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self::with_folder(Folder::At(Path::new(".").join(folder.into())))
    }

    /// Opens this file at start, and writes it with [`WriteMode::Blocking`]. Other slots are in the
    /// same folder. A relative path starts at the working directory of `PostStartup`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let plugin = match path.parent().zip(path.file_name()) {
            Some((folder, file)) => Self::in_folder(folder).open(file),
            None => Self::in_folder("").open(path),
        };
        plugin.write_mode(WriteMode::Blocking)
    }

    fn with_folder(folder: Folder) -> Self {
        Self {
            folder,
            first: None,
            interval: Some(Duration::from_mins(1)),
            mode: WriteMode::Background,
        }
    }

    /// Opens this slot at start, in `PostStartup`.
    #[must_use]
    pub fn open(mut self, slot: impl Into<SaveSlot>) -> Self {
        self.first = Some(slot.into());
        self
    }

    /// Sets the longest real time between automatic saves. `None` turns them off, and those that follow
    /// progress too.
    #[must_use]
    pub fn interval(mut self, interval: impl Into<Option<Duration>>) -> Self {
        self.interval = interval.into();
        self
    }

    /// Sets which thread writes the file.
    #[must_use]
    pub fn write_mode(mut self, mode: WriteMode) -> Self {
        self.mode = mode;
        self
    }

    fn folder(&self) -> Result<PathBuf, SaveError> {
        match &self.folder {
            Folder::At(folder) => Ok(folder.clone()),
            Folder::InDataFolder(game) => Ok(storage::data_folder()?.join(game)),
        }
    }
}

/// The schedule of [`BuffSystems::Save`]. It comes after `Last`, so that it sees an `AppExit` from
/// any system.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SaveSchedule;

impl Plugin for SaveFilePlugin {
    fn build(&self, app: &mut App) {
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.labels.push(SaveSchedule.intern());
        let slots = SaveSlots {
            folder: self.folder(),
            mode: self.mode,
            first: self.first.clone(),
            open: None,
            unwritten: default(),
        };
        let note_spawned_state = note_spawned_state.in_set(BuffSystems::Restore);
        app.insert_resource(slots)
            .insert_resource(Autosave::every(self.interval))
            .add_message::<SaveRequest>()
            .add_message::<SaveFileReport>()
            .register_type::<SaveFileReport>()
            .add_systems(PostStartup, open_first_slot.in_set(BuffSystems::OpenSlot))
            .add_systems(
                PreUpdate,
                note_spawned_state
                    .after(load_definitions)
                    .before(claim_state),
            )
            .init_resource::<TimePlayed>()
            .add_systems(
                SaveSchedule,
                (count_time_played, save_if_due)
                    .chain()
                    .in_set(BuffSystems::Save),
            );
        super::progress::register(app);
        #[cfg(target_family = "wasm")]
        super::page_hide::register(app);
    }

    /// The renderer writes `AppExit` while it extracts, after the last schedule of the last frame.
    fn cleanup(&self, app: &mut App) {
        for sub_app in app.sub_apps_mut().sub_apps.values_mut() {
            if let Some(mut extract) = sub_app.take_extract() {
                sub_app.set_extract(move |main, own| {
                    extract(main, own);
                    save_if_last_frame(main);
                });
            }
        }
    }
}
