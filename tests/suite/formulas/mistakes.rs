use bevy_buffs::{
    definition::{CooldownDefinition, EffectDefinition, Formula, StatDefinition, TickDefinition},
    prelude::*,
};

use crate::{
    game::{Game, time},
    log::complaints,
};

fn refusal(text: &str) -> String {
    Definitions::from_ron(text).unwrap_err().to_string()
}

#[test]
fn a_mistake_names_the_entry_the_field_the_place_and_the_nearest_name() {
    assert_eq!(
        refusal(r#"(stats: {"armor": (), "taken": (formula: "100 / (100 + armour)")})"#),
        "definitions:1:23: stat \"taken\": formula: no stat \"armour\" is defined; the nearest is \
         \"armor\" (at character 14 of \"100 / (100 + armour)\")"
    );
    let error = refusal(
        r#"(
            stats: {"max health": ()},
            effects: {"rot": (duration: 1, if: "stacks.rut + source.helth", scale: "max helth")},
        )"#,
    );
    let nearest = error
        .lines()
        .map(|line| line.split("the nearest is ").nth(1).unwrap());
    let nearest = Vec::from_iter(nearest.map(|rest| rest.split('"').nth(1).unwrap()));
    assert_eq!(nearest, ["rot", "max health", "max health"]);
}

#[test]
fn a_slip_of_syntax_is_placed_and_explained() {
    let definitions = Definitions::from_ron(r#"(stats: {"x": (), "é": ()})"#).unwrap();
    for (formula, position, words) in [
        ("", 1, "expected a number"),
        ("é +", 4, "expected a number"),
        ("(x + 1", 7, "`)`"),
        ("x + 1)", 6, "expected an operator"),
        ("2x", 1, "not a number"),
        ("1e999", 1, "too large"),
        ("2 * max health", 9, "single quotes"),
        ("1 + 'x", 5, "never closed"),
        ("x = 1", 3, "`==`"),
        ("x && x", 3, "`and`"),
        ("x ** 2", 3, "`^`"),
        ("x % 2", 3, "`20%`"),
        ("1 + not x", 5, "brackets"),
        ("1 + pow(x, 2)", 5, "no function `pow`"),
        ("min(x)", 1, "two or more"),
        ("min(x, 1,)", 10, "expected a number"),
        ("curve(x, 0, 0, 1)", 1, "points"),
        ("curve(x, 1, 0, -1, 5)", 1, "low x to high x"),
        ("x-xx", 3, "no stat \"xx\""),
        ("xx-1", 1, "no stat \"xx\""),
        ("enemy.x", 1, "only stats"),
        ("source.", 1, "after the dot"),
        ("tag.wet", 1, "only stats"),
    ] {
        let error = definitions.compile(formula).unwrap_err();
        assert_eq!(error.position(), position, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
    assert!(definitions.compile(f64::NAN).is_err());
    assert!(
        Game::without_definitions()
            .definitions()
            .compile("1")
            .is_err()
    );
}

#[test]
fn a_name_is_refused_where_it_may_not_be_read() {
    for (section, entry, words) in [
        (
            "effects",
            r#"(duration: 5, tick: (every: 1, amount: "stacks.x"))"#,
            "amount: `stacks.x`",
        ),
        (
            "effects",
            r#"(duration: 5, tick: (every: 1, rate: "tag.t"))"#,
            "rate: `tag.t`",
        ),
        (
            "effects",
            r#"(duration: 5, rate: "tag.t")"#,
            "rate: `tag.t`",
        ),
        ("stats", r#"(formula: "tag.t")"#, "formula: `tag.t`"),
        (
            "stats",
            r#"(formula: "source.x")"#,
            "only an effect has a source",
        ),
        ("cooldowns", r#"(charges: "tag.t")"#, "charges: `tag.t`"),
        (
            "cooldowns",
            r#"(scale: "source.x")"#,
            "only an effect has a source",
        ),
    ] {
        let error = refusal(&format!(r#"({section}: {{"x": {entry}}})"#));
        assert!(
            error.contains(r#" "x": "#) && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn stats_may_not_read_each_other_in_a_circle() {
    let error = refusal(r#"(stats: {"egg": (formula: "hen + 1"), "hen": (from: {"egg": 1})})"#);
    assert!(
        error.ends_with(r#"formula: a circle: "egg" -> "hen" -> "egg""#),
        "{error}"
    );
}

#[test]
fn a_tag_that_nothing_has_is_only_logged() {
    let text = r#"(
        effects: {"wet": (duration: 1, tags: ["wet"]), "shock": (duration: 1, if: "tag.wett", requires: ["damp"], suppresses: ["dry"])},
        cooldowns: {"dash": (scale: "tag.soaked")},
    )"#;
    let lines = complaints(|| drop(Game::new(text)));
    for tag in ["wett", "damp", "dry", "soaked"] {
        let line = format!(r#"no effect has the tag "{tag}"; the nearest is "wet""#);
        assert_eq!(
            lines.iter().filter(|it| it.contains(&line)).count(),
            1,
            "{lines:?}"
        );
    }
}

#[test]
fn each_field_has_its_builder_and_its_getter() {
    let text = r#"(
        stats: {"s": (base: 2), "t": (formula: "s * 2")},
        effects: {"e": (
            duration: 5, if: "s > 1", magnitude: 2, scale: "s / 2", rate: "t", stack_modifiers: false, hidden: true,
            tick: (every: 1, amount: "t + 1", rate: "s"), suppresses: ["a"], requires: ["b"],
            exclusive: (group: "g", rank: 1, strongest: true),
        )},
        cooldowns: {"c": (duration: 2, charges: "t - 0.5", scale: "s + 0", rate: 3)},
    )"#;
    let tick = TickDefinition::every(time("1"))
        .with_amount("t + 1")
        .with_rate("s");
    let effect = EffectDefinition::new("e", time("5"))
        .with_condition("s > 1")
        .with_magnitude(2.0)
        .with_scale("s / 2")
        .with_rate("t")
        .with_stack_modifiers(false)
        .with_hidden()
        .with_tick(tick)
        .with_suppresses("a")
        .with_requires("b")
        .with_exclusive_strongest("g", 1);
    let cooldown = CooldownDefinition::new("c", time("2"))
        .with_charges("t - 0.5")
        .with_scale("s + 0")
        .with_rate(3.0);
    let built = DefinitionSet::new("built")
        .with_stat(StatDefinition::new("s", 2.0))
        .with_stat(StatDefinition::new("t", 0.0).with_formula("s * 2"))
        .with_effect(effect)
        .with_cooldown(cooldown);
    for all in [Definitions::from_ron(text), Definitions::check([built])].map(Result::unwrap) {
        let (effect, cooldown) = (all.effect("e").unwrap(), all.cooldown("c").unwrap());
        let tick = effect.tick().unwrap();
        let formulas = [
            all.stat("t").unwrap().formula(),
            effect.condition(),
            effect.magnitude(),
            effect.scale(),
            effect.rate(),
            Some(tick.amount()),
            tick.rate(),
            cooldown.charges(),
            cooldown.scale(),
            cooldown.rate(),
        ];
        let written = formulas
            .map(|it| it.map(Formula::to_string).unwrap())
            .join("; ");
        assert_eq!(
            written,
            "s * 2; s > 1; 2; s / 2; t; t + 1; s; t - 0.5; s + 0; 3"
        );

        assert_eq!(tick.amount().default_value(), 5.0);
        assert!(effect.hidden() && effect.exclusive_strongest() && !effect.stack_modifiers());
        assert_eq!([effect.suppresses(), effect.requires()], [["a"], ["b"]]);
    }
}
