//! A cooldown's `charges`, `scale` and `rate`.

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{Game, at_any_rate, time};

const ROGUE: &str = r#"(
    stats: {"extra": (base: 0), "haste": (base: 50)},
    effects: {
        "nimble": (duration: "permanent", modifiers: [(stat: "extra", op: Flat(1))]),
        "rush": (duration: 3, tags: ["rush"]),
        "tired": (duration: 60, max_stacks: 5),
    },
    cooldowns: {
        "dash": (duration: 5, charges: "1 + extra"),
        "stab": (duration: 3, rate: "1 + haste / 100"),
        "throw": (duration: 4, charges: 3, scale: "if(tag.rush, 50%, 1) + stacks.tired"),
    },
)"#;

#[test]
fn spent_charges_stay_spent_when_the_number_changes() {
    at_any_rate(ROGUE, |game| {
        game.apply("hero", "nimble");
        assert_eq!(game.status("hero", "dash").charges(), 2);
        (0..2).for_each(|_| game.try_use("hero", "dash").unwrap());
        game.actor("hero").remove_effect("nimble").unwrap();
        game.away("0");
        let refusal = game.try_use("hero", "dash");
        assert!(
            matches!(refusal, Err(CooldownError::Cooling { wait, .. }) if wait == Some(time("10")))
        );
        game.apply("hero", "nimble");
        assert_eq!(game.status("hero", "dash").charges(), 0);
        game.play("5");
        assert_eq!(game.status("hero", "dash").charges(), 1);
    });
}

#[test]
fn charges_round_down_to_at_least_one_and_are_usable_at_once() {
    let mut game = Game::new(ROGUE);
    for (extra, charges) in [(1.9, 2), (-7.0, 1)] {
        game.set_base("hero", "extra", extra);
        let status = game.cooldowns("hero", |all, hero| all.status(hero, "dash").unwrap());
        assert_eq!(status.max_charges(), charges);
    }
}

#[test]
fn a_rate_is_a_formula() {
    at_any_rate(ROGUE, |game| {
        game.try_use("hero", "stab").unwrap();
        game.play("1");
        assert_eq!(game.status("hero", "stab").remaining(), time("1.5"));
    });
}

#[test]
fn each_recharge_reads_tags_and_stacks_at_its_own_instant() {
    at_any_rate(ROGUE, |game| {
        game.apply("hero", "rush");
        (0..3).for_each(|_| game.try_use("hero", "throw").unwrap());
        // Two recharges of 2 s start during the rush, and one of 4 s after it.
        game.play("5");
        let throw = game.status("hero", "throw");
        assert_eq!((throw.charges(), throw.remaining()), (2, time("3")));

        game.apply("foe", Apply::new("tired").stacks(2));
        game.away("0");
        game.try_use("foe", "throw").unwrap();
        assert_eq!(game.status("foe", "throw").remaining(), time("12"));
    });
}

#[test]
fn the_params_go_with_queries_that_read_stats_and_effects() {
    let mut game = Game::new(ROGUE);
    game.id("hero");
    let using = |_: CooldownsMut, stats: Query<&Stats>, _: EffectsRef| stats.count();
    assert_eq!(game.world().run_system_cached(using).unwrap(), 1);
}
