//! The stated limits, and large inputs below them.

use std::{fmt::Write, fs::File};

use bevy_buffs::{effect::EffectError, prelude::*, save::SaveError};

use crate::{
    files::load,
    game::{Game, time},
};

const CHARMS: &str = r#"(effects: {
    "charm": (duration: 10, stacking: Separate, tags: ["charm"]),
    "purge": (duration: 10, removes: ["charm"]),
})"#;

fn repeated(count: u32, entry: impl Fn(u32) -> String) -> String {
    (0..count).fold(String::new(), |mut all, n| {
        writeln!(all, "{},", entry(n)).unwrap();
        all
    })
}

#[test]
fn a_definition_file_may_have_16_mib() {
    let padded = |size: usize| format!("(){}", " ".repeat(size - 2));
    assert!(load(padded(16 << 20).as_bytes()).is_ok());
    let too_large = padded((16 << 20) + 1);
    assert!(load(too_large.as_bytes()).err().unwrap().contains("16 MiB"));
    assert!(
        Definitions::from_ron(&too_large)
            .unwrap_err()
            .to_string()
            .contains("16 MiB")
    );
}

#[test]
fn a_save_over_256_mib_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    File::set_len(file.as_file(), (256 << 20) + 1).unwrap();
    assert!(matches!(
        Snapshot::read_file(file.path()),
        Err(SaveError::TooLarge)
    ));
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    for opening in ["(", "[", "{", "Some(", "(a:", "/*"] {
        let deep = opening.repeat(100_000);
        assert!(load(format!(r#"(effects: {{"a": (duration: {deep}"#).as_bytes()).is_err());
        assert!(Definitions::from_ron(&format!(r#"(stats: {{"a": (min: {deep}"#)).is_err());
        assert!(
            Snapshot::from_ron(&format!("(extra: {deep}, version: 1, actors: {deep}")).is_err()
        );
    }
}

#[test]
fn an_actor_may_have_16_384_effects() {
    let mut game = Game::new(CHARMS);
    (0..16_384).for_each(|_| _ = game.apply("hero", "charm"));
    let refused = game.actor("hero").apply_effect("charm");
    assert!(matches!(
        refused,
        Err(EffectError::TooMany { limit: 16_384, .. })
    ));
    game.away("4");
    assert_eq!(game.count::<Effect>(), 16_384);
    game.step(time("6"));
    assert_eq!((game.ends().len(), game.count::<Effect>()), (16_384, 0));
}

#[test]
fn the_limit_is_configurable_and_holds_for_saves_too() {
    let mut game = Game::with(CHARMS, |plugin| plugin.max_effects(2));
    game.apply("hero", "charm");
    game.apply("hero", "charm");
    let refused = game.actor("hero").apply_effect("charm");
    assert!(matches!(
        refused,
        Err(EffectError::TooMany { limit: 2, .. })
    ));
    let crowded = Snapshot::capture(game.world()).unwrap();
    game.apply("hero", "purge");

    let mut strict = Game::with(CHARMS, |plugin| plugin.max_effects(1));
    let refused = crowded.restore(strict.world(), Restore::Aged);
    assert!(matches!(
        refused,
        Err(SaveError::TooManyEffects { limit: 1, .. })
    ));
}

#[test]
fn a_chain_of_10_000_follow_ups_runs_through_in_one_step() {
    for duration in [0, 1] {
        let link = |n| format!(r#""e{n}": (duration: {duration}, then: "e{}")"#, n + 1);
        let chain = format!(
            r#"(effects: {{ {} "e10000": (duration: "1d") }})"#,
            repeated(10_000, link)
        );
        let mut game = Game::new(&chain);
        game.apply("hero", "e0");
        game.suspend("10000");
        let left = time("1d") - time("10000") * (1 - duration);
        assert_eq!(
            (game.remaining("hero", "e10000"), game.ends().len()),
            (left, 10_000)
        );
    }
}

#[test]
fn a_chain_of_10_000_derived_stats_follows_its_root() {
    let link = |n| format!(r#""s{n}": (base: 1, from: {{"s{}": 1}})"#, n + 1);
    let mut game = Game::new(&format!(
        r#"(stats: {{ {} "s10000": () }})"#,
        repeated(10_000, link)
    ));
    game.command("hero", |hero| _ = hero.set_base("s10000", 5.0));
    game.update();
    assert_eq!(
        (game.stat("hero", "s0"), game.take::<StatChanged>().len()),
        (10_005.0, 10_001)
    );
}

#[test]
fn a_circle_of_10_000_is_one_mistake() {
    let link = |n| format!(r#""e{n}": (duration: 1, then: "e{}")"#, (n + 1) % 10_000);
    let error = Definitions::from_ron(&format!("(effects: {{ {} }})", repeated(10_000, link)));
    assert_eq!(error.unwrap_err().mistakes().len(), 1);
}
