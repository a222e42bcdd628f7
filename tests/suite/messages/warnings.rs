use std::{fs, path::Path};

use bevy_buffs::prelude::*;

use super::marked;
use crate::{
    game::{Game, plugin},
    log::complaints,
};

fn with_tea(fields: &str) -> String {
    format!(
        r#"(stats: {{"str": (base: 10), "zero": ()}}, effects: {{"tea": (
        {fields},
    ), "cake": (duration: 1, tags: ["sweet"])}})"#
    )
}

fn warnings(text: &str) -> Vec<String> {
    Definitions::from_ron(text)
        .unwrap()
        .warnings()
        .iter()
        .map(|it| format!("{it:#}"))
        .collect()
}

#[test]
fn what_is_surely_not_meant_loads_with_its_likely_fix() {
    for (fields, mark, advice) in [
        (
            r#"duration: 1, modifiers: [(stat: "str", op: PercentAdd(20))]"#,
            "op: PercentAdd(20)",
            "+2000%: for 20%, write 0.2",
        ),
        (
            r#"duration: 1, modifiers: [(stat: "str", op: Flat(50)), (stat: "str", op: PercentMult(-10))]"#,
            "op: PercentMult(-10)",
            "write -0.1",
        ),
        (
            "duration: 1, stacking: Pandemic(30)",
            "stacking: Pandemic(30)",
            "write 0.3",
        ),
        (
            "duration: 60, stacking: Extend(30)",
            "stacking: Extend(30)",
            "raise it",
        ),
        (
            "duration: 5, tick: (every: 1000)",
            "every: 1000",
            "after 5s, and its first tick is after 16m 40s",
        ),
        (
            "duration: 5, tick: (every: 1, rate: 0)",
            "rate: 0",
            "no tick ever comes",
        ),
        (
            r#"duration: 0, modifiers: [(stat: "str", op: Flat(1))]"#,
            r#"modifiers: [(stat: "str", op: Flat(1))]"#,
            "give it a `duration`",
        ),
        (r#"duration: 5, scale: "zero""#, r#""zero""#, "`base: 1`"),
        (
            r#"duration: 5, blocks: ["sweet", "swete"]"#,
            r#""swete""#,
            r#"the nearest is "sweet""#,
        ),
        (
            r#"duration: 5, if: "tag.sour""#,
            r#"if: "tag.sour""#,
            r#"no effect has the tag "sour""#,
        ),
        (
            r#"duration: 5, on: [(when: Ended, if: "signal.amount")]"#,
            "when: Ended",
            "is 0",
        ),
    ] {
        let found = warnings(&with_tea(fields));
        let [only] = &found[..] else {
            panic!("{fields}: {found:?}")
        };
        assert!(
            only.starts_with(r#"definitions:1:52: effect "tea": "#)
                && only.contains(advice)
                && marked(only) == mark,
            "{only}"
        );
    }
    assert_eq!(warnings(r#"(stats: {"zero": ()}, cooldowns: {"sip": (duration: 1, scale: "zero", blocked_by: ["x"])})"#).len(), 2);
}

#[test]
fn what_may_well_be_meant_gives_none() {
    for fields in [
        r#"duration: 1, modifiers: [(stat: "str", op: PercentAdd(9))], stacking: Pandemic(1)"#,
        "duration: 5, tick: (every: 5), stacking: Extend(5)",
        "duration: 5, tick: (every: 9), stacking: Extend(9)",
        "duration: 5, tick: (every: 9), stacking: PerStack, max_stacks: 2",
        "duration: 5, tick: (every: 9, on_apply: true)",
        r#"duration: 5, tick: (every: 9, rate: "str")"#,
        "duration: 0, tick: (every: 9)",
        r#"duration: 5, scale: "stacks.cake""#,
    ] {
        assert_eq!(warnings(&with_tea(fields)), [""; 0]);
    }
}

#[test]
fn a_warning_is_logged_once_and_not_again_by_a_reload() {
    let text = with_tea("duration: 1, stacking: Pandemic(30)");
    let log = complaints(|| {
        let mut game = Game::new(&text);
        game.play("1");
        let again = DefinitionSet::from_ron("test", &format!("\n{text}")).unwrap();
        game.world()
            .remove_definitions("test")
            .add_definitions(again);
        game.play("1");
        assert_eq!(game.take::<DefinitionsChanged>().len(), 2);
    });
    assert!(
        log.len() == 1 && log[0].starts_with("WARN") && log[0].contains("test:1:52"),
        "{log:?}"
    );
}

#[test]
fn the_projects_own_assets_give_none() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let paths = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path());
    let paths = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|it| it == "ron")));
    assert!(paths.len() >= 6);
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        let game =
            Game::custom(move |app| _ = app.add_plugins(plugin(&text)).skip_unregistered_data());
        let all = game.definitions();
        assert_eq!(
            (all.is_loaded(), all.warnings()),
            (true, &[][..]),
            "{path:?}"
        );
    }
}

#[test]
fn a_constant_scale_counts_and_a_rate_of_zero_is_pointed_out() {
    let warnings = |text: &str| format!("{:?}", Definitions::from_ron(text).unwrap().warnings());
    let of_effect = |fields| {
        warnings(&format!(
            r#"(effects: {{"tea": (duration: 60, scale: 0.1, {fields})}})"#
        ))
    };
    assert_eq!(of_effect("stacking: Extend(30)"), "[]");
    assert!(of_effect("tick: (every: 10)").contains("over after 6s"));
    let stuck =
        r#"(stats: {"haste": (base: 0)}, cooldowns: {"dash": (duration: 1, rate: "haste")})"#;
    assert!(warnings(stuck).contains("never recharges"));
}

#[test]
fn a_delay_with_nothing_to_delay_is_pointed_out() {
    let count = |regen| {
        warnings(&format!(
            r#"(pools: {{"rage": (regen: {regen}, delay: 3)}})"#
        ))
        .len()
    };
    assert_eq!(["-5", "0", "5"].map(count), [1, 1, 0]);
}

#[test]
fn a_formula_that_reads_the_target_is_told_how_to() {
    let text =
        r#"(stats: {"armor": ()}, effects: {"hit": (duration: 1, magnitude: "target.armor")})"#;
    let mistake = Definitions::from_ron(text).unwrap_err().to_string();
    assert!(
        mistake.contains("`other.armor` in a rule") && mistake.contains("a plain `armor`"),
        "{mistake}"
    );
}

#[test]
fn a_name_that_has_lost_its_prefix_is_given_it() {
    for (formula, meant) in [
        ("amount * 2", "hit.amount"),
        ("hit * 2", "hit.amount"),
        ("stacks", "this.stacks"),
        ("health", "pool.health"),
        ("other.health", "other.pool.health"),
    ] {
        let text = format!(
            r#"(pools: {{"health": ()}}, hits: {{"cut": (drains: "health")}}, effects: {{"ward": (duration: 1, on: [(when: Taking("cut"), do: [SetHit("{formula}")])])}})"#
        );
        let mistake = Definitions::from_ron(&text).unwrap_err().to_string();
        assert!(mistake.contains(&format!("write `{meant}`")), "{mistake}");
    }
}

#[test]
fn a_rule_that_waits_for_a_pool_and_a_kind_that_drops_the_hit_are_pointed_out() {
    let text = r#"(stats: {"might": ()}, pools: {"health": ()}, hits: {"cut": (drains: "health", amount: "other.might")},
        effects: {"ward": (duration: 1, on: [(when: Taking("health"), do: [Absorb])])})"#;
    let found = warnings(text);
    assert!(
        found.len() == 2 && found[0].contains("is a pool") && found[1].contains("`hit.amount`"),
        "{found:?}"
    );
}
