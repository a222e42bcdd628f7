//! `strongest`, `suppresses` and `requires`.

use bevy_buffs::prelude::*;

use crate::game::{Game, at_any_rate, time};

const SLOWS: &str = r#"(
    stats: {"speed": (base: 100)},
    effects: {
        "slow": (duration: 10, stacking: Separate, exclusive: (group: "slow", strongest: true), modifiers: [(stat: "speed", op: PercentAdd(-0.1))]),
        "web": (duration: 10, exclusive: (group: "slow", strongest: true), modifiers: [(stat: "speed", op: Flat(-1))]),
        "mud": (duration: 10, exclusive: (group: "slow"), modifiers: [(stat: "speed", op: Override(1))]),
    },
)"#;

#[test]
fn the_stronger_acts_and_the_weaker_waits() {
    at_any_rate(SLOWS, |game| {
        game.apply(
            "hero",
            Apply::new("slow").magnitude(7.0).duration(time("2")),
        );
        game.apply("hero", "slow");
        game.apply("hero", Apply::new("mud").magnitude(99.0));
        assert_eq!(game.stat("hero", "speed"), 30.0);
        game.away("0");
        assert_eq!(game.stat("hero", "speed"), 30.0);
        game.play("2");
        assert_eq!(game.stat("hero", "speed"), 90.0);
    });
}

#[test]
fn a_new_magnitude_ranks_the_group_again() {
    let mut game = Game::new(SLOWS);
    game.apply("hero", Apply::new("slow").magnitude(2.0));
    for (magnitude, speed) in [(1.0, 80.0), (3.0, 97.0), (2.0, 98.0), (0.5, 80.0)] {
        game.apply("hero", Apply::new("web").magnitude(magnitude));
        assert_eq!(game.stat("hero", "speed"), speed);
    }
}

const TAGS: &str = r#"(
    stats: {"str": (base: 10)},
    effects: {
        "burn": (duration: 10, tick: (every: 1), tags: ["harm"]),
        "bleed": (duration: 10, tick: (every: 1), tags: ["harm"]),
        "avatar": (duration: 4.5, suppresses: ["harm"], tags: ["holy"]),
        "doubt": (duration: 2, suppresses: ["holy"]),
        "flash": (duration: 0, suppresses: ["harm"]),
        "wet": (duration: 2, tags: ["wet", "harm"]),
        "swimmer": (duration: "permanent", requires: ["wet"], exclusive: (group: "form", rank: 1), modifiers: [(stat: "str", op: Flat(5))]),
        "walker": (duration: "permanent", exclusive: (group: "form"), modifiers: [(stat: "str", op: Flat(1))]),
    },
)"#;

#[test]
fn suppressed_effects_count_down_and_do_not_tick() {
    at_any_rate(TAGS, |game| {
        game.apply_all("hero", &["burn", "avatar", "bleed"]);
        assert!(game.effect("hero", "burn").is_suppressed());
        game.play("10");
        assert_eq!(["burn", "bleed"].map(|id| game.ticks("hero", id).0), [6, 6]);
    });
}

#[test]
fn only_an_acting_effect_that_lasts_suppresses() {
    at_any_rate(TAGS, |game| {
        game.apply_all("hero", &["burn", "avatar", "doubt", "flash"]);
        game.play("10");
        assert_eq!(game.ticks("hero", "burn").0, 2 + 6);
    });
}

#[test]
fn a_member_whose_requirement_is_missing_leaves_its_group_to_the_next() {
    at_any_rate(TAGS, |game| {
        game.apply("hero", "swimmer");
        game.apply("hero", "walker");
        assert_eq!(game.stat("hero", "str"), 11.0);
        game.apply("hero", "wet");
        game.away("0");
        assert_eq!(game.stat("hero", "str"), 15.0);
        let avatar = game.apply("hero", "avatar");
        assert_eq!(game.stat("hero", "str"), 11.0);
        game.world().despawn(avatar);
        assert_eq!(game.stat("hero", "str"), 15.0);
        game.play("2");
        assert_eq!(game.stat("hero", "str"), 11.0);
    });
}

#[test]
fn circles_are_refused_and_a_group_counts_as_one_effect() {
    for (effects, circle) in [
        (
            r#""fire": (duration: 5, tags: ["hot"], suppresses: ["cold"]), "ice": (duration: 5, tags: ["cold"], suppresses: ["hot"])"#,
            r#""fire" -> "ice" -> "fire""#,
        ),
        (
            r#""echo": (duration: 5, tags: ["loud"], requires: ["loud"])"#,
            r#""echo" -> "echo""#,
        ),
        (
            r#""cat": (duration: 5, tags: ["small"], exclusive: (group: "form")), "lion": (duration: 5, requires: ["small"], exclusive: (group: "form"))"#,
            r#"the group "form" ("cat", "lion")"#,
        ),
    ] {
        let error = Definitions::from_ron(&format!("(effects: {{{effects}}})")).unwrap_err();
        assert!(error.to_string().ends_with(circle), "{error}");
    }
}
