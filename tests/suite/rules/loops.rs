//! Rules that feed each other: for ever, or only very often.

use bevy_buffs::{
    actor::LoopStopped,
    definition::RuleId,
    prelude::*,
    rule::{WorkCause, WorkLimitReached},
};

use crate::{
    game::{Game, time},
    log::complaints,
};

const LOOPS: &str = r#"(
    pools: {"count": ()},
    effects: {
        "ping": (duration: 0, on: [(when: Applied, do: [Apply("pong")])]),
        "pong": (duration: 0, on: [(when: Ended, do: [Apply("ping"), Apply("ping")])]),
        "serve": (duration: 0, on: [(when: Applied, do: [ToSource(Apply("serve"))])]),
        "smash": (duration: 0, on: [(when: Applied, do: [ToSource(Apply("smash")), ToSource(Apply("smash"))])]),
        "storm": (duration: 0, on: [(when: Applied, do: [ToSource(Apply("storm")), Apply("storm")])]),
        "echo": (duration: 9, on: [(when: Applied, cooldown: "shout"), (when: Used("shout"), cooldown: "shout")]),
        "fuse": (duration: 0.5, on: [(when: Expired, do: [Apply("ping")])]),
        "honest": (duration: 1, stacking: Separate, on: [(when: Expired, do: [Gain("count", 1)]), (when: Signal("go"), do: [Gain("count", 1)])]),
        "tithe": (duration: "permanent", tick: (every: 1), on: [(when: Ticked, do: [ToSource(Apply("coin"))])]),
        "coin": (duration: 0, on: [(when: Applied, do: [Gain("count", 1)])]),
    },
    cooldowns: {"shout": ()},
)"#;

#[test]
fn endless_rules_on_one_actor_or_between_two_give_one_report_that_names_a_rule() {
    for (first, culprits) in [
        ("ping", &["ping", "pong"][..]),
        ("fuse", &["ping", "pong"]),
        ("echo", &["echo"]),
        ("serve", &["serve"]),
        ("smash", &["smash"]),
        ("storm", &["storm"]),
    ] {
        let mut game = Game::new(LOOPS).with_all_pools();
        let log = complaints(|| {
            game.apply_from("hero", first, "foe");
            game.step(time("1"));
        });
        let stops = game.take::<WorkLimitReached>();
        let [
            WorkLimitReached {
                cause: WorkCause::Rule(rule @ RuleId::Effect { id, .. }),
                ..
            },
        ] = stops[..]
        else {
            panic!("{first}: {stops:?}");
        };
        assert!(culprits.contains(&id.as_str()), "{first}: {id}");
        assert!(
            log.len() == 1 && log[0].contains(&rule.to_string()),
            "{log:?}"
        );
        assert!(
            game.take::<LoopStopped>().is_empty() && game.take::<EffectApplied>().len() < 50_000
        );
        game.apply("hero", "coin");
        assert_eq!(
            game.pool("hero", "count"),
            1.0,
            "the next step has its rules again"
        );
    }
}

#[test]
fn many_honest_effects_that_each_fire_a_rule_at_one_instant_all_fire() {
    for count in [5000, 12_000] {
        let mut game = Game::new(LOOPS).with_all_pools();
        (0..count).for_each(|_| _ = game.apply("hero", "honest"));
        game.signal("hero", "go");
        game.step(time("2"));
        assert_eq!(
            (game.pool("hero", "count"), game.take::<WorkLimitReached>()),
            (f64::from(count * 2), vec![])
        );
    }
}

#[test]
fn a_long_skip_may_send_another_actor_many_actions() {
    let mut game = Game::new(LOOPS).with_all_pools();
    game.apply_from("serf", "tithe", "lord");
    game.actor("serf").advance(time("20000")).unwrap();
    assert_eq!(
        (game.pool("lord", "count"), game.take::<WorkLimitReached>()),
        (20_000.0, vec![])
    );
}

#[test]
fn past_the_limit_of_a_step_ticks_are_summed_and_fire_no_rules() {
    let mut game = Game::with(LOOPS, |plugin| plugin.max_step_work(100)).with_all_pools();
    game.apply_from("serf", "tithe", "serf");
    game.actor("serf").advance(time("1y")).unwrap();
    assert_eq!(
        (
            game.pool("serf", "count"),
            game.take::<WorkLimitReached>().len()
        ),
        (50.0, 1)
    );
    assert_eq!(game.ticks("serf", "tithe").0, time("1y").as_secs());
}

#[test]
fn effects_that_multiply_are_stopped_at_the_actors_limit() {
    const HYDRA: &str = r#"(effects: {"head": (duration: 1, stacking: Separate, on: [(when: Expired, do: [Apply("head"), Apply("head")])])})"#;
    let mut game = Game::with(HYDRA, |plugin| plugin.max_effects(100));
    game.apply("hero", "head");
    game.away("1d");
    assert!(game.take::<WorkLimitReached>().len() == 1 && game.take::<EffectApplied>().len() < 500);
}
