use bevy_buffs::{
    prelude::*,
    rule::{WorkCause, WorkLimitReached},
};

use super::game;
use crate::game::{Game, at_any_rate, time};

const AIR: &str = r#"(
    stats: {"flow": (base: -1), "lungs": (base: 100)},
    pools: {"air": (max: "lungs", start: 32, regen: "flow", levels: [(at_most: 0.3, effect: "gasp")])},
    effects: {"gasp": (duration: "permanent", modifiers: [(stat: "flow", op: Flat(3))])},
)"#;

fn air(game: &mut Game) -> (f64, usize) {
    (game.pool("hero", "air"), game.ids("hero").len())
}

#[test]
fn regeneration_leaves_a_level_only_beyond_a_margin() {
    at_any_rate(AIR, |game| {
        assert_eq!(air(game), (32.0, 0));
        game.play("2.25");
        assert_eq!(air(game), (30.5, 1));
        game.away("0");
        assert_eq!(air(game), (30.5, 1));
        game.play("0.5");
        assert_eq!(air(game), (30.75, 0));
    });
}

#[test]
fn any_gain_or_drain_leaves_it_at_once_and_a_new_max_has_the_margin() {
    let mut game = game(AIR);
    game.drain("hero", "air", 2.0);
    game.set_base("hero", "lungs", 99.0);
    assert_eq!(air(&mut game), (30.0, 1));
    game.drain("hero", "air", 0.01);
    assert_eq!(air(&mut game), (29.99, 0));
    game.set_base("hero", "lungs", 100.0);
    assert_eq!(air(&mut game), (29.99, 1));
    game.set_base("hero", "lungs", 0.0);
    assert_eq!(air(&mut game), (0.0, 1));
    game.set_base("hero", "lungs", 90.0);
    assert_eq!(air(&mut game), (29.99, 0));
}

#[test]
fn a_pool_may_start_at_a_level_and_a_load_does_not_enter_it_again() {
    let mut game = game(
        r#"(pools: {"rage": (max: 10, levels: [(at_least: 1, effect: "roar")])}, effects: {"roar": (duration: 0, tick: ())})"#,
    );
    game.id("hero");
    assert_eq!(game.ticks("hero", "roar").0, 1);
    game.away("1");
    assert_eq!(game.ticks("hero", "roar").0, 1);
    game.drain("hero", "rage", 0.01);
    game.gain("hero", "rage", 5.0);
    assert_eq!(game.ticks("hero", "roar").0, 2);
}

const NEEDS: &str = r#"(
    pools: {"food": (max: 9, levels: [(at_most: 0, effect: "weak")]), "water": (max: 9, levels: [(at_most: 0, effect: "weak")])},
    effects: {"weak": (duration: "permanent", tags: ["debuff"]), "ward": (duration: 9, blocks: ["debuff"])},
)"#;

#[test]
fn a_levels_effect_is_not_blocked_and_lasts_while_any_level_holds_it() {
    let mut game = game(NEEDS);
    game.apply("hero", "ward");
    game.drain("hero", "food", 9.0);
    game.drain("hero", "water", 9.0);
    game.gain("hero", "food", 1.0);
    assert_eq!(game.ids("hero"), ["ward", "weak"]);
    game.gain("hero", "water", 1.0);
    assert_eq!(game.ends(), [("weak", EndReason::Removed)]);
}

#[test]
fn a_level_is_left_when_its_pool_goes_or_a_patch_takes_it_away() {
    let ways: [fn(&mut Game); 5] = [
        |game| game.command("hero", |hero| _ = hero.remove_pool("food")),
        |game| _ = game.actor("hero").remove::<Pools>(),
        |game| _ = game.actor("hero").insert(Pools::new(["food"])),
        |game| game.redefine(&NEEDS.replacen(r#"(at_most: 0, effect: "weak")"#, "", 1)),
        |game| game.redefine(&NEEDS.replace("food", "bread")),
    ];
    for way in ways {
        let mut game = game(NEEDS);
        game.drain("hero", "food", 9.0);
        way(&mut game);
        assert_eq!(game.ends(), [("weak", EndReason::Removed)]);
    }
}

#[test]
fn a_patch_that_moves_or_renames_a_level_does_not_enter_it_again() {
    let mut game = game(NEEDS);
    game.drain("hero", "food", 9.0);
    let patch = NEEDS
        .replace("at_most: 0,", "at_most: 0.5,")
        .replace(r#""weak""#, r#""faint""#);
    game.redefine(&patch.replace(
        "(duration: \"permanent\"",
        r#"(formerly: ["weak"], duration: "permanent""#,
    ));
    assert_eq!(
        (game.ids("hero"), game.take::<EffectApplied>().len()),
        (vec!["faint"], 1)
    );
    game.gain("hero", "food", 5.0);
    assert!(game.ids("hero").is_empty());
}

#[test]
fn a_level_that_undoes_itself_for_ever_is_stopped_and_named() {
    let mut game = game(
        r#"(
            stats: {"top": (base: 2)},
            pools: {"heat": (max: "top", start: 1, levels: [(at_least: 1, effect: "swell")])},
            effects: {
                "swell": (duration: "permanent", modifiers: [(stat: "top", op: Flat(2))]),
                "potion": (duration: 5),
            },
        )"#,
    );
    game.apply("hero", "potion");
    game.gain("hero", "heat", 1.0);
    let stopped = game.take::<WorkLimitReached>();
    assert!(
        matches!(stopped[..], [WorkLimitReached { cause: WorkCause::Level { pool, .. }, .. }] if pool == "heat")
    );
    game.step(time("2"));
    assert_eq!(game.remaining("hero", "potion"), time("3"));
}

#[test]
fn a_new_max_has_the_margin_while_another_level_is_due() {
    let mut game = game(
        r#"(
            stats: {"top": (base: 100)},
            pools: {"health": (max: "top", levels: [(at_most: 0.5, effect: "frail"), (at_most: 0.5, effect: "pale")])},
            effects: {"frail": (duration: 9, modifiers: [(stat: "top", op: Flat(-1))]), "pale": (duration: 9)},
        )"#,
    );
    game.drain("hero", "health", 50.0);
    assert_eq!((game.ids("hero"), game.ends()), (vec!["frail"], vec![]));
}

#[test]
fn a_gain_leaves_a_level_although_the_max_changes_at_the_same_instant() {
    for change in ["-0.25", "0.25"] {
        let mut game = game(&format!(
            r#"(
                stats: {{"top": (base: 1000)}},
                pools: {{"health": (max: "top", levels: [(at_most: 0, effect: "dead")])}},
                effects: {{"dead": (duration: "permanent"), "revived": (duration: 5, modifiers: [(stat: "top", op: PercentMult({change}))])}},
                cooldowns: {{"revive": (do: [Gain("health", 1), Apply("revived")])}},
            )"#
        ));
        game.drain("hero", "health", 1000.0);
        game.try_use("hero", "revive").unwrap();
        assert_eq!(game.ids("hero"), ["revived"]);
    }
}
