//! `KeepOnDespawn`, as chunk streaming and level changes use it.

use bevy::prelude::*;
use bevy_buffs::{prelude::*, save::Unclaimed};

use crate::{
    game::{Game, Heal, time},
    log::complaints,
};

const LEVEL: &str = r#"(
    stats: {"str": (base: 20)},
    effects: {
        "potion": (duration: "10m", modifiers: [(stat: "str", op: Flat(10))]),
        "poison": (duration: "10m", tick: (every: 1)),
        "aura": (duration: "permanent", per_source: true),
        "curse": (duration: "10m", ends_with_source: true),
    },
    cooldowns: {"dash": (duration: "10m")},
)"#;

fn level() -> Game {
    let mut game = Game::new(LEVEL);
    for name in ["hero", "witch"] {
        game.spawn(name, KeepOnDespawn);
    }
    game.update();
    game.apply_from("hero", "poison", "witch");
    game.apply_from("hero", "curse", "witch");
    game.delay("hero", "5m", "witch", 7);
    game
}

fn sources(game: &mut Game) -> Vec<Option<Entity>> {
    game.effects("hero").iter().map(Effect::source).collect()
}

fn assert_heals_the_witch(game: &mut Game) {
    let entity = game.id("witch");
    game.step(time("5m"));
    assert_eq!(game.take::<Heal>(), [Heal { entity, amount: 7 }]);
}

#[test]
fn all_of_the_state_waits_goes_into_saves_and_is_aged_on_return() {
    for restart in [false, true] {
        let mut game = level();
        game.apply("hero", "potion");
        game.command("hero", |hero| _ = hero.set_base("str", 25.0));
        game.try_use("hero", "dash").unwrap();
        game.actor("hero").insert(Countdown::once(time("10m")));
        game.play("10");
        game.despawn("hero");
        assert_eq!((game.count::<Effect>(), game.count::<Countdown>()), (0, 0));
        game.play("50");
        if restart {
            game.away("0");
        }
        let left = [
            game.remaining("hero", "potion"),
            game.status("hero", "dash").remaining(),
            game.get::<Countdown>("hero").remaining(),
        ];
        assert_eq!((left, game.stat("hero", "str")), ([time("9m"); 3], 35.0));
        assert_eq!(game.ticks("hero", "poison").0, 10);
        assert_heals_the_witch(&mut game);
    }
}

#[test]
fn the_order_in_which_a_scene_is_despawned_does_not_matter() {
    for order in [["hero", "rat", "witch"], ["witch", "rat", "hero"]] {
        let mut game = level();
        game.apply_from("hero", "potion", "rat");
        order.iter().for_each(|name| game.despawn(name));
        game.play("1");
        let [_, witch] = ["hero", "witch"].map(|name| game.spawn(name, ()));
        game.update();
        assert_eq!(sources(&mut game), [Some(witch), Some(witch), None]);
        assert_heals_the_witch(&mut game);
    }
}

#[test]
fn a_source_and_a_target_that_are_streamed_out_are_found_again() {
    for restart in [false, true] {
        let mut game = level();
        game.despawn("witch");
        game.update();
        assert_eq!(game.ends(), [("curse", EndReason::SourceGone)]);
        assert_eq!(sources(&mut game), [None]);
        if restart {
            game.away("0");
        }
        let witch = game.id("witch");
        assert_eq!(sources(&mut game), [Some(witch)]);
        assert_heals_the_witch(&mut game);
    }
}

#[test]
fn a_source_that_comes_straight_back_was_never_gone() {
    let mut game = level();
    game.despawn("witch");
    let witch = game.id("witch");
    assert_eq!(sources(&mut game), [Some(witch); 2]);
    game.despawn("witch");
    assert_eq!(game.ids("hero"), ["poison"]);
}

#[test]
fn a_source_that_applies_again_as_it_returns_finds_its_own_instance() {
    for frames_away in [0, 1] {
        let mut game = level();
        for _ in 0..3 {
            game.apply_from("hero", "aura", "witch");
            game.despawn("witch");
            (0..frames_away).for_each(|_| game.update());
            game.spawn("witch", KeepOnDespawn);
        }
        assert_eq!(
            game.ids("hero").iter().filter(|&&id| id == "aura").count(),
            1
        );
    }
}

#[test]
fn an_entity_may_get_its_key_as_it_leaves() {
    let mut game = level();
    let mut wolf = game.world().spawn(Stats::default());
    wolf.apply_effect("potion").unwrap();
    wolf.insert((SaveKey::new("wolf"), KeepOnDespawn));
    wolf.despawn();
    game.step(time("1m"));
    assert_eq!(game.remaining("wolf", "potion"), time("9m"));
}

#[test]
fn a_countdown_despawns_for_good() {
    let mut game = level();
    (game.actor("hero")).insert(Countdown::once(time("1")).with_despawn());
    game.play("1");
    assert_eq!(game.world().resource::<Unclaimed>().keys().len(), 0);
}

#[test]
fn the_next_level_may_spawn_its_hero_before_the_last_one_goes() {
    let mut game = level();
    let old = game.id("hero");
    game.spawn("hero", KeepOnDespawn);
    game.world().despawn(old);
    game.update();
    assert_eq!(game.ids("hero"), ["poison", "curse"]);
}

#[test]
fn a_clone_that_is_despawned_does_not_replace_the_original() {
    let mut game = level();
    let twin = game.world().spawn((SaveKey::new("hero"), KeepOnDespawn));
    let twin = twin.id();
    game.update();
    game.world().despawn(twin);
    game.update();
    assert_eq!(game.ids("hero"), ["poison", "curse"]);
}

#[test]
fn an_entity_that_is_despawned_before_it_is_ready_changes_nothing() {
    let mut game = level();
    game.despawn("hero");
    for name in ["hero", "stranger"] {
        game.spawn(name, KeepOnDespawn);
        game.despawn(name);
    }
    let waiting = game.world().resource::<Unclaimed>().keys();
    assert_eq!(Vec::from_iter(waiting), [&SaveKey::new("hero")]);
    assert_eq!(game.ids("hero"), ["poison", "curse"]);
}

#[test]
fn without_the_component_a_despawn_is_for_good() {
    let mut game = level();
    game.actor("hero").remove::<KeepOnDespawn>();
    game.despawn("hero");
    assert_eq!(game.ids("hero"), [""; 0]);
}

#[test]
fn without_a_key_the_log_names_the_fix() {
    let mut game = level();
    let log = complaints(|| game.world().spawn(KeepOnDespawn).despawn());
    assert!(log.len() == 1 && log[0].contains("`SaveKey`"), "{log:?}");
}

#[test]
fn a_checkpoint_drops_what_was_kept_since_in_either_order() {
    for spawns_first in [false, true] {
        let mut game = level();
        let checkpoint = game.save();
        game.spawn("wolf", KeepOnDespawn);
        game.update();
        game.apply("wolf", "potion");
        game.despawn("wolf");
        if spawns_first {
            game.spawn("wolf", KeepOnDespawn);
        }
        game.load(&checkpoint);
        assert_eq!(game.stat("wolf", "str"), 20.0);
        game.update();
        assert_eq!(game.ids("wolf"), [""; 0]);
    }
}

#[test]
fn the_next_entity_with_a_forgotten_key_is_another_source() {
    for frames_away in [0, 1] {
        let mut game = level();
        game.despawn("witch");
        (0..frames_away).for_each(|_| game.update());
        game.world().forget_key("witch");
        game.id("witch");
        assert_eq!(
            (game.ids("hero"), sources(&mut game)),
            (vec!["poison"], vec![None])
        );
    }
}
