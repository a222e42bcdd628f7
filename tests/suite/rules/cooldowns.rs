//! Rules that use, start, reset and shorten cooldowns.

use bevy_buffs::prelude::*;

use crate::{
    game::{Game, at_any_rate, time},
    log::complaints,
};

#[test]
fn an_internal_cooldown_is_back_for_the_tick_of_the_same_instant() {
    const GATE: &str = r#"(
        pools: {"count": ()},
        effects: {"pulse": (duration: 10, tick: (every: 1), on: [(when: Ticked, cooldown: "gate", do: [Gain("count", 1)])])},
        cooldowns: {"gate": (duration: 3)},
    )"#;
    at_any_rate(GATE, |game| {
        game.apply("hero", "pulse");
        game.play("10");
        game.apply("foe", "pulse");
        game.actor("foe").advance(time("10")).unwrap();
        assert_eq!(
            ["hero", "foe"].map(|name| game.pool(name, "count")),
            [4.0; 2]
        );
        assert_eq!(game.status("hero", "gate").remaining(), time("3"));
    });
}

const SPELLS: &str = r#"(
    pools: {"mana": (max: 100, start: 0)},
    effects: {
        "clarity": (duration: 30, max_stacks: 2, on: [(when: Used("fire"), do: [Gain("mana", 10), Adjust("clarity", RemoveStacks(1))])]),
        "reaper": (duration: "permanent", on: [
            (when: Signal("kill"), do: [Reset("fire"), Shorten("blink", 4)]),
            (when: Used("global"), do: [Emit("global")]),
            (when: Used("bolt"), do: [Emit("used")]),
            (when: Signal("volley"), cooldown: "frost", do: [Emit("volley")]),
        ]),
    },
    cooldowns: {
        "bolt": (duration: 9, tags: ["fire"], do: [Emit("do")]),
        "nova": (duration: 9, tags: ["fire"], shares: ["global"]),
        "blink": (duration: 9),
        "global": (duration: 1),
        "hail": (duration: 5, tags: ["frost"], cost: {"mana": 6}, shares: ["global"], do: [Emit("hail")]),
        "sleet": (duration: 5, tags: ["frost"], cost: {"mana": 6}, shares: ["global"]),
    },
)"#;

#[test]
fn a_tag_stands_for_all_the_cooldowns_that_have_it() {
    let mut game = Game::new(SPELLS).with_all_pools();
    game.apply("hero", Apply::new("clarity").stacks(2));
    game.apply("hero", "reaper");
    ["blink", "bolt", "nova"]
        .iter()
        .for_each(|id| game.try_use("hero", id).unwrap());
    assert_eq!(
        (game.ids("hero"), game.emitted()),
        (vec!["reaper"], vec!["do", "used"])
    );
    game.signal("hero", "kill");
    assert_eq!(
        Vec::from_iter(game.take::<CooldownReady>().iter().map(|it| it.id.as_str())),
        ["bolt", "nova"]
    );
    assert_eq!(game.status("hero", "blink").remaining(), time("5"));
    game.actor("hero").use_cooldown("bolt").unwrap();
    assert_eq!(
        (game.pool("hero", "mana"), game.emitted()),
        (20.0, vec!["do", "used"])
    );
}

#[test]
fn a_rule_uses_the_cooldowns_of_a_tag_all_or_nothing() {
    let mut game = Game::new(SPELLS).with_all_pools();
    game.apply("hero", "reaper");
    for (emitted, mana) in [(vec![], 7.0), (vec!["volley", "hail"], 2.0)] {
        game.gain("hero", "mana", 7.0);
        game.signal("hero", "volley");
        assert_eq!((game.emitted(), game.pool("hero", "mana")), (emitted, mana));
    }
    assert_eq!(
        ["hail", "sleet", "global"].map(|id| game.status("hero", id).charges()),
        [0; 3]
    );
}

#[test]
fn a_rule_whose_actor_has_no_cooldowns_says_so_and_does_not_fire() {
    let mut game = Game::new(SPELLS);
    game.actor("hero").remove::<Cooldowns>();
    game.apply("hero", "reaper");
    let log = complaints(|| game.signal("hero", "volley"));
    assert!(
        game.emitted().is_empty() && log[0].contains("Cooldowns::default()"),
        "{log:?}"
    );
}

/// At 2 s a charge comes back, the rule acts, and then the scale becomes 3.
#[test]
fn a_recharge_that_a_rule_starts_reads_its_scale_at_once_and_one_that_follows_reads_it_last() {
    for (spent, fields, first, charges, left) in [
        (1, r#"cooldown: "dash","#, "", 1, "2"),
        (2, r#"cooldown: "dash","#, "", 0, "6"),
        (2, "", r#"Shorten("dash", 0.5),"#, 1, "1.5"),
        (2, "", r#"Reset("dash"), Start("dash"),"#, 1, "2"),
        (2, "", r#"Start("dash"), Start("dash"),"#, 0, "2"),
    ] {
        let definitions = format!(
            r#"(
            stats: {{"slow": (base: 1)}},
            effects: {{
                "fuse": (duration: 2, on: [(when: Expired, {fields} do: [{first} Apply("slow")])]),
                "slow": (duration: 9, modifiers: [(stat: "slow", op: Flat(2))]),
            }},
            cooldowns: {{"dash": (duration: 2, charges: 2, scale: "slow")}},
        )"#
        );
        at_any_rate(&definitions, |game| {
            (0..spent).for_each(|_| game.try_use("hero", "dash").unwrap());
            game.apply("hero", "fuse");
            game.play("2.25");
            let status = game.status("hero", "dash");
            assert_eq!(
                (status.charges(), status.remaining() + time("0.25")),
                (charges, time(left)),
                "{fields}{first}"
            );
        });
    }
}

#[test]
fn a_cooldown_that_an_earlier_rule_has_blocked_is_not_used() {
    let mut game = Game::new(
        r#"(
        effects: {
            "silence": (duration: 1, tags: ["silence"]),
            "echo": (duration: "permanent", on: [
                (when: Signal("go"), cooldown: "spell", do: [Emit("first"), Apply("silence")]),
                (when: Signal("go"), cooldown: "spell", do: [Emit("second")]),
            ]),
        },
        cooldowns: {"spell": (blocked_by: ["silence"])},
    )"#,
    );
    game.apply("hero", "echo");
    game.signal("hero", "go");
    assert_eq!(game.emitted(), ["first"]);
}
