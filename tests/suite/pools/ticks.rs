use bevy_buffs::{
    prelude::*,
    rule::{WorkCause, WorkLimitReached},
};

use super::game;
use crate::game::{Game, at_any_rate, time};

#[test]
fn each_tick_lands_at_its_own_instant() {
    let mut game = game(
        r#"(
            pools: {"health": (max: 100, regen: 1, per: "1m", offline: Run, levels: [(at_most: 0, effect: "dead")])},
            effects: {
                "sick": (duration: "1h", tick: (every: "1m", amount: 2, drains: "health"), offline: Run),
                "dead": (duration: "permanent"),
            },
        )"#,
    );
    game.apply("hero", "sick");
    game.away("61m");
    assert_eq!(
        (game.pool("hero", "health"), game.ids("hero")),
        (40.0, vec![])
    );
    let changes = Vec::from_iter(game.take::<PoolChanged>().iter().map(|it| it.amount));
    assert_eq!(changes, [-120.0]);
}

#[test]
fn a_thousand_small_ticks_empty_a_pool_exactly() {
    let text = r#"(
        pools: {"health": (max: 100, levels: [(at_most: 0, effect: "dead")])},
        effects: {"drip": (duration: 10, tick: (every: "10ms", amount: 0.1, drains: "health")), "dead": (duration: 5)},
    )"#;
    at_any_rate(text, |game| {
        game.apply_from("hero", "drip", "spider");
        game.play("9.99");
        assert_eq!(game.ids("hero"), ["drip"]);
        game.play("1.01");
        assert_eq!(game.remaining("hero", "dead"), time("4"));
        assert_eq!(
            game.take::<PoolEmptied>()[0].source,
            Some(game.id("spider"))
        );
    });
}

#[test]
fn every_sort_of_tick_moves_pools_and_a_negative_one_moves_nothing() {
    let text = r#"(
        pools: {"mana": (max: 100), "health": (max: 100, start: 0)},
        effects: {
            "trade": (duration: 2.5, tick: (every: 1, amount: 4, on_apply: true, partial: true, drains: "mana", fills: "health")),
            "sip": (duration: 0, tick: (amount: 1, fills: "health")),
            "dud": (duration: 9, tick: (every: 1, amount: -5, drains: "health")),
        },
    )"#;
    at_any_rate(text, |game| {
        game.apply_all("hero", &["trade", "sip", "dud"]);
        assert_eq!(game.pool("hero", "health"), 5.0);
        game.play("9");
        assert_eq!(
            [game.pool("hero", "mana"), game.pool("hero", "health")],
            [86.0, 15.0]
        );
    });
}

const IDLE: &str = r#"(
    pools: {
        "gold": (regen: 1, per: 3, offline: Run),
        "silo": (max: 1e7, start: 0, levels: [(at_least: 1, effect: "spoiling")]),
        "health": (max: 10, regen: 5, offline: Run),
    },
    effects: {
        "mine": (duration: "permanent", tick: (every: 1, amount: 2.5, fills: "gold"), offline: Run),
        "wages": (duration: "permanent", tick: (every: 10, amount: 7, drains: "gold"), offline: Run),
        "farm": (duration: "permanent", tick: (every: 1, fills: "silo"), offline: Run),
        "spoiling": (duration: "1000d"),
        "cough": (duration: "permanent", tick: (every: 1, drains: "health"), offline: Run),
    },
)"#;

fn with_little_work_allowed() -> Game {
    let bundle = (
        Pools::new(["gold", "silo", "health"]),
        OfflineDecay::uncapped(),
    );
    Game::with(IDLE, |plugin| plugin.max_step_work(100)).outfitted(bundle)
}

/// Each walked tick counts against the limit, so 100 would not get far otherwise.
#[test]
fn a_year_of_ticks_is_summed_and_not_walked() {
    let mut game = with_little_work_allowed();
    game.apply_all("hero", &["mine", "farm", "wages"]);
    game.away("365d");
    assert_eq!(game.take::<WorkLimitReached>(), []);
    let year = time("365d").as_secs_f64();
    assert_eq!(
        game.pool("hero", "gold"),
        year * 2.5 + year / 3.0 - year / 10.0 * 7.0
    );
    assert_eq!(
        game.remaining("hero", "spoiling"),
        time("635d") + time("10000000")
    );
}

#[test]
fn past_the_limit_ticks_are_summed_and_the_game_is_told_once() {
    let mut game = with_little_work_allowed();
    game.apply("hero", "cough");
    game.away("365d");
    let causes = Vec::from_iter(game.take::<WorkLimitReached>().iter().map(|it| it.cause));
    assert_eq!(causes, [WorkCause::Ticks("cough".into())]);
    assert_eq!(game.ticks("hero", "cough").0, time("365d").as_secs());
}

#[test]
fn ticks_that_spill_are_summed_too() {
    let text = r#"(
        pools: {
            "ward": (max: 0, regen: 5, spill: "shield"),
            "shield": (max: 1e7, spill: "health"),
            "health": (max: 1e8, regen: 0.5),
        },
        effects: {"siege": (duration: "permanent", tick: (every: 1, drains: "ward"))},
    )"#;
    let mut game = Game::with(text, |plugin| plugin.max_step_work(300)).with_all_pools();
    game.apply("hero", "siege");
    game.actor("hero").advance(time("20000000")).unwrap();
    assert_eq!(game.take::<WorkLimitReached>(), []);
    assert_eq!(
        [game.pool("hero", "shield"), game.pool("hero", "health")],
        [0.0, 1e8 - 5e6 - 0.5]
    );
}
