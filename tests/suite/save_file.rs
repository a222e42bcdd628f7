//! `SaveFilePlugin`, on real files.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use tempfile::TempDir;

use crate::game::{Game, START, plugin, time};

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

#[test]
fn it_saves_on_an_exit_from_any_system_and_restores_at_start() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    game.apply("hero", "potion");
    assert!(!path.exists());
    game.app
        .add_systems(Last, |mut exit: MessageWriter<AppExit>| {
            _ = exit.write_default()
        });
    game.update();
    game.relaunch(START + time("6m"));
    assert_eq!(game.remaining("hero", "potion"), time("4m"));
}

#[test]
fn it_saves_at_its_interval() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    game.frame = time("1");
    game.play("179");
    assert_eq!(reports(&mut game), "Saved Saved");
}

#[test]
fn a_payout_is_saved_at_once_so_that_a_crash_does_not_pay_it_again() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    game.apply("camp", "mine");
    save(&mut game);
    for _ in 0..2 {
        game.relaunch(START + time("1h"));
        game.id("camp");
        assert_eq!(game.ticks("camp", "mine").0, 360);
    }
}

#[test]
fn a_refused_file_is_kept_aside_and_the_backup_is_used() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    let good = fs::read_to_string(&path).unwrap();
    let bad = [
        good[..good.len() / 2].to_owned(),
        String::new(),
        good.replace("version: 1", "version: 2"),
    ];
    for text in &bad {
        fs::write(&path, text).unwrap();
        game.relaunch(START);
        assert_eq!(game.ids("hero"), ["potion"]);
        save(&mut game);
        assert_eq!(reports(&mut game), "Refused RestoredBackup Saved");
    }
    for (number, text) in (1..).zip(bad) {
        let aside = path.with_added_extension(format!("refused-{number}"));
        assert_eq!(fs::read_to_string(aside).unwrap(), text);
    }
}

#[test]
fn with_a_bad_backup_too_both_are_kept_and_the_game_is_new() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    fs::write(&path, "(").unwrap();
    fs::write(path.with_added_extension("bak"), [0xFF; 9]).unwrap();
    game.relaunch(START);
    assert_eq!(
        (game.ids("hero"), reports(&mut game)),
        (vec![], "Refused Refused".into())
    );
    assert_eq!(
        fs::read(path.with_added_extension("bak.refused-1")).unwrap(),
        [0xFF; 9]
    );
}

#[test]
fn a_file_that_turns_bad_while_the_game_runs_is_not_overwritten_either() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    fs::write(&path, "(version: 7, what: ever)").unwrap();
    save(&mut game);
    let [
        SaveFileReport::Refused { error, kept_as, .. },
        SaveFileReport::Saved,
    ] = &game.take()[..]
    else {
        panic!("the game was not told");
    };
    assert!(matches!(error, SaveError::NewerFormat(7)));
    assert_eq!(
        fs::read_to_string(kept_as).unwrap(),
        "(version: 7, what: ever)"
    );
}

#[test]
fn deleting_the_save_starts_a_new_game() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    fs::remove_file(&path).unwrap();
    game.relaunch(START);
    assert_eq!(
        (game.ids("hero"), reports(&mut game)),
        (vec![], String::new())
    );
}

#[test]
fn a_failed_write_leaves_the_last_good_save() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    let good = fs::read(&path).unwrap();
    fs::create_dir(path.with_added_extension("tmp")).unwrap();
    game.apply("hero", "ring");
    save(&mut game);
    assert_eq!(
        (reports(&mut game), fs::read(&path).unwrap()),
        ("Failed".into(), good)
    );
}

#[test]
fn a_save_that_could_not_be_read_at_start_is_not_replaced() {
    let (_folder, path) = folder();
    fs::create_dir_all(&path).unwrap();
    let mut game = open(&path);
    fs::remove_dir(&path).unwrap();
    save(&mut game);
    assert_eq!(
        (reports(&mut game), path.exists()),
        ("Failed Failed".into(), false)
    );
}

/// The test runs itself as the process to kill.
#[test]
fn a_process_killed_while_saving_leaves_a_readable_save() {
    const VICTIM: &str = "BEVY_BUFFS_TEST_SAVES_TO";
    if let Some(path) = env::var_os(VICTIM) {
        let mut game = Game::new(POTIONS);
        (0..3000).for_each(|_| _ = game.apply("hero", "ring"));
        let snapshot = Snapshot::capture(game.world()).unwrap();
        return (0..2000).for_each(|_| snapshot.write_file(&path).unwrap());
    }
    for _ in 0..4 {
        let (_folder, path) = folder();
        let mut victim = Command::new(env::current_exe().unwrap())
            .args([
                "--exact",
                "save_file::a_process_killed_while_saving_leaves_a_readable_save",
            ])
            .env(VICTIM, &path)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let is_rewriting = || path.exists() && path.with_added_extension("tmp").exists();
        while !is_rewriting() {
            assert_eq!(
                victim.try_wait().unwrap(),
                None,
                "it was never caught writing"
            );
            thread::sleep(Duration::from_micros(50));
        }
        victim.kill().unwrap();
        victim.wait().unwrap();
        assert_eq!(Snapshot::read_file(&path).unwrap().keys().len(), 1);
    }
}
