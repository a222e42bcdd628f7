use bevy_buffs::prelude::*;
use proptest::{
    prelude::*,
    sample::{Index, select},
};

use super::marked;
use crate::{files::load, game::time, properties::config};

#[test]
fn each_kind_of_slip_gets_its_fix_in_any_field() {
    for (fields, mark, advice) in [
        ("duration: 10m", "10m", r#"write `"10m"`"#),
        ("duration: 1h 30m", "1h 30m", r#"write `"1h 30m"`"#),
        (
            "duration: 10 minutes, max_stacks: 2",
            "10 minutes",
            r#"write `"10 minutes"`"#,
        ),
        ("duration: permanent", "permanent", r#"write `"permanent"`"#),
        (
            "duration: 1, tick: (every: 500ms, amount: 2x)",
            "500ms",
            r#"write `"500ms"`"#,
        ),
        (
            "duration: 1, scale: max(1, 2) * power",
            "max(1, 2) * power",
            r#"write `"max(1, 2) * power"`"#,
        ),
        (
            "duration: 1, magnitude: 1 + source.power",
            "1 + source.power",
            r#"write `"1 + source.power"`"#,
        ),
        ("duration: 1, tags: [hot, cold]", "hot", r#"write `"hot"`"#),
        (
            "duration: 1, name: Green Tea",
            "Green Tea",
            r#"write `"Green Tea"`"#,
        ),
        (
            "duration: 1, on: [(when: Signal(hit))]",
            "hit",
            r#"write `"hit"`"#,
        ),
        ("duration: 1,5", "1,5", "write `1.5`"),
        (
            r#"duration: 1, modifiers: [(stat: "s", op: PercentAdd(7,5%))]"#,
            "7,5%",
            "write `0.075`",
        ),
        (
            r#"duration: 1, modifiers: [(stat: "s", op: Flat(-0,25))]"#,
            "-0,25",
            "write `-0.25`",
        ),
        ("duration: 1,000", "1,000", "no comma between thousands"),
        (
            r#"duration: 1, modifiers: [(stat: "s", op: PercentAdd(20%))]"#,
            "20%",
            "write `0.2`",
        ),
        (
            r#"duration: 1, modifiers: [(stat: "s", op: PercentMult("-7.5 %"))]"#,
            r#""-7.5 %""#,
            "write `-0.075`",
        ),
        (
            "duration: 1, on: [(when: Applied, chance: 30%)]",
            "30%",
            "write `0.3`",
        ),
        (
            r#"duration: 1, stacking: "Refresh""#,
            r#""Refresh""#,
            "leave the quotes out: write `Refresh`",
        ),
        (r#"duration: 1, offline: "Run""#, r#""Run""#, "write `Run`"),
        (r#"duration: 1, max_stacks: "3""#, r#""3""#, "write `3`"),
        (
            r#""duration": 1, "hidden": true"#,
            r#""duration""#,
            "write `duration`",
        ),
        (
            "duration: 1, stacking: refresh",
            "refresh",
            "write `Refresh`",
        ),
        (
            "duration: 1, maxStacks: 2",
            "maxStacks",
            "write `max_stacks`",
        ),
        (
            "duration: 1, name: 'Green Tea'",
            "'Green Tea'",
            r#"write `"Green Tea"`"#,
        ),
        ("duration: “10m”", "“10m”", r#"write `"10m"`"#),
        (
            r#"duration: 1, tags: "hot""#,
            r#""hot""#,
            r#"write `["hot"]`"#,
        ),
        (
            "duration: 1, on: [(when: Taking)]",
            "Taking",
            r#"write `Taking("name")`"#,
        ),
        (
            "duration: 1, on: [(when: Ended, do: [Absorb(4)])]",
            "Absorb(4)",
            "write `AbsorbUpTo(4)`",
        ),
        (
            r#"duration: 1, on: [(when: Ended, do: [Hit("cut", 3)])]"#,
            r#"Hit("cut", 3)"#,
            r#"write `Hit(kind: "cut", amount: 3)`"#,
        ),
    ] {
        let text = format!(
            "(\n  effects: {{\n    \"tea\": ({fields}),\n    \"cake\": (duration: 1),\n  }},\n)"
        );
        let error = format!("{:#}", DefinitionSet::from_ron("a.ron", &text).unwrap_err());
        let first = error.lines().next().unwrap();
        let is_right = first.contains(r#": effect "tea": "#)
            && first.contains(advice)
            && marked(&error) == mark;
        assert!(is_right, "{error}");
    }
}

#[test]
fn slips_between_the_entries_get_their_fixes_also_through_the_asset_server() {
    for (text, advice) in [
        ("(effects: {tea: (duration: 1)})", r#"write `"tea"`"#),
        (
            r#"(cooldowns: {"dash": (cost: {"mana": 20%})})"#,
            "write `0.2`",
        ),
        (
            "(effects: {green tea: (duration: 1)})",
            r#"write `"green tea"`"#,
        ),
        (r#"(effect: {"tea": (duration: 1)})"#, "write `effects`"),
        (
            r#"(cooldowns: {"dash": (cost: {mana: 5})})"#,
            r#"write `"mana"`"#,
        ),
    ] {
        let error = load(text.as_bytes()).err().unwrap();
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn a_time_that_is_meant_to_have_no_end_is_told_the_word() {
    for written in [r#""forever""#, r#""infinite""#, "-1", "inf"] {
        let error =
            Definitions::from_ron(&format!(r#"(effects: {{"tea": (duration: {written})}})"#))
                .unwrap_err();
        assert!(
            format!("{error:?}").ends_with(r#"write "permanent""#),
            "{error:?}"
        );
    }
}

#[test]
fn some_is_accepted_around_any_time() {
    let text = r#"(
        effects: {"tea": (duration: Some(5), tick: (every: Some("1s")), stacking: Extend(Some("permanent")), on: [(when: Ended, do: [Shorten("sip", Some(1))])])},
        cooldowns: {"sip": (duration: Some(2))},
        pools: {"cup": (per: Some(3), delay: Some(4), runs_for: Some(5))},
    )"#;
    let game = load(text.as_bytes()).unwrap();
    let all = game.definitions();
    let cup = all.pool("cup").unwrap();
    assert_eq!(
        (all.effect("tea").unwrap().duration(), cup.delay()),
        (time("5").into(), time("4"))
    );
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn any_damage_to_a_file_can_be_printed(
        place: Index,
        cut in 0..4_usize,
        noise in select(&["", "\"", "'", "(", "]", "}", ",", ":", "/*", "é", "“", "\\", "r#\"", "\n", "%", "\t茶", "1,"][..]),
    ) {
        let mut text = include_str!("../../../assets/pet.buffs.ron").to_owned();
        let at = place.index(text.len() - cut);
        text.replace_range(at..at + cut, noise);
        let printed = match Definitions::from_ron(&text) {
            Ok(all) => Vec::from_iter(all.warnings().iter().map(|it| format!("{it:#}"))),
            Err(error) => Vec::from_iter(error.mistakes().iter().map(|it| format!("{it:#}"))),
        };
        prop_assert!(printed.iter().all(|it| it.starts_with("definitions:") && it.contains('^')), "{printed:?}");
    }
}
