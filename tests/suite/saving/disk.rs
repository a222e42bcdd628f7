//! Full disks, links, permissions, and other processes.

use std::{env, fs, path::Path, thread, time::Duration};

use bevy_buffs::prelude::*;

use super::{
    POTIONS, child_path, child_process, folder, open, reports, save, save_twice, saved_keys,
};
use crate::game::{Game, START, plugin};

pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let name = |entry: Result<fs::DirEntry, _>| entry.unwrap().file_name().display().to_string();
    let mut names = Vec::from_iter(fs::read_dir(folder).unwrap().map(name));
    names.sort();
    names
}

#[test]
fn a_process_killed_while_saving_leaves_a_readable_save() {
    if let Some(path) = child_path() {
        let mut game = Game::new(POTIONS);
        (0..3000).for_each(|_| _ = game.apply("hero", "ring"));
        let snapshot = Snapshot::capture(game.world()).unwrap();
        return (0..2000).for_each(|_| snapshot.write_file(&path).unwrap());
    }
    for _ in 0..4 {
        let (_folder, path) = folder();
        let mut victim = child_process(&path).spawn().unwrap();
        while !(path.exists() && path.with_added_extension("tmp").exists()) {
            assert_eq!(victim.try_wait().unwrap(), None, "it was never writing");
            thread::sleep(Duration::from_micros(50));
        }
        victim.kill().unwrap();
        victim.wait().unwrap();
        assert_eq!(saved_keys(&path), ["hero"]);
    }
}

#[test]
fn two_processes_with_one_file_take_turns() {
    if let Some(path) = child_path() {
        let mut game = open(&path);
        for _ in 0..150 {
            game.apply("hero", "ring");
            reports(&mut game);
            save(&mut game);
            assert!(["Saved", "SavedBeside"].contains(&&*reports(&mut game)));
        }
        return;
    }
    let (_folder, path) = folder();
    save_twice(&path);
    let mut writers = [(); 2].map(|()| child_process(&path).spawn().unwrap());
    while writers.iter_mut().any(|w| w.try_wait().unwrap().is_none()) {
        assert_eq!(saved_keys(&path), ["hero"]);
        assert_eq!(saved_keys(&path.with_added_extension("bak")), ["hero"]);
    }
    assert_eq!(writers.map(|mut w| w.wait().unwrap().success()), [true; 2]);
}

#[test]
fn the_backup_is_restored_though_nothing_can_be_written() {
    // Permissions do not stop root, so a folder stands where each kind of file would be made.
    for (obstacle, copies) in [("refused-1.tmp", 0), ("tmp", 1)] {
        let (_folder, path) = folder();
        let mut game = save_twice(&path);
        let obstacle = path.with_added_extension(obstacle);
        _ = fs::remove_file(&obstacle);
        fs::create_dir(&obstacle).unwrap();
        fs::write(&path, "(damaged").unwrap();
        for _ in 0..2 {
            game.relaunch(START);
            assert_eq!(game.ids("hero"), ["potion"]);
            assert_eq!(reports(&mut game), "Refused Failed RestoredBackup");
            save(&mut game);
            assert!(reports(&mut game).ends_with("Failed"));
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), "(damaged");
        fs::remove_dir(&obstacle).unwrap();
        let names = names_in(path.parent().unwrap());
        let refused = names.iter().filter(|name| name.contains("refused"));
        assert_eq!(refused.count(), copies);

        save(&mut game);
        assert_eq!(reports(&mut game), "Refused Saved");
        let aside = path.with_added_extension("refused-1");
        assert_eq!(fs::read_to_string(aside).unwrap(), "(damaged");
    }
}

#[test]
fn a_lock_that_cannot_be_written_does_not_stop_a_save() {
    let (_folder, path) = folder();
    fs::create_dir_all(path.with_added_extension("lock")).unwrap();
    save_twice(&path);
    assert_eq!(saved_keys(&path), ["hero"]);
}

#[test]
fn an_error_names_its_path() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    let draft = path.with_added_extension("tmp");
    fs::create_dir(&draft).unwrap();
    save(&mut game);
    let [SaveFileReport::Failed(error)] = &game.take()[..] else {
        panic!("it did not fail");
    };
    assert!(
        error.to_string().contains(draft.to_str().unwrap()),
        "{error}"
    );
}

#[test]
fn a_file_that_cannot_be_replaced_for_a_moment_is_tried_again() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    // No rename replaces a folder, as on Windows none replaces a file that a scanner has open.
    let backup = path.with_added_extension("bak");
    fs::remove_file(&backup).unwrap();
    fs::create_dir(&backup).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            let draft = backup.with_added_extension("tmp");
            for _ in (0..5000).take_while(|_| !draft.exists()) {
                thread::sleep(Duration::from_millis(1));
            }
            thread::sleep(Duration::from_millis(30));
            fs::remove_dir(&backup).unwrap();
        });
        save(&mut game);
    });
    assert_eq!(reports(&mut game), "Saved");
}

#[cfg(unix)]
#[test]
fn a_save_and_its_copies_keep_the_mode_of_the_file() {
    use std::os::unix::fs::PermissionsExt;

    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    save(&mut game);
    fs::write(&path, "(damaged").unwrap();
    save(&mut game);
    let copies = ["bak", "refused-1"].map(|copy| path.with_added_extension(copy));
    for file in copies.iter().chain([&path]) {
        let mode = fs::metadata(file).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{file:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_even_if_it_dangles() {
    let folder = tempfile::tempdir().unwrap();
    let [link, middle, target] = ["save", "middle", "cloud/save"].map(|n| folder.path().join(n));
    std::os::unix::fs::symlink("middle", &link).unwrap();
    std::os::unix::fs::symlink("cloud/save", &middle).unwrap();
    save_twice(&link);
    assert!(link.is_symlink() && middle.is_symlink());
    assert_eq!(saved_keys(&target), ["hero"]);
}

#[test]
fn a_relative_path_keeps_its_place_when_the_working_directory_changes() {
    if let Some(elsewhere) = child_path() {
        let mut game = open(Path::new("save.ron"));
        env::set_current_dir(elsewhere).unwrap();
        game.apply("hero", "potion");
        save(&mut game);
        game.world().start_new_game("second.ron");
        return;
    }
    let [first, second] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let status = child_process(second.path()).current_dir(&first).status();
    assert!(status.unwrap().success());
    assert_eq!(saved_keys(&first.path().join("save.ron")), ["hero"]);
    assert!(first.path().join("second.ron").exists());
    assert_eq!(names_in(second.path()), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_data_folder_is_the_platforms() {
    if child_path().is_some() {
        let saves = SaveFilePlugin::in_data_folder("my_game").open("save.ron");
        let mut game = Game::custom(move |app| {
            app.add_plugins((plugin(POTIONS), saves.clone()));
        });
        game.apply("hero", "potion");
        return save(&mut game);
    }
    let home = tempfile::tempdir().unwrap();
    let mut child = child_process(home.path());
    let status = (child.env("HOME", home.path()).env_remove("XDG_DATA_HOME")).status();
    assert!(status.unwrap().success());
    let path = home.path().join(".local/share/my_game/save.ron");
    assert_eq!(saved_keys(&path), ["hero"]);
}
