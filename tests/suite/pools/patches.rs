//! Pools that come between a save and its absence.

use bevy_buffs::prelude::*;

use crate::{
    game::{Game, time},
    log::complaints,
};

const PET: &str = r#"(
    pools: {
        "food": (max: 100, regen: -10, per: "1h", offline: Run),
        "water": (max: 100, regen: -30, per: "1h", offline: Run, levels: [(at_most: 0, effect: "fainted")]),
    },
    effects: {"fainted": (duration: "permanent")},
    kinds: {"cat": (pools: ["food"]), "patched_cat": (pools: ["food", "water"])},
)"#;

/// A cat has been saved, and the game is launched five hours later.
fn relaunched(played: &str) -> Game {
    let mut game = Game::new(PET);
    game.spawn("pet", ActorKind::new("cat"));
    game.update();
    game.play(played);
    let saved = game.save();
    game.relaunch(game.now() + time("5h"));
    game.load(&saved);
    game
}

#[test]
fn a_pool_that_a_patch_adds_starts_after_the_absence() {
    for (played, food) in [("0", 50.0), ("36", 49.9)] {
        let mut game = relaunched(played);
        game.spawn("pet", ActorKind::new("patched_cat"));
        game.update();
        assert_eq!(
            ["food", "water"].map(|id| game.pool("pet", id)),
            [food, 100.0]
        );
        game.suspend("1h");
        assert_eq!(game.pool("pet", "water"), 70.0);
    }
}

#[test]
fn a_save_made_before_the_clock_is_known_keeps_a_new_pool_out_of_the_absence() {
    let mut game = relaunched("36");
    let now = game.now();
    game.world().insert_resource(WallClock::unknown());
    game.spawn("pet", ActorKind::new("patched_cat"));
    (0..2).for_each(|_| game.app.update());
    let saved = game.save();
    game.relaunch(now);
    game.load(&saved);
    game.spawn("pet", ActorKind::new("patched_cat"));
    game.update();
    assert_eq!(
        ["food", "water"].map(|id| game.pool("pet", id)),
        [49.9, 100.0]
    );
}

#[test]
fn a_shield_that_a_patch_adds_lets_the_drains_of_the_absence_through() {
    for offline in ["Age", "Freeze"] {
        let text = format!(
            r#"(
            pools: {{"health": (max: 100), "shield": (max: 25, spill: "health", offline: {offline})}},
            effects: {{"burn": (duration: "permanent", offline: Run, tick: (every: "1h", amount: 10, drains: "shield"))}},
        )"#
        );
        let mut game = Game::new(&text);
        game.spawn("hero", Pools::new(["health"]));
        game.update();
        game.apply("hero", "burn");
        let saved = game.save();
        game.relaunch(game.now() + time("6h"));
        game.load(&saved);
        game.spawn("hero", Pools::new(["health", "shield"]));
        game.update();
        assert_eq!(
            ["health", "shield"].map(|id| game.pool("hero", id)),
            [40.0, 25.0]
        );
    }
}

#[test]
fn a_kind_that_comes_only_when_the_actor_is_ready_has_had_the_absence() {
    let mut game = relaunched("36");
    game.id("pet");
    let lines = complaints(|| _ = game.actor("pet").insert(ActorKind::new("cat")));
    assert_eq!((game.pool("pet", "food"), lines), (49.9, vec![]));
}
