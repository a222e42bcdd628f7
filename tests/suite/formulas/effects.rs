//! An effect's `if`, `magnitude`, `scale`, `rate` and tick `amount`, and `Longest`.

use bevy_buffs::{definition::Lifetime, effect::EffectError, prelude::*};

use crate::game::{Game, at_any_rate, time};

#[test]
fn a_huge_income_is_split_at_the_end_of_its_booster() {
    let mut game = Game::new(
        r#"(
            stats: {"income": (base: 1e30)},
            effects: {
                "mine": (duration: "permanent", tick: (every: 1, amount: "income"), offline: Run),
                "boost": (duration: "1h", modifiers: [(stat: "income", op: PercentMult(1))]),
            },
        )"#,
    );
    game.apply("hero", "mine");
    game.apply("hero", "boost");
    game.away("8h");
    assert_eq!(game.ticks("hero", "mine"), (28_800, 3.24e34));
}

#[test]
fn a_ticks_amount_is_rounded_as_a_stat_is_and_sees_its_own_modifiers() {
    let mut game = Game::new(
        r#"(
            stats: {"taken": (base: 1)},
            effects: {
                "drip": (duration: 9, max_stacks: 3, tick: (every: 1, amount: 0.1)),
                "acid": (duration: 9, tick: (every: 9, amount: "taken", on_apply: true), modifiers: [(stat: "taken", op: Flat(1))]),
            },
        )"#,
    );
    game.apply("hero", Apply::new("drip").stacks(3));
    game.apply("hero", "acid");
    game.step(time("1"));
    game.step(time("3"));
    let amounts = Vec::from_iter(game.take::<EffectTicked>().iter().map(|it| it.amount));
    assert_eq!(amounts, [2.0, 0.3, 0.9]);
}

const FARM: &str = r#"(
    stats: {"growth": (base: 1)},
    effects: {
        "growing": (duration: "4h", rate: "growth", then: "ripe"),
        "ripe": (duration: "10h"),
        "watered": (duration: "1h", modifiers: [(stat: "growth", op: PercentMult(1))]),
        "frost": (duration: 5, modifiers: [(stat: "growth", op: Override(0))]),
        "sprout": (duration: 4, rate: "growth", tick: (every: 1)),
    },
)"#;

#[test]
fn watering_speeds_a_crop_that_is_already_growing() {
    at_any_rate(FARM, |game| {
        game.apply("crop", "growing");
        game.apply("crop", "watered");
        game.play("10");
        let growing = game.effect("crop", "growing");
        assert_eq!(
            [growing.remaining(), growing.remaining_at_rate()],
            [Some(time("14380")), Some(time("7190"))]
        );
        game.away("4h");
        assert_eq!(game.remaining("crop", "ripe"), time("32390"));
    });
}

#[test]
fn at_rate_zero_the_duration_stands_still_and_the_ticks_go_on() {
    at_any_rate(FARM, |game| {
        game.apply("crop", "sprout");
        game.apply("crop", "frost");
        assert_eq!(game.effect("crop", "sprout").remaining_at_rate(), None);
        game.play("6");
        assert_eq!(game.remaining("crop", "sprout"), time("3"));
        game.play("9");
        assert_eq!(
            (game.ids("crop"), game.ticks("crop", "sprout").0),
            (vec![], 9)
        );
    });
}

#[test]
fn a_hot_reload_that_takes_a_rate_off_leaves_none_behind() {
    let rated =
        |rate| format!(r#"(effects: {{"e": (duration: 60, {rate} tick: (every: 1, {rate}))}})"#);
    let mut game = Game::new(&rated("rate: 3,"));
    game.apply("hero", "e");
    game.play("1");
    game.redefine(&rated(""));
    game.play("1");
    assert_eq!(
        (game.remaining("hero", "e"), game.ticks("hero", "e").0),
        (time("56"), 4)
    );
}

const WEATHER: &str = r#"(
    effects: {
        "wet": (duration: 2, tags: ["wet"]),
        "soaked": (duration: "1h", tags: ["wet"], offline: Freeze),
        "shock": (duration: 5, if: "tag.wet", removes: ["wet"]),
        "cloud": (duration: 1, then: "shock"),
        "chill": (duration: 9, stacking: Separate),
        "shatter": (duration: 0, magnitude: "stacks.chill - 2", tick: (amount: 10)),
    },
)"#;

#[test]
fn an_application_is_refused_unless_its_condition_is_true() {
    let mut game = Game::new(WEATHER);
    assert_eq!(
        game.actor("hero").apply_effect("shock"),
        Err(EffectError::ConditionFalse)
    );
    game.apply("hero", "wet");
    game.apply("hero", "shock");
    game.play("3");
    assert!(game.actor("hero").apply_effect("shock").is_err());
    assert_eq!(
        (game.ids("hero"), game.remaining("hero", "shock")),
        (vec!["shock"], time("2"))
    );
}

#[test]
fn a_condition_does_not_see_what_is_frozen() {
    let mut game = Game::new(WEATHER);
    game.apply("hero", "soaked");
    game.apply("hero", "cloud");
    game.away("2");
    assert_eq!(game.ids("hero"), ["soaked"]);
}

#[test]
fn a_magnitude_counts_the_stacks_of_all_instances_and_is_never_negative() {
    let mut game = Game::new(WEATHER);
    game.apply("hero", "shatter");
    (0..2).for_each(|_| _ = game.apply("hero", Apply::new("chill").stacks(3)));
    game.apply("hero", "shatter");
    assert_eq!(game.ticks("hero", "shatter"), (2, 40.0));
}

const CONTROL: &str = r#"(
    stats: {"length": (base: 1), "taken": (base: 1)},
    effects: {
        "stun": (duration: 6, scale: "length", stacking: Longest, max_stacks: 2),
        "daze": (duration: 5, scale: "length", max_stacks: 2),
        "root": (duration: 5, scale: "length", stacking: Separate, max_stacks: 1),
        "exposed": (duration: 9, max_stacks: 9, stack_modifiers: false, modifiers: [(stat: "taken", op: PercentMult(0.5))]),
    },
)"#;

#[test]
fn with_longest_the_longer_time_wins() {
    let mut game = Game::new(CONTROL);
    game.apply("hero", "stun");
    game.apply("hero", Apply::new("stun").duration(time("0.5")));
    assert_eq!(
        (
            game.remaining("hero", "stun"),
            game.effect("hero", "stun").stacks()
        ),
        (time("6"), 2)
    );
    game.play("5");
    game.apply("hero", Apply::new("stun").duration(time("2")));
    assert_eq!(game.remaining("hero", "stun"), time("2"));
    game.apply("hero", Apply::new("stun").duration(Lifetime::Permanent));
    game.apply("hero", "stun");
    assert_eq!(game.effect("hero", "stun").remaining(), None);
}

#[test]
fn an_application_that_is_scaled_to_zero_leaves_the_running_one_alone() {
    for id in ["stun", "daze", "root"] {
        let mut game = Game::new(CONTROL);
        game.apply("hero", Apply::new(id).duration(time("5")));
        game.play("1");
        game.set_base("hero", "length", 0.0);
        game.apply("hero", Apply::new(id).magnitude(3.0));
        let effect = game.effect("hero", id);
        assert_eq!(
            (effect.remaining(), effect.stacks(), effect.magnitude()),
            (Some(time("4")), 1, 1.0)
        );
    }
}

#[test]
fn stacks_need_not_multiply_the_modifiers() {
    let mut game = Game::new(CONTROL);
    game.apply("hero", Apply::new("exposed").stacks(3));
    let effect = game.effect("hero", "exposed");
    assert_eq!((effect.stacks(), game.stat("hero", "taken")), (3, 1.5));
    assert_eq!(effect.describe(game.definitions()), ["x1.5 taken"]);
}

#[test]
fn an_effect_keeps_its_offline_policy_while_its_definition_is_missing() {
    let mut game = Game::new(r#"(effects: {"meal": (duration: 60, offline: Freeze)})"#);
    game.apply("hero", "meal");
    let mut without = Game::new("()");
    without.load(&game.save());
    without.id("hero");
    without.away("1h");
    assert_eq!(without.remaining("hero", "meal"), time("60"));
}

#[test]
fn a_scale_or_a_magnitude_of_a_third_loses_nothing() {
    let mut game = Game::new(
        r#"(
            stats: {"third": (formula: "100 / (100 + 200)")},
            effects: {
                "short": (duration: 9, scale: "1 / 3", tick: (every: 1)),
                "long": (duration: "9h", scale: "third"),
                "zap": (duration: 0, magnitude: "1 / 3", tick: (amount: 3)),
            },
        )"#,
    );
    game.apply_all("hero", &["short", "long", "zap"]);
    assert_eq!(game.remaining("hero", "long"), time("3h"));
    game.play("4");
    assert_eq!(
        [game.ticks("hero", "short"), game.ticks("hero", "zap")],
        [(3, 3.0), (1, 1.0)]
    );
}

#[test]
fn an_application_that_displaces_another_is_not_then_scaled_to_zero() {
    let mut game = Game::new(
        r#"(
            stats: {"first": (base: 1)},
            effects: {"echo": (duration: 9, stacking: Separate, max_stacks: 1, scale: "2 * stacks.echo + first")},
        )"#,
    );
    game.apply("hero", "echo");
    game.set_base("hero", "first", 0.0);
    game.apply("hero", "echo");
    assert_eq!(
        (game.ids("hero"), game.remaining("hero", "echo")),
        (vec!["echo"], time("18"))
    );
}
