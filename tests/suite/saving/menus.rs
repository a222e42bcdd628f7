//! A game with `States`: a menu, and a hero who is despawned on the way to it.

use std::path::Path;

use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_buffs::prelude::*;

use super::POTIONS;
use crate::{
    game::{Game, plugin, time},
    log::complaints,
};

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Playing,
}

fn game_with(saves: SaveFilePlugin) -> Game {
    game_with_hero(saves, DespawnOnExit(Screen::Playing))
}

fn game_with_hero(saves: SaveFilePlugin, extra: impl Bundle + Clone) -> Game {
    let mut game = Game::custom(move |app| {
        let extra = extra.clone();
        let spawn_hero = move |mut commands: Commands| {
            commands.spawn((SaveKey::new("hero"), Stats::default(), extra.clone()));
        };
        app.add_plugins((plugin(POTIONS), saves.clone(), StatesPlugin))
            .init_state::<Screen>()
            .add_systems(OnEnter(Screen::Playing), spawn_hero)
            .add_observer(|ready: On<ActorReady>, mut commands: Commands| {
                if !ready.restored {
                    commands.entity(ready.entity).apply_effect("potion");
                }
            });
    });
    game.frame = time("1");
    game
}

/// The pattern of docs/saving.md.
fn with_slots(folder: &Path) -> Game {
    game_with(SaveFilePlugin::in_folder(folder))
}

fn go_to(game: &mut Game, screen: Screen) {
    game.app.insert_resource(NextState::Pending(screen));
    (0..2).for_each(|_| game.update());
    let world = game.world();
    let mut heroes = world.query_filtered::<Entity, With<SaveKey>>();
    let hero = heroes.single(world).ok();
    assert_eq!(hero.is_some(), screen == Screen::Playing);
    hero.into_iter().for_each(|hero| game.adopt("hero", hero));
}

fn assert_back_and_aged_once(game: &mut Game, away: &str, left: &str) {
    game.take::<AwayReport>();
    go_to(game, Screen::Playing);
    let absences = Vec::from_iter(game.take::<AwayReport>().iter().map(|it| it.applied));
    assert_eq!(absences, [time(away)]);
    assert_eq!(game.ids("hero"), ["potion", "ring"]);
    assert_eq!(game.remaining("hero", "potion"), time(left));
}

fn play_a_minute_and_leave(game: &mut Game) {
    go_to(game, Screen::Playing);
    game.apply("hero", "ring");
    game.play("1m");
    go_to(game, Screen::Menu);
}

#[test]
fn continue_gives_the_hero_back_while_the_slot_stays_open() {
    for restart in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let saves = SaveFilePlugin::in_folder(folder.path()).open("save.ron");
        let mut game = game_with(saves);
        assert_eq!(complaints(|| play_a_minute_and_leave(&mut game)), [""; 0]);
        game.play("2m 30s");
        if restart {
            game.relaunch(game.now());
        }
        assert_back_and_aged_once(&mut game, "2m 30s", "6m 30s");
    }
}

#[test]
fn continue_gives_the_hero_back_when_the_menu_closes_the_slot() {
    for restart in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let mut game = with_slots(folder.path());
        game.world().start_new_game("save.ron");
        play_a_minute_and_leave(&mut game);
        game.world().close_slot();
        game.play("2m 30s");
        if restart {
            game.relaunch(game.now());
        }
        game.world().commands().open_slot("save.ron");
        game.world().flush();
        assert_back_and_aged_once(&mut game, "2m 30s", "6m 30s");
    }
}

#[test]
fn new_game_gives_a_new_hero_now_and_after_a_restart() {
    for restart in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let mut game = with_slots(folder.path());
        game.world().start_new_game("save.ron");
        play_a_minute_and_leave(&mut game);
        game.world().start_new_game("save.ron");
        if restart {
            game.relaunch(game.now());
            game.world().open_slot("save.ron");
        }
        go_to(&mut game, Screen::Playing);
        assert_eq!(game.ids("hero"), ["potion"]);
        assert_eq!(game.remaining("hero", "potion"), time("10m"));
    }
}

#[test]
fn two_slots_never_mix_wherever_the_switch_is_made() {
    let switch = |mut commands: Commands| _ = commands.open_slot("b");
    for place in ["before", "on exit", "on enter", "after"] {
        let folder = tempfile::tempdir().unwrap();
        let mut game = with_slots(folder.path());
        game.world().start_new_game("a");
        go_to(&mut game, Screen::Playing);
        game.apply("hero", "ring");
        game.play("1m");
        let once = switch.run_if(run_once);
        match place {
            "before" => game.world().run_system_cached(switch).unwrap(),
            "on exit" => _ = game.app.add_systems(OnExit(Screen::Playing), once),
            "on enter" => _ = game.app.add_systems(OnEnter(Screen::Menu), once),
            _ => {}
        }
        go_to(&mut game, Screen::Menu);
        if place == "after" {
            game.world().run_system_cached(switch).unwrap();
        }

        game.take::<ActorReady>();
        go_to(&mut game, Screen::Playing);
        assert!(!game.take::<ActorReady>()[0].restored, "{place}");
        assert_eq!(game.ids("hero"), ["potion"], "{place}");
        assert_eq!(game.remaining("hero", "potion"), time("10m"), "{place}");
        game.apply("hero", "mine");
        go_to(&mut game, Screen::Menu);
        game.world().open_slot("a");
        assert_back_and_aged_once(&mut game, "0", "9m");
        go_to(&mut game, Screen::Menu);
        game.world().open_slot("b");
        go_to(&mut game, Screen::Playing);
        assert_eq!(game.ids("hero"), ["potion", "mine"], "{place}");
    }
}

#[test]
fn loading_from_a_pause_menu_pays_the_hero_that_stays() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = with_slots(folder.path());
    game.world().start_new_game("a");
    go_to(&mut game, Screen::Playing);
    game.apply("hero", "mine");
    game.world().start_new_game("b");
    game.play("100");
    game.world().open_slot("a");
    go_to(&mut game, Screen::Menu);
    go_to(&mut game, Screen::Playing);
    assert_eq!(game.ticks("hero", "mine").0, 10);
}

#[test]
fn a_hero_beside_an_account_is_kept_however_the_transition_despawns_it() {
    type Hero<'w, 's> = Single<'w, 's, Entity, With<SaveKey>>;
    let ways: [fn(&mut Game, Entity); 5] = [
        |game, hero| _ = (game.world().entity_mut(hero)).insert(DespawnOnEnter(Screen::Menu)),
        |game, hero| _ = (game.world().spawn(DespawnOnExit(Screen::Playing))).add_child(hero),
        |game, _| {
            let clean = |hero: Hero, mut commands: Commands| commands.entity(*hero).despawn();
            game.app.add_systems(OnExit(Screen::Playing), clean);
        },
        |game, hero| {
            let clean = move |world: &mut World| _ = world.despawn(hero);
            game.app.add_systems(OnEnter(Screen::Menu), clean);
        },
        |game, hero| {
            let (exited, entered) = (Screen::Playing, Screen::Menu);
            let clean = move |mut commands: Commands| commands.entity(hero).try_despawn();
            game.app
                .add_systems(OnTransition { exited, entered }, clean);
        },
    ];
    for despawn in ways {
        let folder = tempfile::tempdir().unwrap();
        let mut game = game_with_hero(SaveFilePlugin::new(folder.path().join("save.ron")), ());
        go_to(&mut game, Screen::Playing);
        game.apply("hero", "ring");
        let hero = game.id("hero");
        despawn(&mut game, hero);
        assert_eq!(complaints(|| go_to(&mut game, Screen::Menu)), [""; 0]);
        game.id("account");
        game.play("2m");
        game.relaunch(game.now());
        assert_back_and_aged_once(&mut game, "2m", "8m");
    }
}

#[test]
fn a_hero_that_dies_in_play_or_is_forgotten_is_new_next_time() {
    let ends: [fn(&mut Game); 3] = [
        |game| {
            game.despawn("hero");
            go_to(game, Screen::Menu);
        },
        |game| {
            game.world().commands().forget_key("hero");
            go_to(game, Screen::Menu);
        },
        |game| {
            go_to(game, Screen::Menu);
            game.world().forget_key("hero");
        },
    ];
    for (end, restart) in ends.into_iter().flat_map(|end| [(end, false), (end, true)]) {
        let folder = tempfile::tempdir().unwrap();
        let mut game = game_with(SaveFilePlugin::new(folder.path().join("save.ron")));
        go_to(&mut game, Screen::Playing);
        game.apply("hero", "ring");
        game.play("10");
        end(&mut game);
        game.play("5");
        if restart {
            game.relaunch(game.now());
        }
        go_to(&mut game, Screen::Playing);
        assert_eq!(game.ids("hero"), ["potion"]);
    }
}

#[test]
fn a_checkpoint_that_is_restored_as_the_scene_ends_keeps_nothing_from_after_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game_with(SaveFilePlugin::new(folder.path().join("save.ron")));
    go_to(&mut game, Screen::Playing);
    let checkpoint = game.save();
    game.spawn("wolf", DespawnOnExit(Screen::Playing));
    game.update();
    game.apply("wolf", "ring");
    game.apply("hero", "ring");
    game.load(&checkpoint);
    go_to(&mut game, Screen::Menu);
    go_to(&mut game, Screen::Playing);
    game.spawn("wolf", ());
    game.update();
    assert_eq!([game.ids("hero"), game.ids("wolf")], [["potion"]; 2]);
    assert!(!game.take::<ActorReady>().pop().unwrap().restored);
}
