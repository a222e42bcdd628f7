//! Saves that a release wrote, which every later version must open. Never regenerate them.

use bevy::{ecs::entity::EntityHashMap, prelude::*, world_serialization::serde::WorldDeserializer};
use bevy_buffs::prelude::*;
use serde::de::DeserializeSeed;

use crate::game::{Game, Heal, START, plugin, time};

fn game() -> Game {
    let mut game = Game::custom(|app| {
        let buffs = plugin(include_str!("../../fixtures/format-1.buffs.ron"));
        app.add_plugins((AssetPlugin::default(), buffs));
    });
    game.relaunch(START + time("11.5"));
    game
}

fn restore(snapshot: &Snapshot) -> Game {
    let mut game = game();
    snapshot.restore(game.world(), Restore::Aged).unwrap();
    game.spawn("hero", TimeScale::new(1.0 / 3.0));
    game.spawn("spider", ());
    game.spawn("nest", ());
    game
}

/// The fixtures were saved 1.5 s after `START`, with the hero at a third of normal speed.
fn assert_whole(game: &mut Game) {
    game.update();
    let (hero, spider) = (game.id("hero"), game.id("spider"));
    assert_eq!(
        game.ids("hero"),
        ["potion", "ring", "poison", "heat", "jog", "sprint"]
    );
    assert_eq!(game.ends(), [("beam", EndReason::SourceGone)]);
    let potion = game.effect("hero", "potion");
    let left = time("589.5") + time("1ns");
    assert_eq!(
        (potion.remaining(), potion.duration()),
        (Some(left), Some(time("10m")))
    );
    assert_eq!(
        (
            potion.stacks(),
            potion.magnitude(),
            game.stat("hero", "str")
        ),
        (2, 1.5, 55.0)
    );
    assert_eq!(game.effect("hero", "ring").remaining(), None);
    assert_eq!(game.effect("hero", "poison").source(), Some(spider));
    let heat = game.effect("hero", "heat");
    assert_eq!((heat.stacks(), heat.duration()), (2, Some(time("7"))));
    assert!(game.effect("hero", "jog").is_suppressed());
    let dash = game.status("hero", "dash");
    assert_eq!(
        (dash.charges(), dash.remaining()),
        (1, time("47.4") + time("2ns"))
    );

    let paused = game.get::<Countdown>("spider");
    assert_eq!((paused.is_paused(), paused.remaining()), (true, time("9")));
    assert_eq!(game.get::<Countdown>("nest").remaining(), time("0.5"));
    assert_eq!(game.take::<CountdownFinished>()[0].count, 2);
    let due = game.take::<SpawnDue>().remove(0);
    let spawner = game.get::<PeriodicSpawner>("nest");
    assert_eq!(
        (due.count, due.skipped, spawner.spawns_left()),
        (3, 3, Some(17))
    );

    game.play("18.5");
    assert_eq!(
        game.take::<Heal>(),
        [Heal {
            entity: hero,
            amount: 30
        }]
    );
    assert_eq!(game.ticks("hero", "poison"), (3, 15.0));
}

#[test]
fn format_1_opens_from_a_save_file() {
    let snapshot = Snapshot::from_ron(include_str!("../../fixtures/format-1.save.ron"));
    assert_whole(&mut restore(&snapshot.unwrap()));
}

#[test]
fn format_1_opens_embedded_in_json() {
    let snapshot = serde_json::from_str(include_str!("../../fixtures/format-1.save.json"));
    assert_whole(&mut restore(&snapshot.unwrap()));
}

#[test]
fn format_1_opens_embedded_in_a_binary_format() {
    let snapshot = postcard::from_bytes(include_bytes!("../../fixtures/format-1.save.postcard"));
    assert_whole(&mut restore(&snapshot.unwrap()));
}

#[test]
fn format_1_opens_from_a_serialized_world() {
    let mut game = game();
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let reader = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut game.world().resource::<AssetServer>().clone(),
    };
    let mut text =
        ron::Deserializer::from_str(include_str!("../../fixtures/format-1.world.ron")).unwrap();
    let mut entities = EntityHashMap::new();
    let loaded = reader.deserialize(&mut text).unwrap();
    loaded.write_to_world(game.world(), &mut entities).unwrap();
    for &entity in entities.values() {
        if let Some(key) = game.world().get::<SaveKey>(entity).cloned() {
            game.adopt(key.as_str(), entity);
        }
    }
    assert_whole(&mut game);
}

#[test]
fn format_1_opens_from_toml_and_from_ron_with_the_names_of_its_types() {
    let toml = toml::from_str(include_str!("../../fixtures/format-1.save.toml"));
    assert_whole(&mut restore(&toml.unwrap()));
    let named = ron::from_str(include_str!("../../fixtures/format-1.save.named.ron"));
    assert_whole(&mut restore(&named.unwrap()));
}

#[test]
fn format_1_opens_with_its_version_last() {
    let json = include_str!("../../fixtures/format-1.save.json");
    let sorted = serde_json::from_str::<serde_json::Value>(json)
        .unwrap()
        .to_string();
    assert!(sorted.ends_with(r#""version":1}"#));
    assert_whole(&mut restore(&serde_json::from_str(&sorted).unwrap()));
}

#[test]
fn format_1_is_whole_after_it_has_been_written_in_the_current_format() {
    let bytes = include_bytes!("../../fixtures/format-1.save.postcard");
    let old: Snapshot = postcard::from_bytes(bytes).unwrap();
    let bytes = postcard::to_allocvec(&old).unwrap();
    assert_eq!(bytes[0], 3);
    assert_whole(&mut restore(&postcard::from_bytes(&bytes).unwrap()));
}

#[test]
fn a_newer_format_is_refused_for_its_version_whatever_it_holds() {
    let newer = [
        r#"[9, "World", {"what": "ever"}]"#,
        r#"{"actors_9": [{"pools": 1}], "scope": "World", "version": 9}"#,
    ];
    for json in newer {
        let error = serde_json::from_str::<Snapshot>(json).unwrap_err();
        assert!(error.to_string().contains("format 9"), "{error}");
    }
    let mut bytes = include_bytes!("../../fixtures/format-1.save.postcard").to_vec();
    bytes[0] = 9;
    assert!(postcard::from_bytes::<Snapshot>(&bytes).is_err());
}
