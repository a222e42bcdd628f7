//! Readouts, and the inspector's panel.

use bevy::prelude::*;
use bevy_buffs::inspect::{Readout, ReadoutPlugin};

use crate::game::{Game, plugin};

const SEEN: &str = r#"(
    links: ["master"],
    stats: {"str": (base: 20, max: 25), "luck": (base: 1)},
    pools: {"mana": (max: 50, regen: 2, delay: 3)},
    effects: {
        "potion": (duration: "10m", max_stacks: 2, modifiers: [(stat: "str", op: Flat(4))]),
        "jog": (duration: 9, exclusive: (group: "pace")),
        "sprint": (duration: 9, exclusive: (group: "pace", rank: 1)),
        "swim": (duration: "permanent", requires: ["wet"]),
        "rain": (duration: 9, tags: ["wet"], tick: (every: 2, amount: 3)),
        "roof": (duration: 9, suppresses: ["wet"], tags: ["indoors"]),
    },
    cooldowns: {"bolt": (duration: 4, charges: 2, cost: {"mana": 30}), "fly": (blocked_by: ["indoors"]), "wave": ()},
)"#;

fn busy(extra: fn(&mut App)) -> Game {
    let mut game =
        Game::custom(move |app| _ = app.add_plugins((plugin(SEEN), extra))).with_all_pools();
    game.apply_all("hero", &["potion", "jog", "sprint", "swim", "rain", "roof"]);
    game.apply_from("hero", "potion", "witch");
    game.link("hero", "master", "witch");
    game.try_use("hero", "bolt").unwrap();
    game.play("1");
    game
}

#[test]
fn a_readout_says_what_an_actor_has_and_why_and_reflection_can_read_it() {
    let mut game = busy(|app| _ = app.add_plugins(ReadoutPlugin::new()));
    let readout = game.get::<Readout>("hero");
    assert_eq!(
        readout.effects,
        [
            "potion: 9m 59s, x2, from witch",
            r#"jog: 8s, suppressed: "sprint" outranks it in "pace""#,
            "sprint: 8s",
            r#"swim: permanent, suppressed: it requires the tag "wet""#,
            r#"rain: 8s, 3 every 2 seconds, suppressed: "roof" suppresses the tag "wet""#,
            "roof: 8s",
        ]
    );
    assert_eq!(readout.links, ["master: witch"]);
    assert_eq!(
        readout.stats,
        ["str: 25 (base 20, +8 potion, limited from 28)", "luck: 1"]
    );
    assert_eq!(
        readout.cooldowns,
        [
            "bolt: 1 of 2, next in 3s, lacks 10 mana",
            "fly: blocked by roof"
        ]
    );
    assert_eq!(
        readout.events[..2],
        ["0.1s str 24 -> 25", "0.0s mana -30 -> 20"]
    );
    assert_eq!(
        readout.path::<String>("pools[0]").unwrap(),
        "mana: 20 of 50, +2 a second after 2s"
    );
}

#[cfg(feature = "ui")]
#[test]
fn the_inspector_opens_on_its_key_and_follows_the_chosen_actor() {
    use bevy_buffs::ui::{Inspector, InspectorPlugin};

    fn press(game: &mut Game, key: KeyCode) -> String {
        game.world()
            .resource_mut::<ButtonInput<KeyCode>>()
            .press(key);
        game.update();
        game.world()
            .insert_resource(ButtonInput::<KeyCode>::default());
        let world = game.world();
        world
            .query::<&Text>()
            .iter(world)
            .map(|text| format!("{}\n", text.0))
            .collect()
    }
    let mut game = busy(|app| {
        _ = app
            .add_plugins(InspectorPlugin::default().key(KeyCode::F9))
            .init_resource::<ButtonInput<KeyCode>>()
    });
    assert_eq!(press(&mut game, KeyCode::F3), "");
    let shown = press(&mut game, KeyCode::F9);
    assert!(
        [
            "Actors (2)",
            "> hero\n  witch",
            "outranks it",
            "roof applied"
        ]
        .iter()
        .all(|it| shown.contains(it)),
        "{shown}"
    );
    let shown = press(&mut game, KeyCode::PageDown);
    assert!(
        shown.contains("> witch") && !shown.contains("potion"),
        "{shown}"
    );
    game.despawn("witch");
    game.update();
    assert_eq!(
        Some(game.id("hero")),
        game.world().resource::<Inspector>().actor
    );
    assert_eq!(press(&mut game, KeyCode::F9), "");
}
