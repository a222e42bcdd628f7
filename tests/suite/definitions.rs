//! Parsing and validation, with no asset server.

use std::time::Duration;

use bevy_buffs::{
    definition::{
        CooldownDefinition, EffectDefinition, Expiry, Lifetime, Stacking, StatDefinition,
        TickDefinition,
    },
    prelude::*,
    time::parse_duration,
};

use crate::game::{Game, time};

fn errors(text: &str) -> String {
    Definitions::from_ron(text).unwrap_err().to_string()
}

#[test]
fn a_time_has_many_spellings() {
    for text in [
        "90",
        " 90 Seconds ",
        "1m 30s",
        "1m30s",
        "1.5M",
        "1 minute, 30 secs",
        "0.025h",
        "90000 milliseconds",
    ] {
        assert_eq!(parse_duration(text), Ok(Duration::from_secs(90)), "{text}");
    }
    assert_eq!(parse_duration("1.5d"), Ok(Duration::from_hours(36)));
    assert_eq!(parse_duration("100y 1ns").unwrap().subsec_nanos(), 1);
    for text in [
        "",
        "s",
        "1 5s",
        "1,5s",
        "1m 30",
        "-5s",
        "nan",
        "inf",
        "5 parsecs",
        "1.2.3s",
        "99999999999999999999y",
    ] {
        assert!(parse_duration(text).is_err(), "{text}");
    }
    let ring = Definitions::from_ron(r#"(effects: {"ring": (duration: " Permanent")})"#).unwrap();
    assert_eq!(ring.effect("ring").unwrap().duration(), Lifetime::Permanent);
}

#[test]
fn a_mistake_of_syntax_or_type_names_the_entry_the_line_and_the_column() {
    for (entry, word) in [
        ("(duraton: 90)", "duraton"),
        ("(duration: [90])", "seconds"),
        ("(duration: 1, max_stacks: -1)", "Integer"),
        ("(duration: 1, stacking: Refersh)", "Refersh"),
        ("(name: \"Tea\")", "duration"),
        ("(duration: 1 name: \"Tea\")", "comma"),
    ] {
        let text = format!("(\n  effects: {{\n    \"tea\": {entry},\n  }},\n)");
        let error = DefinitionSet::from_ron("drinks.buffs.ron", &text)
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("drinks.buffs.ron:3:"), "{error}");
        assert!(
            error.contains(r#"effect "tea""#) && error.contains(word),
            "{error}"
        );
    }
}

#[test]
fn each_impossible_value_is_refused() {
    for (section, entry, words) in [
        ("stats", "(base: NaN)", "base: NaN"),
        ("stats", "(min: 2, max: 1)", "min: 2 is above max: 1"),
        ("stats", r#"(from: {"x": 1})"#, r#"a circle: "x" -> "x""#),
        ("stats", r#"(formerly: ["x"])"#, "still defined"),
        ("effects", "(duration: -5)", "-5"),
        ("effects", "(duration: 1e30)", "too long"),
        (
            "effects",
            r#"(duration: "soon")"#,
            r#""soon" is not a time"#,
        ),
        ("effects", "(duration: 5, tick: (every: 0))", "every"),
        ("effects", "(duration: 5, tick: (amount: 2))", "every"),
        (
            "effects",
            r#"(duration: 5, tick: (every: "permanent"))"#,
            "every",
        ),
        (
            "effects",
            "(duration: 5, tick: (every: 1, amount: inf))",
            "amount: inf",
        ),
        ("effects", "(duration: 5, max_stacks: 0)", "max_stacks"),
        ("effects", "(duration: 5, stacking: Pandemic(-0.3))", "-0.3"),
        ("effects", "(duration: 5, stacking: Extend(-1))", "Extend"),
        (
            "effects",
            r#"(duration: 5, modifiers: [(stat: "y", op: Flat(NaN))])"#,
            "NaN",
        ),
        ("effects", r#"(duration: 5, then: "x")"#, "circle"),
        ("cooldowns", "(charges: 0)", "charges"),
        ("cooldowns", r#"(duration: "permanent")"#, "permanent"),
        ("cooldowns", "(offline: Run)", "Age or Freeze"),
        ("cooldowns", r#"(shares: ["x"])"#, "shares of its own"),
    ] {
        let error = errors(&format!(r#"({section}: {{"x": {entry}}})"#));
        assert!(
            error.contains(r#" "x": "#) && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn every_mistake_across_files_is_reported_in_one_go() {
    let stats = r#"(
        stats: {
            "strength": (base: 1),
            "egg": (from: {"hen": 1}),
            "hen": (from: {"egg": 1}),
        },
        effects: {"tea": (duration: 1)},
    )"#;
    let effects = r#"(
        effects: {
            "tea": (duration: -5, modifiers: [(stat: "strenght", op: Flat(1))]),
            "day": (duration: 60, then: "night"),
            "night": (duration: 60, then: "day"),
        },
        cooldowns: {"global": (), "dash": (shares: ["globl"]), "dash": ()},
    )"#;
    let sets = [("a.ron", stats), ("b.ron", effects)]
        .map(|(name, text)| DefinitionSet::from_ron(name, text).unwrap());
    let expected = r#"b.ron:3:13: effect "tea": it is defined twice, first in a.ron
b.ron:7:35: cooldown "dash": it is defined twice, first in b.ron
b.ron:3:13: effect "tea": duration: -5.0 is not a time: it cannot be negative
b.ron:3:13: effect "tea": modifiers: no stat "strenght" is defined; the nearest is "strength"
b.ron:7:35: cooldown "dash": shares: no cooldown "globl" is defined; the nearest is "global"
a.ron:4:13: stat "egg": from: a circle: "egg" -> "hen" -> "egg"
b.ron:4:13: effect "day": then: a circle: "day" -> "night" -> "day""#;
    assert_eq!(Definitions::check(sets).unwrap_err().to_string(), expected);
}

#[test]
fn definitions_built_in_rust_equal_those_in_ron() {
    let ron = r#"(
        stats: {"s": (name: "S", description: "d", icon: "i", formerly: ["old"], base: 1, min: 0, max: 9), "t": (from: {"s": 2})},
        effects: {
            "a": (duration: "permanent"),
            "e": (
                duration: 5, scale: "s", modifiers: [(stat: "t", op: Flat(1), order: 7)],
                tick: (every: 1, amount: 2, rate: "s", on_apply: true, partial: true, restart: true),
                stacking: Extend(9), max_stacks: 3, expiry: OneStack, per_source: true, ends_with_source: true,
                tags: ["x"], blocks: ["y"], removes: ["z"], exclusive: (group: "g", rank: 4), then: "a", offline: Run,
            ),
        },
        cooldowns: {"g": (), "c": (duration: 2, charges: 2, scale: "s", rate: "t", offline: Freeze, shares: ["g"])},
    )"#;
    let stat = StatDefinition::new("s", 1.0).with_min(0.0).with_max(9.0);
    let tick = TickDefinition::every(time("1"))
        .with_amount(2.0)
        .with_rate("s");
    let effect = EffectDefinition::new("e", time("5"))
        .with_scale("s")
        .with_modifier(Modifier::new("t", Op::Flat(1.0)).with_order(7))
        .with_tick(tick.with_on_apply().with_partial().with_restart())
        .with_stacking(Stacking::Extend(time("9").into()))
        .with_max_stacks(3)
        .with_expiry(Expiry::OneStack)
        .with_per_source()
        .with_ends_with_source()
        .with_tag("x")
        .with_blocks("y")
        .with_removes("z")
        .with_exclusive("g", 4)
        .with_then("a")
        .with_offline(Offline::Run);
    let cooldown = CooldownDefinition::new("c", time("2"))
        .with_charges(2)
        .with_scale("s");
    let set = DefinitionSet::new("rust")
        .with_stat(
            stat.with_name("S")
                .with_description("d")
                .with_icon("i")
                .with_formerly("old"),
        )
        .with_stat(StatDefinition::new("t", 0.0).with_from("s", 2.0))
        .with_effect(EffectDefinition::new("a", Lifetime::Permanent))
        .with_effect(effect)
        .with_cooldown(CooldownDefinition::new("g", Duration::ZERO))
        .with_cooldown(
            cooldown
                .with_rate("t")
                .with_offline(Offline::Freeze)
                .with_shares("g"),
        );
    let print = |all: bevy_buffs::definition::CheckedDefinitions| {
        let (stats, effects) = (Vec::from_iter(all.stats()), Vec::from_iter(all.effects()));
        format!(
            "{stats:?} {effects:?} {:?}",
            Vec::from_iter(all.cooldowns())
        )
    };
    assert_eq!(
        print(Definitions::check([set]).unwrap()),
        print(Definitions::from_ron(ron).unwrap())
    );
}

#[test]
fn mistakes_in_rust_are_refused_by_the_same_validation() {
    let mut game = Game::custom(|app| {
        let drip = EffectDefinition::new("drip", time("1"))
            .with_tick(TickDefinition::every(Duration::ZERO));
        app.add_plugins(
            BuffsPlugin::default().define(DefinitionSet::new("my mod").with_effect(drip)),
        );
    });
    let refusals = game.take::<DefinitionsRefused>();
    assert!(
        refusals[0]
            .error
            .to_string()
            .starts_with(r#"my mod: effect "drip": tick: every"#)
    );
    assert!(!game.world().resource::<Definitions>().is_loaded());
}

#[test]
fn an_id_is_its_name() {
    const POTION: EffectId = EffectId::new("potion");
    assert_eq!(POTION, EffectId::from(String::from("potion")));
    assert_eq!(format!("{POTION} {POTION:?}"), r#"potion "potion""#);
    assert_eq!(ron::from_str(&ron::to_string(&POTION).unwrap()), Ok(POTION));
}

#[test]
fn circles_of_suppression_are_refused_and_a_group_counts_as_one_effect() {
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
