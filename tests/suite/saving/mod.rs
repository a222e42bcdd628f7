//! Snapshots, the save file, and other save systems.

mod actions;
mod background;
mod disk;
mod earlier;
mod exits;
mod file;
mod fixtures;
mod format_2;
mod format_3;
mod keep;
mod keys;
mod menus;
mod progress;
mod respawning;
mod restores;
mod slots;
mod snapshots;
mod values;
mod waiting;
mod world_saves;

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use bevy_buffs::prelude::*;
use tempfile::TempDir;

use crate::game::{Game, plugin};

const POTIONS: &str = r#"(effects: {
    "potion": (duration: "10m"),
    "ring": (duration: "permanent", stacking: Separate),
    "mine": (duration: "permanent", tick: (every: 10), offline: Run),
})"#;

fn folder() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mes parties/été 1.ron");
    (folder, path)
}

fn open(path: &Path) -> Game {
    let path = path.to_owned();
    Game::custom(move |app| _ = app.add_plugins((plugin(POTIONS), SaveFilePlugin::new(&path))))
}

fn save(game: &mut Game) {
    game.world().write_message(SaveRequest::default());
    game.update();
}

fn reports(game: &mut Game) -> String {
    let name = |report: &SaveFileReport| {
        let text = format!("{report:?}");
        text.split([' ', '(']).next().unwrap().to_owned()
    };
    Vec::from_iter(game.take::<SaveFileReport>().iter().map(name)).join(" ")
}

/// Leaves a save with a potion and a ring, and a backup with the potion alone.
fn save_twice(path: &Path) -> Game {
    let mut game = open(path);
    for id in ["potion", "ring"] {
        game.apply("hero", id);
        save(&mut game);
    }
    assert_eq!(reports(&mut game), "Saved Saved");
    game
}

fn saved_keys(path: &Path) -> Vec<String> {
    let snapshot = Snapshot::read_file(path).unwrap();
    snapshot.keys().map(SaveKey::to_string).collect()
}

const CHILD: &str = "BEVY_BUFFS_TEST_PATH";

/// Runs the calling test again in a process of its own, in which `child_path` gives `path`.
fn child_process(path: &Path) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    let test = thread::current().name().unwrap().to_owned();
    command.args(["--exact", &test, "--nocapture"]);
    command.env(CHILD, path).stdout(Stdio::null());
    command
}

fn child_path() -> Option<PathBuf> {
    env::var_os(CHILD).map(PathBuf::from)
}
