//! What is refused or warned of in hits and the words of rules.

use bevy_buffs::prelude::*;

use crate::{game::Game, log::complaints};

/// A file with these fields in the effect "x".
fn file(fields: &str) -> String {
    let duration = if fields.starts_with("duration") {
        ""
    } else {
        "duration: 9, "
    };
    format!(
        r#"(
        stats: {{"armor": (), "power": (base: 1)}},
        pools: {{"health": (max: 9)}},
        hits: {{"damage": (drains: "health"), "heal": (fills: "health")}},
        effects: {{"y": (duration: 1, tags: ["fire"], exclusive: (group: "g")), "x": ({duration}{fields})}},
    )"#
    )
}

fn rule(when: &str, actions: &str) -> String {
    format!("on: [(when: {when}, do: [{actions}])]")
}

#[test]
fn each_mistake_has_its_place_and_its_cause() {
    for (fields, words) in [
        (
            rule("Applied", r#"Hit(kind: "damgae", amount: 1)"#),
            r#"nearest is "damage""#,
        ),
        (rule("Applied", "Absorb"), "`Taking`"),
        (rule(r#"Dealing("damage")"#, "AbsorbUpTo(1)"), "`Taking`"),
        (
            rule(r#"Took("damage")"#, "SetHit(1)"),
            "`Dealing` or `Taking`",
        ),
        (
            rule(r#"Taking("damage")"#, r#"ToOther(TagHit("a"))"#),
            "by itself",
        ),
        (rule(r#"Received("fire")"#, "Refuse"), "`Receiving`"),
        (
            rule(r#"Taking("damage")"#, r#"SetHit("hit.moved")"#),
            "`Dealt` and `Took`",
        ),
        (
            rule(r#"Taking("damage")"#, r#"SetHit("hit.amont")"#),
            "`amount`",
        ),
        (
            rule(r#"Taking("damage")"#, r#"SetHit("other.armr")"#),
            r#"nearest is "armor""#,
        ),
        (
            rule(r#"Taking("damage")"#, r#"SetHit("target.armor")"#),
            "`other.armor`",
        ),
        (
            rule("Applied", r#"Set("health", "hit.amount")"#),
            "have a hit",
        ),
        (
            rule("Applied", r#"Set("health", "tick.amount")"#),
            "`Ticked`",
        ),
        (
            rule("Applied", r#"Set("health", "paid.helth")"#),
            r#"nearest is "health""#,
        ),
        (
            rule("Applied", r#"Set("helth", 1)"#),
            r#"nearest is "health""#,
        ),
        (
            rule("Applied", r#"Adjust("x", Lengthen("permanent"))"#),
            "`SetRemaining`",
        ),
        (
            rule("Applied", r#"Adjust("x", Lengthen("5 sekunds"))"#),
            "sekunds",
        ),
        (
            rule("Applied", r#"Adjust("x", AddStacks(-1))"#),
            "the least is 0",
        ),
        (
            rule("Applied", r#"ApplyWith(effect: "y", duration: "powr")"#),
            r#"nearest is "power""#,
        ),
        (
            r#"on: [(when: Applied, if: "random(0, 1)")]"#.into(),
            "`chance`",
        ),
        (
            r#"on: [(when: Applied, if: 0, else: [Apply("z")])]"#.into(),
            r#"else: no effect "z""#,
        ),
        (r#"magnitude: "other.power""#.into(), "`source.`"),
        (
            r#"tick: (every: 1, hit: "damage", drains: "health")"#.into(),
            "leave out",
        ),
        (
            r#"tick: (every: 1, hit: "hael")"#.into(),
            r#"nearest is "heal""#,
        ),
        (
            r#"exclusive: (group: "g", queue: true)"#.into(),
            "agree on `queue`",
        ),
    ] {
        let error = Definitions::from_ron(&file(&fields))
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("definitions:5:") && error.contains(words),
            "{error}"
        );
    }
    for (text, words) in [
        (
            r#"(hits: {"damage": ()})"#,
            r#"1:9: hit "damage": it needs one of"#,
        ),
        (
            r#"(pools: {"p": ()}, hits: {"damage": (drains: "p", amount: "this.stacks")})"#,
            "only the rules",
        ),
        (
            r#"(pools: {"p": (levels: [(at_most: 0, effect: "e")])}, effects: {"e": (duration: 1, stacking: Toggle)})"#,
            "Toggle",
        ),
    ] {
        let error = Definitions::from_ron(text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

fn warnings(fields: &str) -> Vec<String> {
    Definitions::from_ron(&file(fields))
        .unwrap()
        .warnings()
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn what_is_surely_not_meant_gets_one_warning() {
    for (fields, words) in [
        (r#"on: [(when: Signal("turn_start")), (when: Signal("turn_strat"))]"#.into(), r#"from "turn_start""#),
        (r#"modifiers: [(stat: "armor", op: PercentAdd(0.2))]"#.into(), "stays 0"),
        (r#"modifiers: [(stat: "power", op: Flat(1), tags: ["damage"])]"#.into(), "a kind is no tag"),
        (r#"modifiers: [(stat: "power", op: Flat(1), tags: ["fier"])]"#.into(), r#"nearest is "fire""#),
        (rule("Applied", r#"ApplyWith(effect: "y", stacks: 3)"#), "`max_stacks`"),
        ("rate: 0".into(), "never runs"),
        (r#"tick: (every: 1, on_apply: true, rate: "armor")"#.into(), "no tick ever comes"),
        (r#"duration: "permanent", on: [(when: Expired)]"#.into(), "`Expired` never comes"),
        (r#"duration: 0, on: [(when: Took("damage"))]"#.into(), "instant"),
        (rule(r#"Taking("damgae")"#, ""), r#"nearest is "damage""#),
        (rule(r#"Lost("fire")"#, r#"ToOther(Apply("y"))"#), r#"who applied "x""#),
        (r#"on: [(when: Applied, else: [Apply("y")])]"#.into(), "never runs"),
        (
            r#"on: [(when: Dealt("damage"), do: [Hit(kind: "heal", amount: 1)]), (when: Dealt("heal"), do: [ToOther(Hit(kind: "damage", amount: 1))])]"#.into(),
            "multiply",
        ),
    ] {
        let found = warnings(&fields);
        assert!(found.len() == 1 && found[0].contains(words), "{fields}: {found:?}");
    }
}

#[test]
fn what_can_work_gets_none() {
    for fields in [
        r#"on: [(when: Signal("wave_1")), (when: Signal("wave_2"))]"#.into(),
        r#"rate: "armor", modifiers: [(stat: "armor", op: PercentAdd(0.2)), (stat: "armor", op: Flat(1))]"#.into(),
        r#"duration: "permanent", on: [(when: Expired), (when: Applied, do: [Adjust("x", SetRemaining(5))])]"#.into(),
        rule(r#"Taking("melee")"#, r#"ToOther(Hit(kind: "damage", amount: 1, tags: ["melee"]))"#),
        rule(r#"Received("fire")"#, r#"ToOther(Apply("y"))"#),
        rule("Expired", r#"ToOther(Apply("y"))"#),
    ] {
        assert_eq!(warnings(&fields), [""; 0], "{fields}");
    }
}

#[test]
fn a_signal_that_is_sent_with_a_wrong_letter_is_logged_once() {
    let mut game = Game::new(&file(&rule(r#"Signal("turn_strat")"#, "")));
    game.id("hero");
    let logged = complaints(|| {
        ["turn_start", "turn_end", "turn_start"]
            .into_iter()
            .for_each(|id| game.signal("hero", id))
    });
    assert!(
        logged.len() == 1 && logged[0].contains(r#""turn_start"; the nearest is "turn_strat""#),
        "{logged:?}"
    );
}
