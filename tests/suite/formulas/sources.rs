//! The stats of a source, captured at each application.

use bevy_buffs::prelude::*;

use crate::game::{Game, at_any_rate, time};

const CASTER: &str = r#"(
    stats: {"power": (base: 0), "taken": (base: 1), "haste": (base: 1), "length": (base: 1), "str": ()},
    effects: {
        "rot": (duration: 6, tick: (every: 1, amount: "(10 + 0.1 * source.power) * taken")),
        "ward": (duration: 2.5, modifiers: [(stat: "taken", op: PercentMult(-0.5))]),
        "plague": (duration: 18, tick: (every: 3, rate: "source.haste")),
        "seed": (duration: 4, scale: "source.length * length", magnitude: "source.power / 10", modifiers: [(stat: "str", op: Flat(1))], then: "bloom"),
        "bloom": (duration: 0, magnitude: "source.power", tick: (amount: 2)),
        "fuse": (duration: 1, then: "hiss"),
        "hiss": (duration: 1, then: "rot"),
        "brand": (duration: 2, max_stacks: 2, expiry: OneStack, scale: "source.length"),
    },
)"#;

#[test]
fn the_source_is_captured_and_outlived_while_the_actor_is_live() {
    at_any_rate(CASTER, |game| {
        game.set_base("mage", "power", 500.0);
        game.apply_from("hero", "rot", "mage");
        game.apply("hero", "ward");
        game.set_base("mage", "power", 0.0);
        game.despawn("mage");
        game.play("3");
        assert_eq!(game.ticks("hero", "rot"), (3, 120.0));
        game.away("0");
        game.play("3");
        assert_eq!(game.ticks("hero", "rot"), (6, 300.0));
    });
}

#[test]
fn with_no_stats_to_capture_the_definitions_own_count() {
    let mut game = Game::new(CASTER);
    let trap = game.world().spawn_empty().id();
    game.apply("hero", "rot");
    game.apply("foe", Apply::new("rot").source(trap));
    game.play("1");
    assert_eq!(
        ["hero", "foe"].map(|name| game.ticks(name, "rot").1),
        [10.0, 10.0]
    );
}

#[test]
fn the_latest_application_captures_from_its_instant_on() {
    at_any_rate(CASTER, |game| {
        game.set_base("mage", "power", 100.0);
        game.apply_from("hero", "rot", "mage");
        game.play("1.5");
        game.set_base("mage", "power", 200.0);
        game.apply_from("hero", "rot", "mage");
        assert_eq!(game.effect("hero", "rot").source_stat("power"), Some(200.0));
        game.play("1");
        game.apply("hero", "rot");
        game.play("1");
        assert_eq!(game.ticks("hero", "rot"), (3, 20.0 + 30.0 + 10.0));
    });
}

#[test]
fn ticks_follow_the_haste_of_the_caster_and_not_of_the_victim() {
    at_any_rate(CASTER, |game| {
        game.set_base("mage", "haste", 1.5);
        game.set_base("boss", "haste", 2.0);
        game.apply_from("boss", "plague", "mage");
        game.play("18");
        assert_eq!(game.ticks("boss", "plague").0, 9);
    });
}

#[test]
fn a_follow_up_with_a_magnitude_of_its_own_starts_from_one() {
    at_any_rate(CASTER, |game| {
        game.set_base("mage", "power", 30.0);
        game.set_base("mage", "length", 1.5);
        game.set_base("hero", "length", 0.5);
        let mage = game.id("mage");
        game.apply("hero", Apply::new("seed").source(mage).magnitude(2.0));
        assert_eq!(
            (game.stat("hero", "str"), game.remaining("hero", "seed")),
            (6.0, time("3"))
        );
        game.set_base("mage", "power", 1.0);
        game.play("3");
        assert_eq!(game.ticks("hero", "bloom"), (1, 60.0));
    });
}

#[test]
fn what_a_chain_reads_is_captured_at_its_start() {
    at_any_rate(CASTER, |game| {
        game.set_base("mage", "power", 100.0);
        game.set_base("mage", "length", 2.0);
        game.apply_from("hero", "fuse", "mage");
        let mage = game.id("mage");
        game.apply("hero", Apply::new("brand").source(mage).stacks(2));
        game.despawn("mage");
        game.away("5");
        assert_eq!(game.effect("hero", "rot").tick_amount(), Some(20.0));
        assert_eq!(game.remaining("hero", "brand"), time("3"));
    });
}

#[test]
fn a_patch_may_rename_a_captured_stat_or_read_another() {
    let mut game = Game::new(CASTER);
    game.set_base("mage", "power", 100.0);
    game.set_base("mage", "haste", 9.0);
    game.apply_from("hero", "rot", "mage");
    let mut patched = Game::new(
        r#"(
            stats: {"haste": (base: 2), "might": (formerly: ["power"])},
            effects: {"rot": (duration: 6, tick: (every: 1, amount: "source.might + source.haste"))},
        )"#,
    );
    patched.load(&game.save());
    assert_eq!(patched.effect("hero", "rot").tick_amount(), Some(102.0));
}

#[test]
fn a_clone_keeps_what_was_captured() {
    let mut game = Game::new(CASTER);
    game.set_base("mage", "power", 100.0);
    game.apply_from("hero", "rot", "mage");
    let twin = (game.actor("hero"))
        .clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true).deny::<SaveKey>());
    game.adopt("twin", twin);
    game.update();
    game.play("1");
    assert_eq!(game.ticks("twin", "rot"), (1, 20.0));
}
