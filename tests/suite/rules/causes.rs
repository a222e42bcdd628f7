//! What sets a rule off, and in which order.

use bevy::prelude::*;
use bevy_buffs::{prelude::*, rule::SignalError};

use crate::{
    game::{Game, time},
    log::complaints,
};

const ENDS: &str = r#"(
    stats: {"length": (base: 1)},
    effects: {
        "mark": (duration: 2, scale: "length", tags: ["t"], stacking: Separate, max_stacks: 1, ends_with_source: true, tick: (every: 9, on_apply: true), on: [
            (when: Ended, do: [Emit("ended")]),
            (when: Expired, do: [Emit("expired")]),
        ]),
        "cleanse": (duration: 0, removes: ["t"]),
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
