//! Which rules fire in an absence.

use bevy_buffs::prelude::*;

use crate::game::{Game, time};

const AWAY: &str = r#"(
    pools: {"health": (max: 100), "gold": (start: 100), "vault": (start: 100, offline: Freeze)},
    effects: {
        "stealth": (duration: 30, on: [(when: Ended, do: [Start("stealth"), Reset("frozen")])]),
        "bomb": (duration: 3, max_stacks: 9, on: [(when: Expired, do: [Drain("health", "10 * this.stacks")]), (when: Expired, do: [Apply("deaf")])]),
        "deaf": (duration: 60),
        "pact": (duration: 5, on: [(when: Expired, do: [ToSource(Apply("lash"))]), (when: Expired, cooldown: "renew", do: [Apply("pact")])]),
        "lash": (duration: 0, tick: (amount: 30, drains: "health")),
        "mine": (duration: "permanent", offline: Run, tick: (every: 10), on: [
            (when: Ticked, cooldown: "cart", do: [Gain("gold", 1), ToSource(Gain("gold", 2))]),
            (when: Ticked, cooldown: "frozen", do: [Emit("never")]),
            (when: Ticked, cooldown: "withdraw", do: [Emit("never")]),
            (when: Ticked, do: [Remove("meal"), Dispel("food"), Adjust("meal", Shorten(1))]),
            (when: Lost("channel"), do: [Gain("gold", 1000)]),
        ]),
        "meal": (duration: 60, tags: ["food"], offline: Freeze),
        "channel": (duration: 60, tags: ["channel"], offline: Drop, on: [(when: Ended, do: [Start("stealth"), Apply("prize")])]),
        "prize": (duration: 0, offline: Run, tick: (amount: 1000, fills: "gold"), on: [(when: Applied, do: [Gain("gold", 1000)])]),
        "tether": (duration: 60, ends_with_source: true, on: [(when: Ended, do: [Drain("health", 50)]), (when: Ended, do: [Apply("deaf")])]),
    },
    cooldowns: {
        "stealth": (duration: "10m"),
        "renew": (cost: {"gold": 10}),
        "cart": (duration: 25),
        "frozen": (duration: 99, offline: Freeze),
        "withdraw": (cost: {"vault": 1}),
    },
)"#;

fn game() -> Game {
    Game::new(AWAY).with_all_pools()
}

#[test]
fn a_cooldown_starts_at_the_instant_of_an_end_while_away() {
    let mut game = game();
    game.apply("hero", "stealth");
    game.try_use("hero", "frozen").unwrap();
    game.away("3m");
    assert_eq!(
        ["stealth", "frozen"].map(|id| game.status("hero", id).remaining()),
        ["450", "99"].map(time)
    );
}

#[test]
fn a_bomb_keeps_its_stacks_can_be_defused_and_harms_nobody_who_is_away() {
    let mut game = game();
    game.apply("a", Apply::new("bomb").stacks(4));
    game.apply("b", "bomb");
    game.actor("b").remove_effect("bomb").unwrap();
    game.play("3");
    game.apply("c", "bomb");
    game.away("13");
    game.apply("d", "bomb");
    game.actor("d").age(time("13")).unwrap();
    assert_eq!(
        ["a", "b", "c", "d"].map(|name| game.pool(name, "health")),
        [60.0, 100.0, 100.0, 100.0]
    );
    assert_eq!(
        ["c", "d"].map(|name| game.remaining(name, "deaf")),
        [time("50"); 2]
    );
}

#[test]
fn an_absence_pays_no_cost_and_harms_no_other_actor() {
    let mut game = game();
    game.apply_from("imp", "pact", "hero");
    game.play("5");
    let values = |game: &mut Game| {
        (
            game.pool("hero", "health"),
            game.pool("imp", "gold"),
            game.ids("imp"),
        )
    };
    assert_eq!(values(&mut game), (70.0, 90.0, vec!["pact"]));
    game.away("1h");
    assert_eq!(values(&mut game), (70.0, 90.0, vec![]));
}

#[test]
fn a_running_effect_fires_as_if_played_and_does_not_see_what_is_frozen() {
    let mut game = game();
    game.apply_from("hero", "mine", "king");
    game.apply("hero", "meal");
    game.away("300");
    assert_eq!(
        (game.pool("hero", "gold"), game.pool("king", "gold")),
        (110.0, 120.0)
    );
    assert_eq!(
        (game.emitted(), game.remaining("hero", "meal")),
        (vec![], time("60"))
    );
}

#[test]
fn what_a_drop_causes_happens_at_the_start_and_counts_as_ageing() {
    let mut game = game();
    game.apply_all("hero", &["mine", "channel"]);
    game.away("10");
    assert_eq!(
        (
            game.pool("hero", "gold"),
            game.status("hero", "stealth").remaining()
        ),
        (101.0, time("590"))
    );
}

#[test]
fn a_source_that_a_restore_cannot_find_does_no_harm() {
    let mut game = game();
    let source = game.world().spawn_empty().id();
    game.apply("hero", Apply::new("tether").source(source));
    game.away("10");
    assert_eq!(
        (game.pool("hero", "health"), game.ids("hero")),
        (100.0, vec!["deaf"])
    );
}

#[test]
fn an_effect_that_is_dropped_as_it_starts_fires_no_rule() {
    let mut game = Game::new(
        r#"(
        pools: {"gold": ()},
        effects: {
            "stance": (duration: 9, offline: Drop, on: [(when: Ended, do: [Apply("stance")])]),
            "job": (duration: 2, offline: Run, on: [(when: Expired, do: [Gain("gold", 5)])]),
        },
    )"#,
    )
    .with_all_pools();
    game.apply_all("hero", &["stance", "job"]);
    game.away("3");
    assert_eq!(
        (
            game.pool("hero", "gold"),
            game.take::<EffectApplied>().len()
        ),
        (5.0, 1)
    );
}
