//! `SaveFilePlugin`, on real files.

use std::fs;

use bevy::prelude::*;
use bevy_buffs::{prelude::*, save::SaveError};

use super::{folder, open, reports, save, save_twice, saved_keys};
use crate::game::{Game, START, plugin, time};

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
        good.replace("stacks: 1", "stacks: 0"),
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
    fs::write(&path, "(damaged").unwrap();
    save(&mut game);
    let [
        SaveFileReport::Refused { error, kept_as, .. },
        SaveFileReport::Saved,
    ] = &game.take()[..]
    else {
        panic!("the game was not told");
    };
    assert!(matches!(error, SaveError::Malformed(_)));
    assert_eq!(fs::read_to_string(kept_as).unwrap(), "(damaged");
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

#[test]
fn the_last_keyed_entity_that_dies_stays_gone() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    (game.actor("hero")).insert(Countdown::once(time("1")).with_despawn());
    game.play("2");
    game.world().write_message(AppExit::Success);
    game.update();
    game.relaunch(game.now());
    assert_eq!(game.ids("hero"), [""; 0]);
    // The game may have meant a menu by that.
    assert_eq!(
        saved_keys(&path.with_added_extension("rescued-1")),
        ["hero"]
    );
}

#[test]
fn a_scene_that_is_cleared_as_the_game_quits_is_saved() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    game.apply("hero", "potion");
    game.world().write_message(AppExit::Success);
    game.despawn("hero");
    game.update();
    game.relaunch(game.now());
    assert_eq!(game.ids("hero"), ["potion"]);
}

#[test]
fn only_an_absence_that_pays_out_is_saved_at_once() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    let chests = Vec::from_iter((0..100).map(|number| format!("chest {number}")));
    for chest in &chests {
        game.apply(chest, "potion");
        game.actor(chest).insert(Countdown::once(time("1d")));
    }
    let spawner = PeriodicSpawner::every(time("1m")).unwrap();
    game.apply("mine", "mine");
    game.actor("crop").insert(Countdown::once(time("1m")));
    (game.actor("nest")).insert(spawner.with_offline(Offline::Run));
    game.delay("priest", "1m", "priest", 1);
    save(&mut game);
    reports(&mut game);

    game.relaunch(START + time("1h"));
    chests.iter().for_each(|chest| _ = game.id(chest));
    assert_eq!(reports(&mut game), "Restored");
    for payer in ["mine", "crop", "nest", "priest"] {
        game.id(payer);
        assert_eq!(reports(&mut game), "Saved", "{payer}");
    }
}

#[test]
fn a_pool_that_runs_empty_while_away_is_saved_at_once_and_one_that_only_refills_is_not() {
    const POOLS: &str = r#"(pools: {"mana": (max: 9, start: 0, regen: 1), "food": (max: 9, regen: -1, offline: Run)})"#;
    let (_folder, path) = folder();
    let mut game =
        Game::custom(move |app| _ = app.add_plugins((plugin(POOLS), SaveFilePlugin::new(&path))));
    let spawn = |game: &mut Game, pool| {
        game.spawn(pool, Pools::new([pool]));
        game.update();
        reports(game)
    };
    spawn(&mut game, "mana");
    spawn(&mut game, "food");
    save(&mut game);
    game.relaunch(START + time("1h"));
    assert_eq!(
        [spawn(&mut game, "mana"), spawn(&mut game, "food")],
        ["Restored", "Saved"]
    );
}
