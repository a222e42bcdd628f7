//! Writing on another thread.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
    process::Stdio,
    thread,
    time::Duration,
};

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use super::{POTIONS, child_path, child_process, open, reports, save};
use crate::game::{Game, plugin, time};

fn in_background(folder: &Path) -> Game {
    let saves = SaveFilePlugin::in_folder(folder).open("save.ron");
    Game::custom(move |app| _ = app.add_plugins((plugin(POTIONS), saves.clone())))
}

/// Keeps the writer waiting, as a slow disk would, until it is dropped.
fn stall(folder: &Path) -> File {
    let lock = File::create(folder.join("save.ron.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

fn saved_rings(folder: &Path) -> usize {
    open(&folder.join("save.ron")).ids("hero").len()
}

fn is_writing(game: &mut Game) -> bool {
    game.world().resource::<SaveSlots>().is_writing()
}

#[test]
fn frames_go_on_while_the_disk_is_busy_and_the_last_request_lands_last() {
    let folder = tempfile::tempdir().unwrap();
    let (mut game, lock) = (in_background(folder.path()), stall(folder.path()));
    for _ in 0..20 {
        game.apply("hero", "ring");
        save(&mut game);
    }
    game.apply("hero", "ring");
    assert_eq!(
        (is_writing(&mut game), reports(&mut game)),
        (true, "".into())
    );
    drop(lock);
    game.wait_until("the write", |game| !is_writing(game));
    assert!(["Saved", "Saved Saved"].contains(&reports(&mut game).as_str()));
    assert_eq!(saved_rings(folder.path()), 20);
}

#[test]
fn automatic_saves_do_not_pile_up_behind_a_slow_disk() {
    let folder = tempfile::tempdir().unwrap();
    let (mut game, lock) = (in_background(folder.path()), stall(folder.path()));
    game.frame = time("1m");
    for _ in 0..10 {
        game.apply("hero", "ring");
        game.play("1m");
    }
    drop(lock);
    game.wait_until("the writes", |game| !is_writing(game));
    assert_eq!(reports(&mut game), "Saved Saved");
    assert_eq!(saved_rings(folder.path()), 10);
}

#[test]
fn an_exit_a_closed_slot_and_a_dropped_app_wait_for_the_last_write() {
    let endings: [(fn(&mut Game), usize); 3] = [
        (|game| drop(std::mem::take(&mut game.app)), 1),
        (|game| _ = game.world().close_slot(), 2),
        (
            |game| {
                game.world().write_message(AppExit::Success);
                game.update();
            },
            2,
        ),
    ];
    for (end, rings) in endings {
        let folder = tempfile::tempdir().unwrap();
        let (mut game, lock) = (in_background(folder.path()), stall(folder.path()));
        game.apply("hero", "ring");
        save(&mut game);
        game.apply("hero", "ring");
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(100));
            drop(lock);
        });
        end(&mut game);
        assert_eq!(saved_rings(folder.path()), rings);
    }
}

#[test]
fn a_failed_write_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = in_background(folder.path());
    fs::create_dir(folder.path().join("save.ron.tmp")).unwrap();
    save(&mut game);
    game.wait_until("the write", |game| !is_writing(game));
    assert_eq!(reports(&mut game), "Failed");
}

#[test]
fn a_process_killed_during_a_background_write_loses_no_finished_save() {
    const RINGS: usize = 2000;
    if let Some(folder) = child_path() {
        let mut game = in_background(&folder);
        (0..RINGS).for_each(|_| _ = game.apply("hero", "ring"));
        for _ in 0..2000 {
            game.apply("hero", "ring");
            save(&mut game);
            game.wait_until("the write", |game| !is_writing(game));
            assert_eq!(reports(&mut game), "Saved");
            println!("finished");
        }
        return;
    }
    for draft in ["save.ron.tmp", "save.ron.bak.tmp"].repeat(2) {
        let folder = tempfile::tempdir().unwrap();
        let mut victim = child_process(folder.path());
        let mut victim = victim.stdout(Stdio::piped()).spawn().unwrap();
        while !(folder.path().join("save.ron.bak").exists() && folder.path().join(draft).exists()) {
            assert_eq!(victim.try_wait().unwrap(), None, "it was never writing");
            thread::sleep(Duration::from_micros(50));
        }
        victim.kill().unwrap();
        victim.wait().unwrap();
        let mut output = String::new();
        victim.stdout.unwrap().read_to_string(&mut output).unwrap();
        let finished = output.matches("finished").count();
        assert!(finished > 0 && saved_rings(folder.path()) >= RINGS + finished);
    }
}
