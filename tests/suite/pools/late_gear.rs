//! Gear that raises a `max`, and that the game puts on again only after a restore.

use bevy_buffs::prelude::*;

use crate::game::Game;

const BELTED: &str = r#"(
    stats: {"vigor": (base: 100)},
    pools: {
        "health": (max: "vigor"),
        "stamina": (max: "vigor", regen: 1, per: "1m"),
        "mana": (max: "vigor", resize: Ratio),
    },
    effects: {"tonic": (duration: 60, modifiers: [(stat: "vigor", op: Flat(25))])},
)"#;

fn put_on_belt(game: &mut Game) {
    let belt = game.world().spawn_empty().id();
    let modifier = Modifier::new("vigor", Op::Flat(50.0));
    game.command("hero", |hero| _ = hero.add_modifier(belt, modifier));
}

fn values(game: &mut Game) -> [f64; 3] {
    ["health", "stamina", "mana"].map(|id| game.pool("hero", id))
}

/// It is saved with 175 health, 120 stamina and all its mana, and comes back after ten minutes.
fn returned() -> Game {
    let mut game = Game::new(BELTED).with_all_pools();
    put_on_belt(&mut game);
    game.apply("hero", "tonic");
    game.drain("hero", "stamina", 55.0);
    game.gain("hero", "health", 175.0);
    game.away("10m");
    game
}

#[test]
fn gear_that_comes_when_the_actor_is_ready_or_some_frames_later_costs_nothing() {
    for frames in [0, 3] {
        let mut game = returned();
        (0..frames).for_each(|_| game.play("100ms"));
        assert_eq!(values(&mut game), [100.0; 3]);
        put_on_belt(&mut game);
        assert_eq!(values(&mut game), [150.0, 130.0, 150.0]);
    }
}

#[test]
fn gear_that_comes_much_later_heals_nothing() {
    let mut game = returned();
    game.play("1");
    put_on_belt(&mut game);
    assert_eq!(values(&mut game), [100.0, 100.0, 150.0]);
}

#[test]
fn late_gear_undoes_no_drain_and_no_death() {
    for (drain, left) in [(30.0, 120.0), (100.0, 0.0)] {
        let mut game = returned();
        game.drain("hero", "health", drain);
        put_on_belt(&mut game);
        assert_eq!(game.pool("hero", "health"), left);
    }
}

#[test]
fn a_max_that_a_patch_has_lowered_is_no_missing_gear_however_the_player_left() {
    const HUNGER: &str = r#"(pools: {"food": (max: 100, regen: -1, offline: Run)})"#;
    for is_kept in [false, true] {
        let mut game = Game::new(HUNGER).with_all_pools();
        game.actor("hero").insert(KeepOnDespawn);
        if is_kept {
            game.despawn("hero");
        }
        let mut game = game.patched(&HUNGER.replace("100", "50"), "40");
        assert_eq!(game.pool("hero", "food"), 10.0);
    }
}
