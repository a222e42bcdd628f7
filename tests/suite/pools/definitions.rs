use bevy_buffs::{
    definition::{
        CooldownDefinition, EffectDefinition, KindDefinition, PoolDefinition, PoolLevel, Resize,
        StatDefinition, TickDefinition,
    },
    prelude::*,
};

use crate::game::time;

#[test]
fn each_mistake_names_its_entry_and_its_field() {
    let others = [
        ("pools", r#""mana": (max: 1)"#),
        (
            "effects",
            r#""ice": (duration: 1, offline: Freeze), "maybe": (duration: 1, if: 1), "ok": (duration: 1)"#,
        ),
        ("cooldowns", ""),
        ("kinds", ""),
    ];
    for (section, entry, words) in [
        (
            "pools",
            r#"(max: 9, levels: [(at_most: 0.5, until: 0.2, effect: "ok")])"#,
            "until",
        ),
        ("pools", r#"(max: 9, levels: [(effect: "ok")])"#, "one of"),
        (
            "pools",
            r#"(max: 9, levels: [(at_most: 20, effect: "ok")])"#,
            "0.2 is 20%",
        ),
        (
            "pools",
            r#"(max: 9, levels: [(at_most: 0, effect: "ice")])"#,
            "Freeze",
        ),
        (
            "pools",
            r#"(max: 9, levels: [(at_most: 0, effect: "maybe")])"#,
            "`if`",
        ),
        (
            "pools",
            r#"(max: 9, levels: [(at_most: 0, effect: "okk")])"#,
            r#"nearest is "ok""#,
        ),
        ("pools", r#"(regen: "pool.mana")"#, "regen: `pool.mana`"),
        ("pools", r#"(spill: "x")"#, "spill: a circle"),
        ("pools", "(per: 0)", "per:"),
        ("pools", "(start: -1)", "start:"),
        ("pools", r#"(delay: "permanent")"#, "delay:"),
        ("pools", "(offline: Drop)", "offline:"),
        (
            "cooldowns",
            r#"(cost: {"manna": 1})"#,
            r#"cost: no pool "manna""#,
        ),
        (
            "cooldowns",
            r#"(cost: {"mana": "pool.manna"})"#,
            r#"cost: no pool "manna""#,
        ),
        (
            "effects",
            r#"(duration: 0, tick: (fills: "manna"))"#,
            "fills:",
        ),
        ("kinds", r#"(extends: "x")"#, "extends: a circle"),
        ("kinds", r#"(bases: {"str": 1})"#, "bases:"),
        ("kinds", r#"(pools: ["manna"])"#, "pools:"),
        ("kinds", r#"(effects: ["okk"])"#, "effects:"),
    ] {
        let sections = others.map(|(name, entries)| match name == section {
            true => format!(r#"{name}: {{"x": {entry}, {entries}}}"#),
            false => format!("{name}: {{{entries}}}"),
        });
        let error = Definitions::from_ron(&format!("({})", sections.join(", ")))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(r#" "x": "#) && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn each_field_has_its_builder_and_its_getter() {
    let text = r#"(
        stats: {"s": (base: 2)},
        pools: {"q": (), "p": (
            max: "s", start: 1, regen: -1, per: 3, delay: 4, overfill: true, resize: Ratio, spill: "q",
            levels: [(at_most: 0.5, effect: "e"), (at_least: 2, effect: "e")], offline: Run, runs_for: 5,
        )},
        effects: {"e": (duration: 5, tick: (every: 1, fills: "p", drains: "q"))},
        cooldowns: {"c": (duration: 2, tags: ["t"], blocked_by: ["u"], cost: {"p": "s"})},
        kinds: {"j": (), "k": (extends: "j", bases: {"s": 3}, pools: ["p"], effects: ["e"])},
    )"#;
    let pool = PoolDefinition::new("p")
        .with_max("s")
        .with_start(1.0)
        .with_regen(-1.0)
        .with_per(time("3"))
        .with_delay(time("4"))
        .with_overfill()
        .with_resize(Resize::Ratio)
        .with_spill("q")
        .with_level(PoolLevel::at_most(0.5, "e"))
        .with_level(PoolLevel::at_least(2.0, "e"))
        .with_offline(Offline::Run)
        .with_runs_for(time("5"));
    let tick = TickDefinition::every(time("1"))
        .with_fills("p")
        .with_drains("q");
    let cooldown = CooldownDefinition::new("c", time("2"))
        .with_tag("t")
        .with_blocked_by("u")
        .with_cost("p", "s");
    let kind = KindDefinition::new("k")
        .with_extends("j")
        .with_base("s", 3.0)
        .with_pool("p")
        .with_effect("e");
    let built = DefinitionSet::new("built")
        .with_stat(StatDefinition::new("s", 2.0))
        .with_pool(PoolDefinition::new("q"))
        .with_pool(pool)
        .with_effect(EffectDefinition::new("e", time("5")).with_tick(tick))
        .with_cooldown(cooldown)
        .with_kind(KindDefinition::new("j"))
        .with_kind(kind);
    for all in [Definitions::from_ron(text), Definitions::check([built])].map(Result::unwrap) {
        let (p, c, k) = (
            all.pool("p").unwrap(),
            all.cooldown("c").unwrap(),
            all.kind("k").unwrap(),
        );
        let tick = all.effect("e").unwrap().tick().unwrap();
        let levels = Vec::from_iter(
            p.levels()
                .iter()
                .map(|it| (it.at_most, it.at_least, it.effect)),
        );
        let got = [
            format!(
                "{:?}",
                (
                    p.max(),
                    p.start(),
                    p.regen(),
                    p.per(),
                    p.delay(),
                    p.overfill()
                )
            ),
            format!(
                "{:?}",
                (p.resize(), p.spill(), p.offline(), p.runs_for(), levels)
            ),
            format!(
                "{:?}",
                (
                    tick.fills(),
                    tick.drains(),
                    c.tags(),
                    c.blocked_by(),
                    Vec::from_iter(c.cost())
                )
            ),
            format!(
                "{:?}",
                (
                    k.extends(),
                    Vec::from_iter(k.bases()),
                    Vec::from_iter(k.pools()),
                    Vec::from_iter(k.effects())
                )
            ),
        ];
        let expected = [
            r#"(Some("s"), Some(1.0), Some(-1.0), 3s, 4s, true)"#,
            r#"(Ratio, Some("q"), Run, Some(5s), [(Some(0.5), None, "e"), (None, Some(2.0), "e")])"#,
            r#"(Some("p"), Some("q"), ["t"], ["u"], [("p", "s")])"#,
            r#"(Some("j"), [("s", 3.0)], ["p"], ["e"])"#,
        ];
        assert_eq!(got, expected);
    }
}
