//! What format 2 adds, in every encoding. Never regenerate its fixtures.

use std::{fs, path::Path};

use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    world_serialization::{
        DynamicWorld, DynamicWorldBuilder,
        serde::{DynamicWorldSerializer, WorldDeserializer},
    },
};
use bevy_buffs::{cooldown::LatestReset, offline::CountedUntil, prelude::*, rule::RandomStream};
use serde::de::DeserializeSeed;

use super::format_3::register_values;
use crate::game::{Game, Heal, START, plugin, time};

const DEFINITIONS: &str = include_str!("../../fixtures/format-2.buffs.ron");
pub const ENCODINGS: [&str; 6] = [
    "save.ron",
    "save.json",
    "save.toml",
    "save.postcard",
    "world.ron",
    "world.postcard",
];

fn game(definitions: &'static str) -> Game {
    Game::custom(|app| {
        app.add_plugins((
            AssetPlugin::default(),
            plugin(definitions).count_time_once(),
            register_values,
        ));
    })
    .outfitted((ActorKind::new("knight"), Pools::new(["gold"])))
}

/// The state of the fixtures, 1.5 s after `START`.
pub fn played(definitions: &'static str) -> Game {
    let mut game = game(definitions);
    game.set_base("mage", "power", 40.0);
    game.apply_from("hero", "rot", "mage");
    game.set_base("mage", "power", 1.0);
    game.apply_all("hero", &["crop", "meal", "ring"]);
    game.set_base("hero", "extra", 1.0);
    (0..2).for_each(|_| game.try_use("hero", "dash").unwrap());
    game.set_base("hero", "extra", 0.0);
    game.gain("hero", "gold", 1e23);
    game.gain("hero", "gold", 1e-9);
    game.drain("hero", "mana", 5.0);
    game.actor("mage")
        .insert((PeriodicSpawner::every(time("5")).unwrap(), SpawnerPaused));
    game.actor("hero").insert(RandomStream::new(7));
    game.signal("hero", "rub");
    add_bard(&mut game);
    game.play("1.5");
    game.set_base("hero", "power", 10.0);
    // The clock has been a day ahead for one actor, which has had that day's reset.
    let [now, ahead] = [game.now(), game.now() + time("1d")];
    let mut cheat = self::game(definitions);
    cheat.relaunch(ahead);
    cheat.try_use("cheat", "gift").unwrap();
    cheat.away_until(now);
    let cheat = (
        cheat.get::<CountedUntil>("cheat"),
        cheat.get::<LatestReset>("cheat"),
    );
    game.actor("cheat")
        .insert((cheat, Cooldowns::default(), OnWallClock));
    game.try_use("cheat", "gift").unwrap();
    game
}

/// What the game gives the bard at each spawn.
fn bard() -> impl Bundle {
    (
        TimeScale::new(0.333333333),
        Pools::new(["fame"]),
        OfflineDecay::capped(time("2")),
        KeepOnDespawn,
    )
}

/// It has each kind of state that format 1 has too.
fn add_bard(game: &mut Game) {
    let spawner = PeriodicSpawner::every(time("7"))
        .unwrap()
        .with_burst(2)
        .with_total(9)
        .with_rate("growth");
    game.spawn(
        "bard",
        (bard(), Countdown::looping(time("5")).unwrap(), spawner),
    );
    game.update();
    let (unkeyed, mage) = (game.world().spawn_empty().id(), game.id("mage"));
    game.apply(
        "bard",
        Apply::new("song")
            .source(unkeyed)
            .stacks(3)
            .magnitude(2.5)
            .duration(time("40")),
    );
    game.world().despawn(unkeyed);
    game.apply("bard", "hush");
    game.gain("bard", "fame", 12.0);
    game.command("bard", |bard| {
        _ = bard.add_modifier(mage, Modifier::new("extra", Op::Flat(2.0)).with_order(7))
    });
    game.delay("bard", "3", "hero", 30);
    let mut paused = Countdown::once(time("4"))
        .with_despawn()
        .with_offline(Offline::Freeze);
    paused.pause();
    game.actor("mage").insert(paused);
}

pub fn encode(game: &mut Game, encoding: &str) -> Vec<u8> {
    let world = game.world();
    let snapshot = Snapshot::capture(world).unwrap();
    let mut saved =
        world.query_filtered::<Entity, Or<(With<SaveKey>, With<Effect>, With<DelayedActionOf>)>>();
    let registry = world.resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(world, &registry);
    let world = builder.extract_entities(saved.iter(world)).build();
    match encoding {
        "save.ron" => snapshot.to_ron().unwrap().into(),
        "save.json" => serde_json::to_vec(&snapshot).unwrap(),
        "save.toml" => toml::to_string(&snapshot).unwrap().into(),
        "save.postcard" => postcard::to_allocvec(&snapshot).unwrap(),
        "world.ron" => world.serialize(&registry).unwrap().into(),
        _ => postcard::to_allocvec(&DynamicWorldSerializer::new(&world, &registry)).unwrap(),
    }
}

/// Opens a save ten seconds after it was made.
pub fn open(definitions: &'static str, encoding: &str, bytes: &[u8]) -> Game {
    let mut game = game(definitions);
    game.relaunch(START + time("11.5"));
    let text = || str::from_utf8(bytes).unwrap();
    let snapshot: Snapshot = match encoding {
        "save.ron" => Snapshot::from_ron(text()).unwrap(),
        "save.json" => serde_json::from_slice(bytes).unwrap(),
        "save.toml" => toml::from_str(text()).unwrap(),
        "save.postcard" => postcard::from_bytes(bytes).unwrap(),
        "world.ron" => return open_world(game, &mut ron::Deserializer::from_bytes(bytes).unwrap()),
        _ => return open_world(game, &mut postcard::Deserializer::from_bytes(bytes)),
    };
    snapshot.restore(game.world(), Restore::Aged).unwrap();
    game.spawn("hero", ());
    game.spawn("mage", ());
    game.spawn("bard", bard());
    game.spawn("cheat", OnWallClock);
    game.world().spawn_saved(());
    adopt_all(game)
}

fn open_world<'de>(mut game: Game, input: impl serde::Deserializer<'de>) -> Game {
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let reader = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut game.world().resource::<AssetServer>().clone(),
    };
    let (loaded, mut entities): (DynamicWorld, _) =
        (reader.deserialize(input).unwrap(), EntityHashMap::new());
    loaded.write_to_world(game.world(), &mut entities).unwrap();
    adopt_all(game)
}

fn adopt_all(mut game: Game) -> Game {
    let mut keyed = game.world().query::<(Entity, &SaveKey)>();
    let keyed = Vec::from_iter(
        keyed
            .iter(game.world())
            .map(|(entity, key)| (key.clone(), entity)),
    );
    keyed
        .iter()
        .for_each(|(key, entity)| game.adopt(key.as_str(), *entity));
    game.update();
    game
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures")
            .join(name),
    )
    .unwrap()
}

pub fn assert_whole(definitions: &'static str, encoding: &str, bytes: &[u8]) {
    println!("in {encoding}");
    let mut game = open(definitions, encoding, bytes);
    assert_eq!(game.ids("hero"), ["rot", "crop", "meal", "ring", "low"]);
    assert_eq!(game.take::<EffectApplied>(), []);
    let [gold, mana] = ["gold", "mana"].map(|id| game.pool_status("hero", id));
    assert_eq!(
        gold.exact_value().to_string(),
        "100000000000000000000000.000000001"
    );
    assert_eq!((mana.value(), mana.delay()), (8.0, time("8.5")));
    assert_eq!(
        game.pool_status("hero", "water").time_until_empty(),
        Some(time("79.5"))
    );
    assert_eq!(game.effect("hero", "rot").tick_amount(), Some(40.0));
    assert!(game.actor("mage").contains::<SpawnerPaused>());
    game.set_base("hero", "extra", 1.0);
    game.update();
    assert_eq!(game.status("hero", "dash").charges(), 0);
    // Half a nanosecond was carried at the save, and only with it is this exact.
    game.play("0.5");
    assert_eq!(game.remaining("hero", "crop"), time("56") + time("4ns"));

    assert_eq!(
        game.get::<CountedUntil>("cheat").get(),
        START + time("1d 1.5s")
    );
    assert_eq!(
        game.status("cheat", "gift").remaining(),
        time("44h") - time("12")
    );
    assert!(game.actor("cheat").contains::<OnWallClock>());
    assert_bard_is_whole(&mut game, encoding);
    let mut unsaved = played(definitions);
    assert_eq!(game.get::<RandomStream>("hero"), unsaved.get("hero"));
    let mut undefined = open("()", encoding, bytes);
    assert_eq!(undefined.remaining("hero", "meal"), time("58.5"));
}

/// It has played for 2 s at a third of the speed, and its cap has counted 2 s of the absence.
fn assert_bard_is_whole(game: &mut Game, encoding: &str) {
    let passed = time("2666666666ns");
    assert_eq!(game.ids("bard"), ["rot", "famous", "song", "hush"]);
    let song = game.effect("bard", "song");
    assert_eq!(
        (
            song.remaining(),
            song.stacks(),
            song.magnitude(),
            song.source(),
            song.is_suppressed()
        ),
        (Some(time("40") - passed), 3, 2.5, None, true)
    );
    assert_eq!(game.pool("bard", "fame"), 22.0);
    assert_eq!(
        game.get::<Countdown>("bard").remaining(),
        time("5") - passed
    );
    let spawner = game.get::<PeriodicSpawner>("bard");
    assert_eq!(
        (spawner.remaining(), spawner.spawns_left()),
        (time("7") - passed, Some(9))
    );
    let paused = game.get::<Countdown>("mage");
    assert_eq!((paused.remaining(), paused.is_paused()), (time("4"), true));
    let gear = if encoding.starts_with("world") {
        2.0
    } else {
        0.0
    };
    assert_eq!(game.stat("bard", "extra"), gear);
    game.actor("bard").advance(time("1")).unwrap();
    assert_eq!(
        game.take::<Heal>(),
        [Heal {
            entity: game.id("hero"),
            amount: 30
        }]
    );
}

#[test]
fn the_fixtures_open_whole() {
    for encoding in ENCODINGS {
        assert_whole(
            DEFINITIONS,
            encoding,
            &fixture(&format!("format-2.{encoding}")),
        );
    }
}

#[test]
fn an_effect_of_format_1_opens_from_a_positional_world_and_leaves_what_follows_it() {
    let none = None::<u64>;
    let state = ("ring", 7_u64, none, none, none, 2_u32, 1.5, none, none);
    let bytes = postcard::to_allocvec(&(state, false, "next")).unwrap();
    let (effect, next): (Effect, &str) = postcard::from_bytes(&bytes).unwrap();
    assert_eq!(
        (effect.id().as_str(), effect.stacks(), next),
        ("ring", 2, "next")
    );
    assert_eq!(postcard::to_allocvec(&(effect, next)).unwrap(), bytes);
}
