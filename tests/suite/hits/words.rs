//! Hits and the words of rules in tooltips.

use bevy_buffs::prelude::*;

const SPOKEN: &str = r#"(
    stats: {"power": (name: "Power", base: 1)},
    pools: {"mana": (name: "Mana", max: 9)},
    hits: {"damage": (drains: "mana"), "heal": (name: "healing", fills: "mana")},
    effects: {"x": (name: "Hex", duration: 9, magnitude: 40, tags: ["bad_luck"], max_stacks: 3, tick: (every: 1, hit: "damage"),
        modifiers: [(stat: "power", op: PercentAdd(0.005), tags: ["fire"])],
        on: [
            (when: Dealing("melee"), chance: 0.2, do: [SetHit("2 * hit.amount"), TagHit("crit")]),
            (when: Taking("damage"), if: "not other.is_self", do: [Absorb]),
            (when: Took("damage"), do: [ToOther(Hit(kind: "damage", amount: "random(1, other.power)", tags: ["fire"]))]),
            (when: Dealt("damage"), if: "hit.emptied", do: [Hit(kind: "heal", amount: "hit.moved / 2")]),
            (when: Receiving("bad_luck"), cost: {"mana": 2}, do: [Refuse], else: [DispelOne("bad_luck"), Set("mana", 0)]),
            (when: Applied, do: [Adjust("x", Restart), Adjust("x", AddStacks("this.stacks")), ToOther(ApplyWith(effect: "x", duration: "this.remaining"))]),
        ],
    )},
    cooldowns: {"finish": (duration: 1, if: "other.pool.mana <= 5", do: [ToOther(Hit(kind: "damage", amount: 6, tags: ["fire"]))])},
)"#;

#[test]
fn each_reads_as_a_sentence() {
    let all = Definitions::from_ron(SPOKEN).unwrap();
    let hex = all.preview("x", None, None).unwrap();
    assert_eq!(
        (hex.describe(&all), hex.describe_tick()),
        (
            vec!["+20% Power for fire hits".into()],
            Some("40 damage every second".into())
        )
    );
    assert_eq!(
        hex.describe_rules(&all),
        [
            "When dealing any melee hit: 20% chance to make it (2 x the amount) and mark it as crit",
            "When taking damage, if the dealer is not itself: absorb it (40 left)",
            "After taking damage: deal (1 to the dealer's Power) fire damage to the dealer",
            "After dealing damage, if it was a final blow: receive (what landed / 2) healing",
            "Before receiving any bad luck effect: pay 2 Mana and refuse it; otherwise remove the newest bad luck effect and set Mana to 0",
            "When applied: restart Hex, add 1 stack of Hex and apply Hex for (its time left) seconds to the target",
        ]
    );
}

#[cfg(feature = "ui")]
#[test]
fn the_names_in_a_tooltips_sentences_are_translated() {
    use bevy::prelude::*;
    use bevy_buffs::ui::*;

    use crate::game::{Game, plugin};

    let mut game = Game::custom(|app| _ = app.add_plugins((plugin(SPOKEN), BuffsUiPlugin::new())));
    game.app
        .insert_resource(Translation::new(|phrase| match phrase {
            Phrase::Name(Entry::Hit(_)) => Some("Schaden".into()),
            Phrase::Name(Entry::Tag(_)) => Some("Feuer".into()),
            Phrase::Name(Entry::Pool(_)) => Some("Kraft".into()),
            _ => None,
        }));
    let hero = game.id("hero");
    let tooltip = game
        .world()
        .spawn(BuffTooltip::new(hero, Subject::Cooldown("finish".into())))
        .id();
    game.update();
    assert_eq!(
        game.world().get::<Text>(tooltip).unwrap().0,
        "finish\nDeal 6 Feuer Schaden to the target\nOnly if Kraft on the target is at most 5\nCooldown 1s"
    );
}
