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
