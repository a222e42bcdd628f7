//! What is logged, and how often.

use bevy_buffs::{actor::Unavailable, prelude::*};

use crate::{
    game::Game,
    log::{complaints, logged},
};

const LOGGED: &str = r#"(effects: {
    "jog": (duration: 10, exclusive: (group: "pace"), tags: ["fast"]),
    "sprint": (duration: 1, exclusive: (group: "pace", rank: 1)),
    "root": (duration: 10, blocks: ["fast"]),
})"#;

#[test]
fn the_debug_log_tells_why_an_effect_was_refused_suppressed_ended_or_aged() {
    let mut game = Game::new(LOGGED);
    let log = logged(|| {
        for id in ["sprint", "jog", "root", "jog"] {
            _ = game.actor("hero").apply_effect(id);
        }
        game.away("2");
    });
    for words in [
        r#""jog" was refused: "root" blocks the tag "fast""#,
        r#"outranks it in "pace""#,
        "has ended: AgedOut",
        "is now Acting",
        "away for 2s, aged by 2s",
        "jog: 8s left",
    ] {
        let is_it = |line: &String| line.starts_with("DEBUG") && line.contains(words);
        assert!(log.iter().any(is_it), "{words} is not in {log:#?}");
    }
}

#[test]
fn a_thousand_bad_magnitudes_are_one_line_and_a_thousand_bad_ids_a_hundred() {
    let mut game = Game::new(LOGGED);
    let mut count_lines = |apply: fn(u32) -> Apply| {
        complaints(|| (1..=1000).for_each(|n| _ = game.actor("hero").apply_effect(apply(n)))).len()
    };
    assert_eq!(
        count_lines(|n| Apply::new("jog").magnitude(-f64::from(n))),
        1
    );
    assert_eq!(count_lines(|n| Apply::new(format!("typo {n}"))), 100);
}

#[test]
fn only_so_many_commands_wait_for_definitions_that_never_load() {
    const LIMIT: usize = 65_536 + 64;
    let mut game = Game::without_definitions();
    game.id("hero");
    let log = complaints(|| {
        for _ in 0..70 {
            game.command("hero", |hero| {
                (0..1000).for_each(|_| _ = hero.apply_effect("jog"))
            });
            game.update();
        }
    });
    let refused = game.take::<EffectRefused>();
    assert_eq!((refused.len(), log.len()), (70_000 - LIMIT, 1));
    assert_eq!(refused[0].error, Unavailable::TooManyWaiting.into());
    game.redefine(LOGGED);
    assert_eq!(game.take::<EffectApplied>().len(), LIMIT);
}

#[test]
fn a_time_scale_or_a_base_that_is_no_number_is_pointed_out() {
    let mut game = Game::new(r#"(stats: {"str": ()})"#);
    let lines = complaints(|| {
        game.spawn(
            "hero",
            (
                TimeScale::new(f64::NAN),
                Stats::default().with_base("str", f64::NAN),
            ),
        );
    });
    assert!(
        lines.len() == 2 && lines.iter().all(|it| it.contains("NaN")),
        "{lines:?}"
    );
}
