//! Rules as they are written, built, checked and described.

use bevy_buffs::{
    definition::{Action, CooldownDefinition, EffectDefinition, Rule, When},
    prelude::*,
};

use crate::{
    game::{Game, time},
    log::complaints,
};

fn with_rule(rule: &str) -> String {
    format!(
        r#"(
        stats: {{"power": (name: "Power", base: 2)}},
        pools: {{"mana": (name: "Mana")}},
        effects: {{"chill": (name: "Chill", duration: 4, max_stacks: 9, tags: ["cold"], on: [{rule}]), "frozen": (name: "Frozen", duration: 1)}},
        cooldowns: {{"bolt": (name: "Bolt", duration: 3, tags: ["fire"]), "nova": (name: "Nova", cost: {{"mana": 1}})}},
    )"#
    )
}

#[test]
fn every_reference_and_every_impossible_value_is_a_mistake() {
    for (rule, expected) in [
        (
            r#"when: Applied, do: [Apply("frozzen")]"#,
            r#"on: rule 1: do: no effect "frozzen" is defined; the nearest is "frozen""#,
        ),
        (
            r#"when: Applied, do: [ToOther(ApplyWith(effect: "x"))]"#,
            r#"no effect "x""#,
        ),
        (r#"when: Applied, do: [Remove("x")]"#, r#"no effect "x""#),
        (
            r#"when: Applied, do: [Adjust("x", AddStacks(1))]"#,
            r#"no effect "x""#,
        ),
        (
            r#"when: Applied, do: [Gain("manna", 1)]"#,
            r#"the nearest is "mana""#,
        ),
        (
            r#"when: Applied, do: [ToSource(Drain("mana", "powr"))]"#,
            r#"the nearest is "power""#,
        ),
        (
            r#"when: Applied, do: [Reset("fier")]"#,
            r#"the nearest is "fire""#,
        ),
        (r#"when: Applied, do: [Start("x")]"#, r#"no cooldown "x""#),
        (
            r#"when: Applied, cooldown: "bolts""#,
            r#"cooldown: no cooldown "bolts""#,
        ),
        (r#"when: Used("x")"#, r#"when: no cooldown "x""#),
        (
            r#"when: Applied, if: "stacks.x""#,
            r#"on: if: no effect "x""#,
        ),
        (
            r#"when: Applied, if: "this.stack""#,
            "`stacks`, `magnitude`",
        ),
        (
            r#"when: Applied, chance: "signal.size""#,
            "`signal` has `amount`",
        ),
        ("when: Applied, chance: 20", "0.2 is 20%"),
        ("when: Ticked", "needs a `tick`"),
        (
            r#"when: Applied, do: [ApplyWith(effect: "chill", stacks: 0)]"#,
            "stacks: it cannot be 0",
        ),
        (
            r#"when: Applied, do: [ApplyWith(effect: "chill", magnitude: -1)]"#,
            "magnitude: it cannot be -1",
        ),
        (
            r#"when: Applied, do: [ApplyWith(effect: "chill", stack: 2)]"#,
            "stacks",
        ),
        (
            r#"when: Applied, do: [ToOther(ToSource(Emit("x")))]"#,
            "inside each other",
        ),
        (
            r#"when: Applied, do: [Shorten("bolt", "permanent")]"#,
            "permanent",
        ),
        (
            r#"when: Applied, do: [Adjust("chill", Lengthen(-1))]"#,
            "negative",
        ),
        ("when: Applied, chanse: 1", "chance"),
    ] {
        let error = Definitions::from_ron(&with_rule(&format!("({rule})")))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(r#"effect "chill""#) && error.contains(expected),
            "{error}"
        );
    }
}

#[test]
fn only_the_rules_of_an_effect_have_a_cause_and_only_an_effect_has_a_source() {
    for (entries, expected) in [
        (
            r#"effects: {"a": (duration: 1, if: "this.stacks")}"#,
            "only the rules of an effect",
        ),
        (
            r#"effects: {"a": (duration: 1, tick: (every: 1, amount: "signal.amount"))}"#,
            "only the rules of an effect",
        ),
        (
            r#"cooldowns: {"a": (do: [Gain("p", "this.magnitude")])}"#,
            "only the rules of an effect",
        ),
        (
            r#"cooldowns: {"a": (do: [Gain("p", "source.s")])}"#,
            "only an effect has a source",
        ),
        (
            r#"cooldowns: {"a": (do: [ToSource(Emit("x"))])}"#,
            "only an effect has a source",
        ),
        (
            r#"cooldowns: {"a": (do: [Apply("x")])}"#,
            r#"do: no effect "x""#,
        ),
    ] {
        let text = format!(r#"(stats: {{"s": ()}}, pools: {{"p": ()}}, {entries})"#);
        let error = Definitions::from_ron(&text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_tag_that_nothing_has_is_only_logged() {
    let text = with_rule(r#"(when: Lost("colt"), do: [ToSource(Dispel("cool"))])"#);
    let log = complaints(|| _ = Game::new(&text));
    assert!(
        log.len() == 2
            && log
                .iter()
                .all(|line| line.contains(r#"the nearest is "cold""#)),
        "{log:?}"
    );
}

#[test]
fn rules_that_are_built_in_rust_work_and_read_back() {
    let stack = Action::apply_with("mark", "this.stacks + 1", 2.0).to_other();
    let rule = Rule::new(When::Used("cast".into()))
        .with_condition("this.stacks")
        .with_chance(1.0)
        .with_cooldown("gate")
        .with_action(stack.clone());
    let set = DefinitionSet::new("built")
        .with_effect(
            EffectDefinition::new("mark", time("9"))
                .with_max_stacks(9)
                .with_rule(rule),
        )
        .with_cooldown(CooldownDefinition::new("gate", time("1")))
        .with_cooldown(
            CooldownDefinition::new("cast", time("0")).with_action(Action::Emit("cast".into())),
        );
    let mut game = Game::with("()", move |plugin| plugin.define(set.clone()));
    game.apply("hero", "mark");
    (0..2).for_each(|_| game.use_on("hero", "cast", "foe").unwrap());
    let mark = game.effect("foe", "mark");
    assert_eq!(
        (mark.stacks(), mark.magnitude(), game.emitted()),
        (2, 2.0, vec!["cast"; 2])
    );
    let rule = &mark.definition().unwrap().rules()[0];
    assert_eq!(
        (rule.when(), rule.cooldown(), rule.actions()),
        (When::Used("cast".into()), Some("gate".into()), &[stack][..])
    );
    assert_eq!(
        (rule.condition(), rule.chance()),
        (Some(&"this.stacks".into()), Some(&1.0.into()))
    );
}

#[test]
fn tooltips_describe_rules_in_words() {
    for (rule, expected) in [
        (
            r#"when: Signal("critical_hit"), chance: 0.2, cooldown: "bolt", do: [ToOther(Apply("frozen"))]"#,
            "On critical hit: 20% chance to apply Frozen to the target (every 3s at most)",
        ),
        (
            r#"when: Applied, if: "this.stacks >= 5 and not tag.cold", do: [Remove("chill"), Apply("frozen")]"#,
            "When applied, if its stack count is at least 5 and not cold: remove Chill and apply Frozen",
        ),
        (
            r#"when: Expired, do: [Drain("mana", "this.stacks * source.power"), ToSource(Gain("mana", "(1 + power) * max(2, pool.mana)"))]"#,
            "When it runs out: lose 6 Mana and give ((1 + Power) x max(2, Mana)) Mana to the source",
        ),
        (
            r#"when: Used("fire"), cooldown: "nova", do: [Shorten("bolt", "90s"), Adjust("chill", RemoveStacks(1))]"#,
            "On using any fire ability: use Nova, take 1m 30s off Bolt and remove 1 stack of Chill",
        ),
        (
            r#"when: Lost("cold"), do: [ApplyWith(effect: "frozen", stacks: 2), Reset("bolt"), Dispel("cold")]"#,
            "On losing any cold effect: apply Frozen x2, reset Bolt and remove all cold effects",
        ),
    ] {
        let all = Definitions::from_ron(&with_rule(&format!("({rule})"))).unwrap();
        let preview = all
            .preview(Apply::new("chill").stacks(3), None, None)
            .unwrap();
        assert_eq!(preview.describe_rules(&all), [expected]);
    }
    let all = Definitions::from_ron(&with_rule(
        r#"(when: Ended, do: [Gain("mana", "this.stacks")])"#,
    ))
    .unwrap();
    assert_eq!(
        all.describe_rule(&all.effect("chill").unwrap().rules()[0]),
        "When it ends: gain (its stack count) Mana"
    );
    assert_eq!(
        all.describe_action(&Action::Start("bolt".into())),
        "Put Bolt on cooldown"
    );
}
