use bevy_buffs::{pool::PoolError, prelude::*};

use super::game;
use crate::{
    game::{Game, at_any_rate, time},
    log::complaints,
};

const RESIZED: &str = r#"(
    stats: {"top": (base: 100)},
    pools: {"keep": (max: "top", start: 50), "ratio": (max: "top", start: 50, resize: Ratio), "health": (max: "top")},
    effects: {
        "stew": (duration: 60, modifiers: [(stat: "top", op: Flat(20))], offline: Freeze),
        "void": (duration: 1, modifiers: [(stat: "top", op: Override(-5))]),
    },
)"#;

#[test]
fn a_swap_a_reload_and_a_frozen_meal_cost_no_health() {
    at_any_rate(RESIZED, |game| {
        game.apply("hero", "stew");
        game.play("1");
        game.actor("hero").remove_effect("stew").unwrap();
        assert_eq!(game.pool("hero", "health"), 100.0);
        game.apply("hero", "stew");
        game.away("1h");
        game.play("1");
        assert_eq!(game.pool("hero", "health"), 120.0);
        game.play("60");
        game.apply("hero", "stew");
        assert_eq!(game.pool("hero", "health"), 100.0);
    });
}

#[test]
fn gear_that_is_put_on_at_spawn_counts_at_once() {
    let mut game = game(RESIZED);
    let belt = game.world().spawn_empty().id();
    game.spawn("hero", ());
    game.command("hero", |hero| {
        _ = hero.add_modifier(belt, Modifier::new("top", Op::Flat(50.0)))
    });
    assert_eq!(game.pool("hero", "health"), 150.0);
    game.play("1");
    assert_eq!(game.pool("hero", "health"), 150.0);
}

const SHIELDED: &str = r#"(
    pools: {"shield": (max: 50, spill: "health"), "health": (max: 100, regen: 1, delay: 5)},
    cooldowns: {"bash": (cost: {"shield": 30})},
)"#;

#[test]
fn each_operation_says_how_much_moved() {
    let mut game = game(SHIELDED);
    let mut hero = game.actor("hero");
    assert_eq!(hero.set_pool("health", 40.0), Ok(-60.0));
    assert_eq!(
        hero.get::<Pools>().unwrap().get("health").unwrap().delay(),
        time("0")
    );
    let refusal = hero.spend_pool("health", 42.5).unwrap_err();
    assert_eq!(refusal.to_string(), r#""health" lacks 2.5 for 2.5s"#);
    assert_eq!(hero.spend_pool("health", 40.0), Ok(()));
    assert_eq!(hero.gain_pool("health", 130.0), Ok(100.0));
    assert_eq!(hero.drain_pool("shield", 999.0), Ok(150.0));
    assert_eq!(hero.set_pool("health", 999.0), Ok(100.0));
    assert_eq!(
        (
            game.take::<PoolEmptied>().len(),
            game.take::<PoolFilled>().len()
        ),
        (3, 2)
    );
}

#[test]
fn a_bad_amount_or_id_is_a_typed_error_that_changes_nothing() {
    let mut game = game(SHIELDED);
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        let mut hero = game.actor("hero");
        let results = [
            hero.gain_pool("health", bad),
            hero.drain_pool("health", bad),
            hero.set_pool("health", bad),
            hero.spend_pool("health", bad).map(|()| 0.0),
        ];
        assert!(
            results
                .iter()
                .all(|it| matches!(it, Err(PoolError::InvalidAmount(_))))
        );
    }
    let unknown = game.actor("hero").drain_pool("helth", 1.0).unwrap_err();
    assert!(unknown.to_string().contains(r#"the nearest is "health""#));
    assert_eq!(
        game.world().spawn_empty().gain_pool("health", 1.0),
        Err(PoolError::NoPools)
    );
    let lines = complaints(|| {
        (1..9).for_each(|it| {
            game.command("hero", |hero| _ = hero.drain_pool("health", -f64::from(it)))
        })
    });
    assert_eq!(
        (
            lines.len(),
            game.pool("hero", "health"),
            game.take::<PoolChanged>()
        ),
        (1, 100.0, vec![])
    );
}

#[test]
fn all_that_a_pool_holds_can_be_paid_or_drained() {
    let text = r#"(
        pools: {"mana": (start: 2000, regen: 2, per: 3)},
        effects: {"void": (duration: 0, magnitude: "pool.mana", tick: (drains: "mana"))},
        cooldowns: {"all_in": (cost: {"mana": "pool.mana"})},
    )"#;
    let ways: [fn(&mut Game); 3] = [
        |game| game.try_use("hero", "all_in").unwrap(),
        |game| _ = game.apply("hero", "void"),
        |game| {
            let all = game.pool("hero", "mana");
            game.actor("hero").spend_pool("mana", all).unwrap();
        },
    ];
    for (way, more) in ways
        .into_iter()
        .flat_map(|way| [0.0, 1_234_567_890_126.0].map(|more| (way, more)))
    {
        for wait in ["0.5", "1"] {
            let mut game = game(text);
            game.gain("hero", "mana", more);
            game.play(wait);
            way(&mut game);
            assert!(game.pool_status("hero", "mana").is_empty());
        }
    }
}
