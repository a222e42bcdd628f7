use bevy_buffs::prelude::*;

use crate::game::{Game, at_any_rate};

fn value(formula: &str) -> f64 {
    let text = format!(
        r#"(stats: {{
            "x": (base: 4), "max health": (base: 50), "hero's-luck": (base: 7), "höhe": (base: 3),
            "min": (base: 2), "1 + 1": (base: 11), "result": (formula: "{formula}"),
        }})"#
    );
    let mut game = Game::new(&text);
    let of_stat = game.stat("hero", "result");
    let own = game.definitions().compile(formula).unwrap();
    assert_eq!(own.evaluate(&game.get("hero"), None), of_stat, "{formula}");
    of_stat
}

#[track_caller]
fn assert_values(cases: &[(&str, f64)]) {
    for &(formula, expected) in cases {
        assert_eq!(
            value(formula).to_bits(),
            expected.to_bits(),
            "{formula} is {}",
            value(formula)
        );
    }
}

#[test]
fn operators_bind_as_in_mathematics() {
    assert_values(&[
        ("2 + 3 * x ^ 2 / 8 - -1", 9.0),
        ("-2 ^ 2 + 2 ^ 3 ^ 2", 508.0),
        ("2 ^ -1 * 6", 3.0),
        ("10 - 3 - 2", 5.0),
        ("64 / 4 / 2", 8.0),
        ("not x == 5", 1.0),
        ("not 0 and 0", 0.0),
        ("1 or 0 and 0", 1.0),
        ("-3 and 0.5", 1.0),
        (
            "(x < 4) + (x <= 4) * 2 + (x > 4) * 4 + (x >= 4) * 8 + (x != 4) * 16",
            10.0,
        ),
    ]);
}

#[test]
fn numbers_and_names_have_several_spellings() {
    assert_values(&[
        ("1e3 + 2.5E-1 + .5", 1000.75),
        ("20% * 'max health'", 10.0),
        ("max health", 50.0),
        ("'hero''s-luck' + höhe", 10.0),
        ("min(min, x)", 2.0),
        ("1 + 1", 11.0),
        ("1+1", 2.0),
    ]);
}

#[test]
fn each_function_gives_its_value() {
    assert_values(&[
        (
            "if(x > 3 and not x == 5, clamp(x, 0, 2), 9) + min(7, x, 5) + round(2.5)",
            9.0,
        ),
        ("max(-1, -x, -7) + abs(-x)", 3.0),
        ("round(-2.5) + floor(-0.5) + ceil(0.5)", -3.0),
        ("sqrt(x) + ln(2.718281828459045)", 3.0),
        ("curve(-5, 0, 1, 10, 2)", 1.0),
        ("curve(x, 0, 1, 10, 2, 20, 0)", 1.4),
        ("curve(15, 0, 1, 10, 2, 20, 0)", 1.0),
        ("curve(99, 0, 1, 10, 2, 20, 7)", 7.0),
        ("curve(5, x, 0, x, 3, 6, 5)", 4.0),
        ("curve(0, -1e308, 0, 1e308, 2)", 1.0),
    ]);
}

#[test]
fn a_step_with_no_answer_is_zero_and_overflow_saturates() {
    assert_values(&[
        ("1 / (x - 4) + sqrt(-x) + ln(0) + 3", 3.0),
        ("0 / 0 + ln(-1) + (-8) ^ 0.5 + 0 ^ -1", 0.0),
        ("-1 * 0", 0.0),
        ("1e308 * 10 - 1e308 * 10", 0.0),
        ("10 ^ 999 * 0", 0.0),
        ("1e308 * 10 > 1e308", 1.0),
    ]);
}

#[test]
fn float_noise_never_shows() {
    assert_values(&[
        ("floor(1.15 * 100) + (0.1 + 0.2 == 0.3)", 116.0),
        ("ceil(1.1 * 100)", 110.0),
        ("round(1.005 * 100)", 101.0),
        ("1000000.1 - 1000000", 0.1),
        ("(100 + 1 / 3 - 100) * 3", 1.0),
        ("1 / (0.1 * 3 - 0.3)", 0.0),
        ("if(0.1 * 3 - 0.3, 1, 2)", 2.0),
        ("1e30 * 0.1 * 3 - 3e29", 0.0),
        ("ln(0.1 * 3 / 0.3)", 0.0),
        ("(-2) ^ (0.1 * 3 * 10)", -8.0),
        ("20 + 1e15 - 1e15", 20.0),
        ("1 / (1 - 0.92 - 0.07 - 0.01)", 0.0),
        ("floor(10 - 8.8 - 1.1 - 0.1)", 0.0),
        (&format!("1{}", " - 0.01".repeat(100)), 0.0),
    ]);
}

const CRIT: &str = r#"(
    stats: {"crit": (base: 1, formula: "curve(rating, 0, 0, 100, 20, 300, 30)"), "rating": (base: 50)},
    effects: {
        "keen": (duration: 2, max_stacks: 3, modifiers: [(stat: "rating", op: Flat(150))]),
        "lucky": (duration: 5, modifiers: [(stat: "crit", op: PercentAdd(0.5))]),
    },
)"#;

#[test]
fn a_stats_formula_follows_its_inputs_and_takes_modifiers() {
    at_any_rate(CRIT, |game| {
        assert_eq!(game.stat("hero", "crit"), 11.0);
        game.apply("hero", "keen");
        assert_eq!(game.stat("hero", "crit"), 26.0);
        game.apply("hero", "keen");
        game.apply("hero", "lucky");
        let parts = game.get::<Stats>("hero").breakdown("crit").unwrap();
        let sum = (
            parts.base,
            parts.formula,
            parts.modifiers[0].amount,
            parts.value,
        );
        assert_eq!(sum, (1.0, Some(30.0), 15.5, 46.5));
        game.play("2");
        assert_eq!(game.stat("hero", "crit"), 16.5);
    });
}

#[test]
fn a_games_own_formula_reads_two_actors_and_its_arguments() {
    let mut game =
        Game::new(r#"(stats: {"armor": (base: 25), "power": (base: 1), "hit": (base: 99)})"#);
    let damage =
        (game.definitions()).compile_with("hit * source.power * 100 / (100 + armor)", ["hit"]);
    let damage = damage.unwrap();
    game.set_base("mage", "power", 3.0);
    game.set_base("hero", "armor", 100.0);
    let evaluate = |game: &mut Game, hit| {
        let (hero, mage) = (game.get("hero"), game.get("mage"));
        [Some(&mage), None].map(|source| damage.evaluate_with(&hero, source, [hit]))
    };
    assert_eq!(evaluate(&mut game, 10.0), [15.0, 5.0]);
    assert_eq!(evaluate(&mut game, f64::NAN), [0.0, 0.0]);

    // The stats get other indexes, and one gets another id.
    game.redefine(r#"(stats: {"new": (), "might": (base: 1, formerly: ["power"]), "armor": ()})"#);
    assert_eq!(evaluate(&mut game, 10.0), [15.0, 5.0]);
}

#[test]
fn evaluating_allocates_nothing() {
    let mut game = Game::new(CRIT);
    let text = "if(crit > 1e30 * 1.1, 0, floor(rating ^ 0.5) + min(1, 2, 3)) + curve(crit, 0, 0, 22, 1e-30)";
    let (formula, stats) = (game.definitions().compile(text).unwrap(), game.get("hero"));
    let counted = allocation_counter::measure(|| assert_eq!(formula.evaluate(&stats, None), 8.0));
    assert_eq!(counted.count_total, 0);
}

#[test]
fn percent_factors_below_zero_are_zero_on_a_stat_that_cannot_be_negative() {
    let mut game = Game::new(
        r#"(
            stats: {"speed": (base: 100, min: 0), "steer": (base: 1)},
            effects: {
                "tar": (duration: 9, max_stacks: 2, modifiers: [(stat: "speed", op: PercentMult(-3))]),
                "mud": (duration: 9, modifiers: [(stat: "speed", op: PercentAdd(-2)), (stat: "speed", op: Flat(5), order: 500)]),
                "dizzy": (duration: 9, modifiers: [(stat: "steer", op: PercentMult(-2))]),
            },
        )"#,
    );
    game.apply("hero", Apply::new("tar").stacks(2));
    game.apply("hero", "dizzy");
    game.apply("foe", "mud");
    assert_eq!(
        [game.stat("hero", "speed"), game.stat("hero", "steer")],
        [0.0, -1.0]
    );
    assert_eq!(
        game.effect("hero", "tar").describe(game.definitions()),
        ["x0 speed"]
    );
    assert_eq!(game.stat("foe", "speed"), 5.0);
}
