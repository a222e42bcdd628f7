//! Opening, closing and deleting save files in a running game.

use std::{fs, path::Path, time::SystemTime};

use bevy::prelude::*;
use bevy_buffs::{
    prelude::*,
    save::{SaveError, SaveSlot, WriteMode},
};

use super::{reports, save, saved_keys};
use crate::{
    game::{Game, Heal, plugin, time},
    log::complaints,
};

const SLOTS: &str = r#"(
    stats: {"str": (base: 20)},
    effects: {"potion": (duration: "10m", modifiers: [(stat: "str", op: Flat(10))])},
    cooldowns: {"dash": (duration: "10m")},
)"#;

fn none_open(folder: &Path) -> Game {
    let saves = SaveFilePlugin::in_folder(folder).write_mode(WriteMode::Blocking);
    Game::custom(move |app| _ = app.add_plugins((plugin(SLOTS), saves.clone())))
}

fn slots(game: &mut Game) -> &SaveSlots {
    game.world().resource()
}

#[test]
fn with_none_open_nothing_is_written_and_a_request_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    game.apply("hero", "potion");
    let log = complaints(|| game.step(time("90")));
    assert!(log.len() == 1 && log[0].contains("open_slot"), "{log:?}");
    game.world().close_slot().write_message(AppExit::Success);
    game.update();
    assert_eq!(game.ids("hero"), ["potion"]);
    save(&mut game);
    assert!(matches!(
        game.take()[..],
        [SaveFileReport::Failed(SaveError::NoSlot)]
    ));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_menu_can_ask_about_a_slot_without_restoring_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    assert!(!slots(&mut game).exists("a") && slots(&mut game).written_at("a").is_none());
    game.world().open_slot("a");
    assert_eq!(slots(&mut game).current(), Some(&SaveSlot::new("a")));
    game.apply("hero", "potion");
    game.world().close_slot();
    let file = fs::File::options()
        .write(true)
        .open(folder.path().join("a"));
    let evening = time("1700000000");
    (file.unwrap().set_modified(SystemTime::UNIX_EPOCH + evening)).unwrap();

    game.relaunch(game.now());
    assert!(slots(&mut game).exists("a") && slots(&mut game).current().is_none());
    let written = slots(&mut game).written_at("a");
    assert_eq!(written, Some(WallTime::from_unix(evening)));
    assert_eq!(game.ids("hero"), [""; 0]);
}

#[test]
fn an_entity_that_outlives_a_slot_starts_over_as_it_was_spawned() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    game.world().open_slot("a");
    let stats = Stats::default().with_base("str", 5.0);
    game.spawn("account", (stats, Countdown::once(time("1h"))));
    game.update();
    game.apply("account", "potion");
    game.command("account", |account| _ = account.set_base("str", 50.0));
    game.try_use("account", "dash").unwrap();
    game.delay("account", "1h", "account", 1);
    game.step(time("1m"));
    let state = |game: &mut Game| {
        (0..2).for_each(|_| game.update());
        let restored = game.take::<ActorReady>().pop().unwrap().restored;
        let countdown = game.get::<Countdown>("account").remaining();
        let charges = game.status("account", "dash").charges();
        let actions = game.count::<DelayedActionOf>();
        let strength = game.stat("account", "str");
        (restored, strength, countdown, charges, actions)
    };

    game.world().open_slot("b");
    assert_eq!(state(&mut game), (false, 5.0, time("1h"), 1, 0));
    game.world().open_slot("a");
    assert_eq!(state(&mut game), (true, 60.0, time("59m"), 0, 1));
    game.world().close_slot();
    assert_eq!(state(&mut game), (false, 5.0, time("1h"), 1, 0));
}

#[test]
fn what_waits_for_one_slot_does_not_reach_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    game.world().open_slot("a");
    game.apply("hero", "potion");
    game.world().close_slot();
    game.despawn("hero");

    game.world().open_slot("a");
    game.spawn("hero", ());
    game.world().open_slot("b");
    assert_eq!(game.stat("hero", "str"), 20.0);
    save(&mut game);
    assert_eq!(game.ids("hero"), [""; 0]);
    game.world().open_slot("a").close_slot().open_slot("a");
    (0..2).for_each(|_| game.update());
    assert_eq!(game.ids("hero"), ["potion"]);
}

#[test]
fn a_new_game_keeps_the_old_one_as_its_backup() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    game.world().open_slot("a");
    game.apply("hero", "potion");
    game.world().start_new_game("a");
    assert_eq!(saved_keys(&folder.path().join("a")), [""; 0]);
    assert_eq!(saved_keys(&folder.path().join("a.bak")), ["hero"]);
}

#[test]
fn a_request_counts_for_the_slot_that_was_open_when_it_was_made() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    game.world().open_slot("a");
    game.apply("hero", "potion");
    save(&mut game);
    game.despawn("hero");
    game.world().write_message(SaveRequest::default());
    game.world().open_slot("b");
    game.update();
    assert_eq!(saved_keys(&folder.path().join("a")), [""; 0]);
    assert!(!slots(&mut game).exists("b"));
}

#[test]
fn deleting_a_slot_leaves_the_others_and_is_not_undone_by_the_exit() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    for slot in ["a", "b", "c"] {
        game.world().start_new_game(slot);
        (0..2).for_each(|_| game.update());
        game.apply("hero", "potion");
    }
    reports(&mut game);
    game.world().delete_slot("a");
    assert_eq!(slots(&mut game).current(), Some(&"c".into()));
    game.world().delete_slot(folder.path().join("c"));
    game.world().write_message(AppExit::Success);
    (0..2).for_each(|_| game.update());
    assert_eq!(reports(&mut game), "Deleted Deleted");
    let left = ["a", "a.bak", "b", "c"].map(|slot| slots(&mut game).exists(slot));
    assert_eq!(left, [false, false, true, false]);
    assert_eq!(game.ids("hero"), [""; 0]);
}

#[test]
fn a_slot_that_is_chosen_in_startup_wins_over_the_plugins() {
    let folder = tempfile::tempdir().unwrap();
    let saves = SaveFilePlugin::in_folder(folder.path()).open("default");
    let mut game = Game::custom(move |app| {
        app.add_plugins((plugin(SLOTS), saves.clone())).add_systems(
            Startup,
            |mut commands: Commands| {
                commands.open_slot("chosen");
            },
        );
    });
    assert_eq!(slots(&mut game).current(), Some(&"chosen".into()));
}

#[test]
fn a_menu_that_closes_at_start_leaves_the_plugins_slot_to_open() {
    let folder = tempfile::tempdir().unwrap();
    let saves = SaveFilePlugin::in_folder(folder.path()).open("default");
    let mut game = Game::custom(move |app| {
        app.add_plugins((plugin(SLOTS), saves.clone()));
        app.world_mut().close_slot();
    });
    assert_eq!(slots(&mut game).current(), Some(&"default".into()));
}

#[test]
fn a_save_that_fails_at_close_is_restored_on_reopening_or_written_later() {
    for reopen in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let mut game = none_open(folder.path());
        game.world().open_slot("a");
        game.apply("hero", "potion");
        fs::create_dir(folder.path().join("a.tmp")).unwrap();
        game.world().close_slot();
        game.despawn("hero");
        assert_eq!(reports(&mut game), "Failed");
        assert!(slots(&mut game).exists("a"));
        if !reopen {
            fs::remove_dir(folder.path().join("a.tmp")).unwrap();
            game.world().write_message(AppExit::Success);
            game.update();
            game.relaunch(game.now());
        }
        game.world().open_slot("a");
        assert_eq!(game.ids("hero"), ["potion"]);
    }
}

#[test]
fn a_change_of_slot_from_an_observer_waits_for_all_that_is_due() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    game.world().open_slot("a");
    game.delay("hero", "1", "hero", 1);
    game.delay("hero", "2", "hero", 2);
    game.app
        .add_observer(|heal: On<Heal>, mut commands: Commands| match heal.amount {
            1 => _ = commands.start_new_game("b"),
            _ => _ = commands.entity(heal.entity).apply_effect("potion"),
        });
    game.step(time("3"));
    game.play("1");
    assert_eq!(game.ids("hero"), [""; 0]);
    game.world().open_slot("a");
    game.play("1");
    assert_eq!(
        (game.ids("hero"), game.take::<Heal>().len()),
        (vec!["potion"], 2)
    );
}

#[test]
fn neither_waiting_commands_nor_effects_from_before_a_key_cross_slots() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = none_open(folder.path());
    let wolf = game.world().open_slot("a").spawn_empty().id();
    game.adopt("wolf", wolf);
    game.apply("wolf", "potion");
    game.actor("wolf").insert(SaveKey::new("wolf"));
    game.update();
    game.world().open_slot("b");
    game.command("wolf", |wolf| _ = wolf.apply_effect("potion"));
    game.world().open_slot("c");
    game.play("1");
    assert_eq!(game.ids("wolf"), [""; 0]);
}
