use bevy_buffs::{
    pool::{PoolCause, PoolError},
    prelude::*,
};

use super::game;
use crate::{
    game::{Game, at_any_rate, time},
    log::complaints,
};

#[test]
fn energy_keeps_its_part_of_a_point_and_may_be_overfilled() {
    let mut game =
        game(r#"(pools: {"energy": (max: 20, start: 0, regen: 1, per: "5m", overfill: true)})"#);
    assert_eq!(game.pool("hero", "energy"), 0.0);
    game.away("12m 30s");
    assert_eq!(game.pool("hero", "energy"), 2.5);
    game.drain("hero", "energy", 2.0);
    game.away("150");
    let energy = game.pool_status("hero", "energy");
    assert_eq!(
        (energy.value(), energy.max(), energy.fraction()),
        (1.0, Some(20.0), 0.05)
    );
    let waits = [
        energy.time_until(1.0),
        energy.time_until(2.0),
        energy.time_until_full(),
    ];
    assert_eq!(waits, ["0", "5m", "95m"].map(|it| Some(time(it))));
    assert_eq!(
        [energy.time_until(21.0), energy.time_until_empty()],
        [None, None]
    );
    game.gain("hero", "energy", 30.0);
    game.away("1h");
    assert_eq!(game.pool("hero", "energy"), 31.0);
    game.drain("hero", "energy", 12.0);
    game.away("1h");
    assert_eq!(game.pool("hero", "energy"), 20.0);
}

#[test]
fn a_pool_is_empty_at_the_nanosecond_and_not_before() {
    let mut game = game(r#"(pools: {"oil": (max: 1, regen: -1, per: "7h")})"#);
    assert_eq!(
        game.pool_status("lamp", "oil").time_until_empty(),
        Some(time("7h"))
    );
    game.step(time("7h") - time("1ns"));
    assert_eq!(
        (game.pool("lamp", "oil"), game.take::<PoolEmptied>().len()),
        (1e-9, 0)
    );
    game.step(time("1ns"));
    assert_eq!(
        (game.pool("lamp", "oil"), game.take::<PoolEmptied>().len()),
        (0.0, 1)
    );
}

#[test]
fn amounts_are_exact_up_to_1e24() {
    let mut game = game(
        r#"(pools: {"gold": (), "ore": (regen: 1e22, per: 3), "gems": (max: 1e24, start: 0, regen: 1e17, per: "1h")})"#,
    );
    let exact = |game: &mut Game, id| game.pool_status("hero", id).exact_value().to_string();
    game.gain("hero", "gold", 1e23);
    (0..10).for_each(|_| _ = game.gain("hero", "gold", 0.1));
    game.gain("hero", "gold", 12_345_678.9);
    game.away("1");
    assert_eq!(exact(&mut game, "gold"), "100000000000000012345679.9");
    assert_eq!(exact(&mut game, "ore"), "3333333333333333333333.333333333");
    game.gain("hero", "gems", 1e24 - 1e23);
    assert_eq!(
        game.pool_status("hero", "gems").time_until_full(),
        Some(time("1000000h") - time("1"))
    );
    game.actor("hero").advance(time("200y")).unwrap();
    game.gain("hero", "gold", f64::MAX);
    assert_eq!(
        ["gold", "ore", "gems"].map(|id| game.pool("hero", id)),
        [1e24; 3]
    );
}

const RESIZED: &str = r#"(
    stats: {"top": (base: 100)},
    pools: {"keep": (max: "top", start: 50), "ratio": (max: "top", start: 50, resize: Ratio), "health": (max: "top")},
    effects: {
        "big": (duration: 2, modifiers: [(stat: "top", op: Flat(100))]),
        "stew": (duration: 60, modifiers: [(stat: "top", op: Flat(20))], offline: Freeze),
        "void": (duration: 1, modifiers: [(stat: "top", op: Override(-5))]),
    },
)"#;

#[test]
fn a_new_max_keeps_the_value_or_the_ratio() {
    at_any_rate(RESIZED, |game| {
        let values = |game: &mut Game| ["keep", "ratio"].map(|id| game.pool("hero", id));
        assert_eq!(values(game), [50.0, 50.0]);
        game.play("1");
        game.apply("hero", "big");
        assert_eq!(values(game), [50.0, 100.0]);
        game.play("3");
        assert_eq!(values(game), [50.0, 50.0]);
        game.apply("hero", "void");
        game.play("2");
        assert_eq!(values(game), [0.0, 0.0]);
    });
}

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
fn a_drain_spills_and_a_cost_does_not() {
    let mut game = game(SHIELDED);
    game.drain("hero", "shield", 0.25);
    game.drain("hero", "shield", 29.75);
    assert!(game.try_use("hero", "bash").is_err());
    game.take::<PoolChanged>();
    let orc = game.id("orc");
    let taken = game
        .actor("hero")
        .drain_pool("shield", Transfer::new(45.0).source(orc));
    assert_eq!(
        (
            taken,
            game.pool("hero", "shield"),
            game.pool("hero", "health")
        ),
        (Ok(45.0), 0.0, 75.0)
    );

    let told = |it: PoolChanged| {
        (
            it.id.as_str(),
            it.amount,
            it.excess,
            it.value,
            it.source,
            it.cause,
        )
    };
    assert_eq!(
        Vec::from_iter(game.take().into_iter().map(told)),
        [
            ("shield", -20.0, -25.0, 0.0, Some(orc), PoolCause::Game),
            ("health", -25.0, 0.0, 75.0, Some(orc), PoolCause::Game)
        ]
    );
    assert_eq!(game.take::<PoolEmptied>()[0].source, Some(orc));
    game.play("6");
    assert_eq!(game.pool("hero", "health"), 76.0);
}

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

#[test]
fn a_buff_that_comes_and_goes_leaves_a_ratio_as_it_was() {
    let mut game = game(
        &RESIZED
            .replace("base: 100", "base: 90")
            .replace("Flat(100)", "Flat(10)"),
    );
    game.drain("hero", "ratio", 20.0);
    for _ in 0..3 {
        game.apply("hero", "big");
        game.play("3");
    }
    assert_eq!(game.pool("hero", "ratio"), 30.0);
}
