//! What sets a rule off, and in which order.

use bevy::prelude::*;
use bevy_buffs::{definition::RuleId, pool::PoolCause, prelude::*, rule::SignalError};

use crate::{
    game::{Game, at_any_rate, time},
    log::complaints,
};

#[test]
fn five_chills_freeze_with_the_source_and_the_stats_that_it_had() {
    let mut game = Game::new(
        r#"(
        stats: {"power": (base: 1)},
        effects: {
            "chill": (duration: 4, max_stacks: 5, on: [
                (when: Applied, if: "this.stacks >= 5", do: [Remove("chill"), Apply("frozen")]),
            ]),
            "frozen": (duration: 2, on: [(when: Expired, do: [Apply("chill"), Apply("sore")])]),
            "sore": (duration: 9, magnitude: "source.power"),
        },
    )"#,
    );
    let mage = game.id("mage");
    game.set_base("mage", "power", 7.0);
    game.apply("hero", Apply::new("chill").source(mage).stacks(4));
    assert_eq!(game.ids("hero"), ["chill"]);
    game.apply_from("hero", "chill", "mage");
    assert_eq!(
        (game.ids("hero"), game.effect("hero", "frozen").source()),
        (vec!["frozen"], Some(mage))
    );
    assert_eq!(game.take::<EffectEnded>()[0].ended_by, Some(mage));
    game.despawn("mage");
    game.play("2");
    assert_eq!(game.effect("hero", "sore").magnitude(), 7.0);
}

#[test]
fn one_instant_has_one_order() {
    const ORDER: &str = r#"(
        effects: {
            "old": (duration: "permanent", on: [(when: Lost("t"), do: [Emit("old lost")]), (when: Received("n"), do: [Emit("old received")])]),
            "young": (duration: "permanent", on: [(when: Lost("t"), do: [Emit("young lost")])]),
            "fuse": (duration: 1.5, tags: ["t"], tick: (every: 1.5), then: "next", on: [
                (when: Ended, do: [Emit("ended")]),
                (when: Expired, do: [Emit("expired")]),
                (when: Ticked, if: "stacks.fuse == 0", do: [Emit("ticked")]),
                (when: Lost("t"), do: [Emit("never")]),
            ]),
            "next": (duration: 0, tags: ["n"], tick: (), on: [
                (when: Ended, do: [Emit("next ended")]),
                (when: Ticked, do: [Emit("next ticked")]),
                (when: Applied, if: "stacks.next == 0", do: [Emit("next applied")]),
            ]),
        },
    )"#;
    at_any_rate(ORDER, |game| {
        game.apply_all("hero", &["old", "fuse", "young"]);
        game.play("2");
        assert_eq!(
            game.emitted(),
            [
                "ticked",
                "ended",
                "expired",
                "old lost",
                "young lost",
                "next applied",
                "old received",
                "next ticked",
                "next ended"
            ]
        );
    });
}

#[test]
fn each_tick_fires_alone_also_the_first_and_the_partial_one() {
    const PULSE: &str = r#"(
        pools: {"count": ()},
        effects: {"pulse": (duration: 2.5, max_stacks: 9, tick: (every: 1, on_apply: true, partial: true), on: [
            (when: Ticked, do: [Gain("count", "pool.count * 9 + this.stacks"), Adjust("pulse", AddStacks(1))]),
        ])},
    )"#;
    at_any_rate(PULSE, |game| {
        game.apply("hero", "pulse");
        game.play("3");
        assert_eq!(game.pool("hero", "count"), 1234.0);
        assert_eq!(
            game.take::<RuleFired>()
                .iter()
                .map(|it| it.count)
                .sum::<u64>(),
            4
        );
    });
}

const ENDS: &str = r#"(
    stats: {"length": (base: 1)},
    effects: {
        "mark": (duration: 2, scale: "length", tags: ["t"], stacking: Separate, max_stacks: 1, ends_with_source: true, tick: (every: 9, on_apply: true), on: [
            (when: Ended, do: [Emit("ended")]),
            (when: Expired, do: [Emit("expired")]),
        ]),
        "cleanse": (duration: 0, removes: ["t"]),
        "grudge": (duration: "permanent", on: [(when: Received("t"), do: [Emit("received")]), (when: Lost("t"), do: [Emit("lost")])]),
    },
)"#;

#[test]
fn ended_fires_at_every_end_but_a_replacement_and_a_despawned_actor() {
    let ends: [(fn(&mut Game, Entity), &[&str]); 8] = [
        (|game, _| game.play("2"), &["ended", "expired"]),
        (
            |game, it| _ = game.actor("hero").remove_effect(it),
            &["ended"],
        ),
        (|game, it| _ = game.world().despawn(it), &["ended"]),
        (|game, _| _ = game.apply("hero", "cleanse"), &["ended"]),
        (|game, _| _ = game.apply("hero", "mark"), &["ended"]),
        (|game, _| game.despawn("mage"), &["ended"]),
        (|game, _| game.despawn("hero"), &[]),
        (
            |game, _| {
                game.load(&game.save());
                game.update();
            },
            &[],
        ),
    ];
    for (end, emitted) in ends {
        let mut game = Game::new(ENDS);
        let instance = game.apply_from("hero", "mark", "mage");
        end(&mut game, instance);
        assert_eq!(game.emitted(), emitted, "{:?}", game.ends());
    }
}

#[test]
fn an_application_that_is_scaled_to_zero_fires_no_rule() {
    let mut game = Game::new(ENDS);
    game.apply("hero", "grudge");
    game.set_base("hero", "length", 0.0);
    game.apply("hero", "mark");
    assert_eq!(game.take::<RuleFired>(), []);
    game.set_base("hero", "length", 1.0);
    game.apply("hero", "mark");
    game.play("2");
    assert_eq!(game.emitted(), ["received", "ended", "expired", "lost"]);
}

#[test]
fn an_end_says_who_caused_it() {
    let mut game = Game::new(ENDS);
    let priest = game.id("priest");
    let ends: [fn(&mut Game, Entity); 4] = [
        |game, _| _ = game.apply_from("hero", "cleanse", "priest"),
        |game, by| _ = game.actor("hero").remove_effect_by("mark", by),
        |game, by| game.command("hero", |it| _ = it.dispel_newest_by("t", 1, by)),
        |game, _| _ = game.actor("hero").dispel("t"),
    ];
    let by = ends.map(|end| {
        game.apply("hero", "mark");
        end(&mut game, priest);
        game.take::<EffectEnded>()[0].ended_by
    });
    assert_eq!(by, [Some(priest), Some(priest), Some(priest), None]);
}

const LISTENERS: &str = r#"(
    pools: {"count": ()},
    effects: {
        "thorns": (duration: 9, stacking: Separate, tags: ["passive"], on: [
            (when: Signal("hurt"), do: [Gain("count", "signal.amount * this.magnitude")]),
            (when: Signal("shed"), if: "this.magnitude == signal.amount", do: [Remove("thorns")]),
            (when: Signal("snap"), do: [Gain("count", 1), Apply("break")]),
        ]),
        "break": (duration: 1, suppresses: ["passive"]),
    },
)"#;

#[test]
fn a_listener_must_be_acting_at_the_cause_and_at_its_turn() {
    let mut game = Game::new(LISTENERS).with_all_pools();
    game.apply_all("hero", &["thorns", "thorns"]);
    game.signal("hero", "snap");
    game.signal("hero", Signal::new("hurt").amount(100.0));
    game.play("1");
    game.signal("hero", Signal::new("hurt").amount(10.0));
    game.signal("hero", Signal::new("hurt").amount(-10.0));
    assert_eq!(game.pool("hero", "count"), 21.0);
    let changed = game.take::<PoolChanged>().remove(0);
    assert!(
        matches!(changed.cause, PoolCause::Rule(RuleId::Effect { id, index: 2, .. }) if id == "thorns")
    );
    assert_eq!(changed.source, Some(game.id("hero")));
}

#[test]
fn a_rule_that_names_its_own_effect_means_this_instance() {
    let mut game = Game::new(LISTENERS);
    [1.0, 2.0, 3.0]
        .iter()
        .for_each(|&it| _ = game.apply("hero", Apply::new("thorns").magnitude(it)));
    game.signal("hero", Signal::new("shed").amount(2.0));
    assert_eq!(
        Vec::from_iter(game.effects("hero").iter().map(Effect::magnitude)),
        [1.0, 3.0]
    );
}

#[test]
fn a_signal_waits_for_its_actor_and_refuses_a_bad_amount() {
    let mut game = Game::new(LISTENERS).with_all_pools();
    game.spawn("hero", ());
    let hurt = Signal::new("hurt");
    game.command("hero", |it| {
        _ = it
            .apply_effect("thorns")
            .signal(hurt.amount(2.0))
            .signal("unheard")
    });
    game.update();
    assert!(matches!(
        game.actor("hero").signal(hurt.amount(f64::INFINITY)),
        Err(SignalError::InvalidAmount(_))
    ));
    let log = complaints(|| game.command("hero", |it| _ = it.signal(hurt.amount(f64::NAN))));
    assert_eq!((game.pool("hero", "count"), log.len()), (2.0, 1));
}

#[test]
fn a_hot_reload_and_a_load_give_a_live_effect_its_rules() {
    let mut game =
        Game::new(r#"(pools: {"count": ()}, effects: {"thorns": (duration: 9)})"#).with_all_pools();
    game.apply("hero", "thorns");
    game.redefine(LISTENERS);
    game.signal("hero", Signal::new("hurt").amount(2.0));
    game.load(&game.save());
    game.update();
    game.signal("hero", Signal::new("hurt").amount(3.0));
    assert_eq!(game.pool("hero", "count"), 5.0);
}

#[test]
fn death_is_cheated_by_a_level_a_rule_and_a_cooldown_within_one_frame() {
    const ANGEL: &str = r#"(
        pools: {"health": (max: 100, levels: [(at_most: 0, effect: "down")])},
        effects: {
            "down": (duration: "permanent", tags: ["down"]),
            "angel": (duration: "permanent", on: [(when: Received("down"), cooldown: "angel", do: [Gain("health", 50)])]),
            "fire": (duration: 0.12, tick: (every: 0.02, amount: 25, drains: "health")),
        },
        cooldowns: {"angel": (duration: 60)},
    )"#;
    at_any_rate(ANGEL, |game| {
        game.apply_all("hero", &["angel", "fire"]);
        game.play("0.1");
        assert_eq!(
            (game.pool("hero", "health"), game.ids("hero")),
            (25.0, vec!["angel", "fire"])
        );
        game.play("0.9");
        assert_eq!(
            (game.ids("hero"), game.status("hero", "angel").remaining()),
            (vec!["angel", "down"], time("59.08"))
        );
    });
}

#[test]
fn each_action_sees_what_the_last_has_done_and_an_end_follows_its_application() {
    let mut game = Game::new(r#"(
        stats: {"size": (base: 10)},
        pools: {"health": (max: "size"), "seen": ()},
        effects: {
            "grow": (duration: 9, modifiers: [(stat: "size", op: Flat(5))]),
            "spell": (duration: 1, on: [(when: Expired, do: [
                Apply("grow"), Gain("health", 99), Gain("seen", "pool.health + stacks.grow"), Adjust("grow", SetRemaining(0)),
            ])]),
        },
    )"#).with_all_pools();
    game.app
        .add_observer(|applied: On<EffectApplied>, effects: Query<&Effect>| {
            assert!(effects.contains(applied.instance))
        });
    game.apply("hero", "spell");
    game.step(time("2"));
    assert_eq!(
        (
            game.pool("hero", "seen"),
            game.pool("hero", "health"),
            game.ids("hero")
        ),
        (16.0, 10.0, vec![])
    );
}

#[test]
fn who_hears_of_an_end_is_decided_when_all_of_that_instant_have_ended() {
    let mut game = Game::new(
        r#"(effects: {
        "curse": (duration: 2, tags: ["curse"]),
        "silence": (duration: 2, suppresses: ["passive"]),
        "relief": (duration: "permanent", tags: ["passive"], on: [(when: Lost("curse"), do: [Emit("relief")])]),
    })"#,
    );
    game.apply_all("hero", &["relief", "curse", "silence"]);
    game.apply_all("foe", &["relief", "silence", "curse"]);
    game.play("3");
    assert_eq!(game.emitted(), ["relief"; 2]);
}
