use bevy_buffs::prelude::*;

use super::marked;

#[test]
fn the_caret_is_under_the_name_the_field_or_the_place_in_a_formula() {
    for (fields, mark) in [
        (
            r#"modifiers: [(stat: "power", op: Flat(1)), (stat: "powr", op: Flat(1))]"#,
            r#""powr""#,
        ),
        ("max_stacks: 0", "max_stacks: 0"),
        ("tick: (amount: 1, every: 0)", "every: 0"),
        (r#"scale: "power * (1 + sorce.power)""#, "sorce.power"),
        (r#"tick: (every: 1, amount: "é_ + power")"#, "é_"),
        (r#"magnitude: "power + * 2""#, "*"),
        (r#"magnitude: "(power + 2""#, "\""),
        (
            r#"on: [(when: Applied), (when: Ended, chance: 5)]"#,
            "chance: 5",
        ),
        (
            r#"on: [(when: Ended, do: [Apply("tea"), Apply("cake")])]"#,
            r#""cake""#,
        ),
        (
            r#"on: [(when: Ended, if: "1"), (when: Ended, if: "2 < powr")]"#,
            "powr",
        ),
    ] {
        let text = format!(
            "(stats: {{\"power\": (base: 1)}}, effects: {{\"tea\": (\n\tduration: 1,\n\t{fields},\n)}})"
        );
        let error = format!("{:#}", Definitions::from_ron(&text).unwrap_err());
        assert!(marked(&error) == mark && error.contains("3 |"), "{error}");
    }
}

#[test]
fn a_commented_out_entry_or_one_in_a_text_is_never_pointed_at() {
    let text = r##"#![enable(implicit_some)]
    // effects: {"tea": (duration: 1)}
    (
        stats: {"tea": (description: r#"effects: {"tea": (duration: 2)"#)},
        effects: {
            // "tea": (duration: 3),
            /* /* "tea": (duration: 4) */ "tea": (duration: 5), */
            "t\u{65}a": (
                // then: "cake",
                duration: 6, then: "cake",
            ),
        },
    )"##;
    let error = Definitions::from_ron(text).unwrap_err();
    assert_eq!(error.mistakes()[0].position, Some((8, 13)));
    assert!(format!("{error:#}").contains("10 |"), "{error:#}");
}
