//! Two games that meet in one slot.

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_buffs::{
    prelude::*,
    save::{EarlierGame, SaveError, SaveSlot},
};

use super::{disk::names_in, folder, open, reports, save, save_twice};
use crate::game::{Game, plugin, time};

fn earlier(game: &mut Game) -> Vec<EarlierGame> {
    game.world().resource::<SaveSlots>().earlier_games()
}

/// The hero's effects in each earlier game, the latest first.
fn earlier_heroes(game: &mut Game) -> Vec<Vec<&'static str>> {
    let hero = |earlier: &EarlierGame| hero_in(&earlier.path);
    earlier(game).iter().map(hero).collect()
}

fn hero_in(file: &Path) -> Vec<&'static str> {
    let mut game = Game::new(super::POTIONS);
    game.load(&fs::read_to_string(file).unwrap());
    game.ids("hero")
}

fn idle_and_quit(game: &mut Game) {
    game.frame = time("1");
    game.play("2m");
    game.world().write_message(AppExit::Success);
    game.update();
}

#[test]
fn a_second_copy_of_the_game_saves_beside_the_progress_of_the_first() {
    let (_folder, path) = folder();
    let (mut first, mut second) = (save_twice(&path), open(&path));
    second.id("hero");
    first.apply("hero", "mine");
    idle_and_quit(&mut first);
    idle_and_quit(&mut second);
    assert_eq!(
        reports(&mut second),
        "Restored SavedBeside SavedBeside SavedBeside"
    );
    assert_eq!(hero_in(&path), ["potion", "ring", "mine"]);
    assert_eq!(earlier_heroes(&mut second), [["potion", "ring"]]);
}

#[test]
fn a_file_that_a_sync_tool_has_written_again_is_still_the_same_game() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    fs::write(&path, fs::read(&path).unwrap()).unwrap();
    save(&mut game);
    assert_eq!(reports(&mut game), "Saved");
}

#[test]
fn the_backup_of_a_save_that_is_gone_outlasts_the_new_game() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    fs::remove_file(&path).unwrap();
    game.relaunch(game.now());
    game.apply("hero", "mine");
    assert_eq!(earlier_heroes(&mut game), [["potion"]]);
    idle_and_quit(&mut game);
    assert_eq!(earlier_heroes(&mut game), [["potion"]]);
    assert_eq!(hero_in(&path), ["mine"]);
}

#[test]
fn a_game_that_a_new_one_has_replaced_can_be_brought_back() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    game.world().start_new_game(&path);
    game.play("1");
    game.apply("hero", "mine");
    idle_and_quit(&mut game);

    game.relaunch(game.now());
    assert_eq!(game.ids("hero"), ["mine"]);
    let old = game.world().resource::<SaveSlots>().earlier_games_of(&path);
    game.world().commands().bring_back(&old[0]);
    game.play("3");
    assert_eq!(game.ids("hero"), ["potion", "ring"]);
    assert_eq!(earlier_heroes(&mut game), [["mine"]]);
    assert_eq!(hero_in(&path), ["potion", "ring"]);

    reports(&mut game);
    game.world().bring_back(&old[0]);
    assert_eq!(
        (reports(&mut game), game.ids("hero").len()),
        ("Failed".into(), 2)
    );
}

#[test]
fn a_slot_keeps_its_latest_ten_games_and_no_empty_one() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    for rings in 1..=12 {
        game.play("1");
        (0..rings).for_each(|_| _ = game.apply("hero", "ring"));
        game.world().start_new_game(&path).start_new_game(&path);
    }
    let rings = Vec::from_iter(earlier_heroes(&mut game).iter().map(Vec::len));
    assert_eq!(rings, Vec::from_iter((3..=12).rev()));
}

#[test]
fn a_save_of_a_newer_format_stays_where_it_is() {
    for is_there_at_launch in [true, false] {
        let (_folder, path) = folder();
        let mut game = save_twice(&path);
        let backup = fs::read(path.with_added_extension("bak")).unwrap();
        fs::write(&path, "(version: 7, what: ever)").unwrap();
        if is_there_at_launch {
            game.relaunch(game.now());
            game.id("hero");
            assert!(matches!(
                game.take()[..],
                [
                    SaveFileReport::Refused {
                        error: SaveError::NewerFormat(7),
                        ..
                    },
                    SaveFileReport::RestoredBackup
                ]
            ));
        }
        idle_and_quit(&mut game);
        assert_eq!(reports(&mut game), "SavedBeside SavedBeside SavedBeside");
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            "(version: 7, what: ever)"
        );
        assert_eq!(fs::read(path.with_added_extension("bak")).unwrap(), backup);
        assert_eq!(earlier(&mut game).len(), 1);
    }
}

#[test]
fn the_folders_slots_are_listed_and_deleting_one_leaves_nothing_of_it() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    fs::write(&path, "(damaged").unwrap();
    save(&mut game);
    game.world()
        .start_new_game(&path)
        .start_new_game("été 1.ron.2");
    let saves = path.parent().unwrap();
    fs::write(saves.join("settings.ron"), "(version: 1, volume: 3)").unwrap();
    let own_save = format!("(version: 1, gold: 3, buffs: {})", game.save());
    fs::write(saves.join("own.ron"), own_save).unwrap();
    fs::write(path.with_added_extension("tmp"), "left by a crash").unwrap();
    let list = |game: &mut Game| game.world().resource::<SaveSlots>().list();
    assert_eq!(
        list(&mut game),
        ["été 1.ron", "été 1.ron.2"].map(SaveSlot::new)
    );
    assert_eq!(earlier(&mut game)[0].slot, SaveSlot::new("été 1.ron"));

    game.world().delete_slot(&path);
    assert_eq!(
        names_in(saves),
        ["own.ron", "settings.ron", "été 1.ron.2", "été 1.ron.2.lock"]
    );
    assert_eq!(list(&mut game), [SaveSlot::new("été 1.ron.2")]);
}

#[test]
fn a_second_copy_that_only_idles_takes_the_slot_from_nobody() {
    let (_folder, path) = folder();
    let (mut played, mut idle) = (save_twice(&path), open(&path));
    idle.id("hero");
    idle_and_quit(&mut idle);
    assert_eq!(reports(&mut idle), "Restored Saved Saved Saved");
    played.apply("hero", "mine");
    played.play("4");
    assert_eq!(reports(&mut played), "Saved");
    idle_and_quit(&mut idle);
    assert_eq!(hero_in(&path), ["potion", "ring", "mine"]);
}

#[test]
fn an_idle_save_that_has_been_edited_is_another_game() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    idle_and_quit(&mut game);
    let edited = fs::read_to_string(&path).unwrap().replace("ring", "mine");
    fs::write(&path, edited).unwrap();
    save(&mut game);
    assert_eq!(hero_in(&path), ["potion", "mine"]);
}

#[test]
fn a_backup_that_a_menu_has_listed_can_be_brought_back_after_more_saves() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    fs::remove_file(&path).unwrap();
    game.relaunch(game.now());
    let listed = earlier(&mut game);
    game.apply("hero", "mine");
    (0..3).for_each(|_| save(&mut game));
    game.world().bring_back(&listed[0]);
    game.play("1");
    assert_eq!(game.ids("hero"), ["potion"]);
}

#[test]
fn deaths_push_out_no_game_that_the_player_has_put_aside() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    game.world().start_new_game(&path);
    game.play("1");
    for _ in 0..12 {
        game.apply("hero", "mine");
        save(&mut game);
        game.despawn("hero");
        save(&mut game);
    }
    let heroes = earlier_heroes(&mut game);
    assert_eq!(heroes.len(), 11);
    assert_eq!(heroes[10], ["potion", "ring"]);
}

#[test]
fn a_kind_that_came_from_one_game_does_not_pass_to_the_next() {
    const CLASSES: &str = r#"(
        effects: {"wise": (duration: "permanent"), "tough": (duration: "permanent")},
        kinds: {"mage": (effects: ["wise"]), "warrior": (effects: ["tough"])},
    )"#;
    let (_folder, path) = folder();
    let launch = |slot: &str| {
        let file = path.with_file_name(slot);
        Game::custom(move |app| _ = app.add_plugins((plugin(CLASSES), SaveFilePlugin::new(&file))))
    };
    for class in ["mage", "warrior"] {
        let mut game = launch(class).outfitted(ActorKind::new(class));
        game.id("hero");
        save(&mut game);
    }
    let mut game = launch("mage");
    assert_eq!(game.ids("hero"), ["wise"]);
    game.world().open_slot("warrior");
    game.play("1");
    assert_eq!(game.get::<ActorKind>("hero").id(), "warrior");
    assert_eq!(game.ids("hero"), ["tough"]);
    game.world().open_slot("new");
    game.play("1");
    assert!(!game.actor("hero").contains::<ActorKind>() && game.ids("hero").is_empty());
}
