//! Saves by other systems: Bevy's own world serialization, and moonshine-save.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    prelude::*,
    world_serialization::{DynamicWorld, DynamicWorldBuilder, serde::WorldDeserializer},
};
use bevy_buffs::prelude::*;
use moonshine_save::prelude::{
    LoadWorld, Save, SaveWorld, TriggerLoad, TriggerSave, load_on_default_event,
    save_on_default_event,
};
use serde::de::DeserializeSeed;

use crate::game::{Game, Heal, plugin, time};

const WORLD: &str = r#"(
    stats: {"str": (base: 20), "pace": (base: 1)},
    effects: {
        "potion": (duration: "10m", modifiers: [(stat: "str", op: Flat(10))], tags: ["strong"]),
        "sip": (duration: "1m", modifiers: [(stat: "str", op: Flat(1))], tags: ["tipsy"]),
        "poison": (duration: "1h", tick: (every: 7), per_source: true),
        "beam": (duration: "1h", ends_with_source: true),
    },
    cooldowns: {"dash": (duration: "10m", rate: "pace")},
)"#;

#[derive(Component, Default, Reflect)]
#[reflect(Component)]
struct Strong;

#[derive(Component, Default, Reflect)]
#[reflect(Component)]
struct Tipsy;

/// `Save` is not saved itself: a game's own components bring it back.
#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(Save)]
struct Lasting;

fn furnished_game() -> Game {
    let mut game = Game::custom(|app| {
        let buffs = plugin(WORLD)
            .marker::<Strong>("strong")
            .marker::<Tipsy>("tipsy");
        app.add_plugins((AssetPlugin::default(), buffs.inherit::<Save>()))
            .register_type::<Tipsy>()
            .register_type::<Lasting>()
            .register_type::<Name>()
            .add_observer(save_on_default_event)
            .add_observer(load_on_default_event);
        app.world_mut().register_disabling_component::<Asleep>();
    });
    let hero = (
        Stats::default().with_base("str", 25.0),
        Cooldowns::default(),
        OfflineDecay::default(),
    );
    let hero = game.world().spawn((hero, Name::new("hero"))).id();
    let spider = game.world().spawn((Name::new("spider"), Lasting)).id();
    let belt = game.world().spawn((Name::new("belt"), Lasting)).id();
    let unsaved = game.world().spawn_empty().id();
    game.adopt("hero", hero);
    game.command("hero", |hero| {
        hero.apply_effect("potion")
            .apply_effect("sip")
            .apply_effect(Apply::new("poison").source(spider))
            .apply_effect(Apply::new("poison").source(unsaved))
            .apply_effect(Apply::new("beam").source(unsaved))
            .add_modifier(belt, Modifier::new("str", Op::Flat(100.0)))
            .add_modifier(unsaved, Modifier::new("str", Op::Flat(1000.0)));
    });
    game.update();
    // Given late, so that it has to reach the effects that are there already.
    game.actor("hero")
        .insert((Lasting, TimeScale::default(), Countdown::once(time("10m"))));
    game.try_use("hero", "dash").unwrap();
    game.delay("hero", "1m", "hero", 1);
    game.delay("hero", "361.5", "hero", 2);
    game.play("1");
    game
}

fn come_back(game: &mut Game) {
    game.relaunch(game.now() + time("6m"));
    // Other entities now have the ids that the saved ones had.
    (0..500).for_each(|_| _ = game.world().spawn(Name::new("bystander")));
    game.update();
}

fn named(game: &mut Game, name: &str) -> Entity {
    let world = game.world();
    let mut names = world.query::<(Entity, &Name)>();
    names
        .iter(world)
        .find(|(_, own)| own.as_str() == name)
        .unwrap()
        .0
}

fn assert_whole_and_aged_once(game: &mut Game) {
    let (hero, spider, belt) = (
        named(game, "hero"),
        named(game, "spider"),
        named(game, "belt"),
    );
    game.adopt("hero", hero);
    game.take::<ActorReady>();
    (0..3).for_each(|_| game.update());

    assert_eq!(
        (
            game.take::<AwayReport>().len(),
            game.take::<ActorReady>()[0].restored
        ),
        (1, true)
    );
    assert_eq!(
        (game.ids("hero"), game.count::<Effect>()),
        (vec!["potion", "poison", "poison"], 3)
    );
    let sources = Vec::from_iter(game.effects("hero").iter().map(Effect::source));
    assert_eq!(sources, [None, Some(spider), None]);
    assert_eq!(game.remaining("hero", "potion"), time("239"));
    assert_eq!(game.status("hero", "dash").remaining(), time("239"));
    assert_eq!(game.get::<Countdown>("hero").remaining(), time("239"));
    assert!(game.actor("hero").contains::<Strong>() && !game.actor("hero").contains::<Tipsy>());
    assert_eq!(game.stat("hero", "str"), 135.0);
    game.world().despawn(belt);
    assert_eq!(game.stat("hero", "str"), 35.0);

    assert_eq!(game.ticks("hero", "poison").0, 0);
    game.play("3");
    assert_eq!(game.ticks("hero", "poison").0, 2);
    let heals = Vec::from_iter(
        game.take::<Heal>()
            .iter()
            .map(|heal| (heal.entity, heal.amount)),
    );
    assert_eq!(heals, [(hero, 1), (hero, 2)]);
}

fn extract(game: &mut Game) -> DynamicWorld {
    let world = game.world();
    let saved = Vec::from_iter(world.query_filtered::<Entity, With<Save>>().iter(world));
    let registry = world.resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(world, &registry);
    builder.extract_entities(saved.into_iter()).build()
}

#[test]
fn bevys_world_serialization_comes_back_whole() {
    let mut game = furnished_game();
    let extracted = extract(&mut game);
    let text = extracted
        .serialize(&game.world().resource::<AppTypeRegistry>().read())
        .unwrap();
    assert!(text.contains(r#""bevy_buffs::Effect""#));
    come_back(&mut game);

    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let reader = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut game.world().resource::<AssetServer>().clone(),
    };
    let loaded = reader
        .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
        .unwrap();
    loaded
        .write_to_world(game.world(), &mut EntityHashMap::new())
        .unwrap();
    assert_whole_and_aged_once(&mut game);
}

#[test]
fn a_dynamic_world_that_was_never_text_comes_back_whole() {
    let mut game = furnished_game();
    let extracted = extract(&mut game);
    come_back(&mut game);
    extracted
        .write_to_world(game.world(), &mut EntityHashMap::new())
        .unwrap();
    assert_whole_and_aged_once(&mut game);
}

#[test]
fn pools_that_a_patch_adds_to_a_loaded_world_start_after_the_absence() {
    let mut game = furnished_game();
    let extracted = extract(&mut game);
    come_back(&mut game);
    game.redefine(&WORLD.replace(
        "cooldowns:",
        r#"pools: {"food": (max: 100, regen: -10, per: "1m", offline: Run)}, cooldowns:"#,
    ));
    extracted
        .write_to_world(game.world(), &mut EntityHashMap::new())
        .unwrap();
    let hero = named(&mut game, "hero");
    game.adopt("hero", hero);
    game.actor("hero").insert(Pools::new(["food"]));
    game.update();
    assert_eq!(game.remaining("hero", "potion"), time("239"));
    assert_eq!(game.pool("hero", "food"), 100.0);
    game.suspend("3m");
    assert_eq!(game.pool("hero", "food"), 70.0);
}

#[test]
fn a_world_written_over_the_same_entities_is_aged_once_too() {
    let mut game = furnished_game();
    let extracted = extract(&mut game);
    let now = game.now();
    game.relaunch(now);
    let mut entities = EntityHashMap::new();
    extracted
        .write_to_world(game.world(), &mut entities)
        .unwrap();
    let hero = named(&mut game, "hero");
    game.adopt("hero", hero);
    game.update();
    game.apply("hero", "poison");
    game.apply_from("hero", "poison", "wasp");
    game.delay("hero", "1h", "hero", 3);
    game.play("10");

    entities.retain(|_, &mut entity| game.world().get_entity(entity).is_ok());
    extracted
        .write_to_world(game.world(), &mut entities)
        .unwrap();
    game.update();
    assert_eq!(
        (game.remaining("hero", "potion"), game.stat("hero", "str")),
        (time("589"), 136.0)
    );
    assert_eq!((game.effects("hero").len(), game.count::<Effect>()), (4, 4));
    assert_eq!(game.count::<DelayedActionOf>(), 2);
}

#[test]
fn a_load_by_moonshine_save_wins_over_what_its_despawn_has_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.ron");
    let mut game = furnished_game();
    game.actor("hero")
        .insert((SaveKey::new("hero"), KeepOnDespawn));
    game.update();
    game.world()
        .trigger_save(SaveWorld::default_into_file(&path));
    game.world().flush();
    game.actor("hero").remove_effect("potion").unwrap();
    game.world()
        .trigger_load(LoadWorld::default_from_file(&path));
    game.world().flush();
    let hero = named(&mut game, "hero");
    game.adopt("hero", hero);
    game.update();
    assert_eq!(game.ids("hero"), ["potion", "sip", "poison", "poison"]);
    assert_eq!(
        game.world()
            .resource::<bevy_buffs::Unclaimed>()
            .keys()
            .len(),
        0
    );
}

#[test]
fn moonshine_save_comes_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.ron");
    let mut game = furnished_game();
    game.world()
        .trigger_save(SaveWorld::default_into_file(&path));
    game.world().flush();
    come_back(&mut game);
    // The second load despawns what the first brought.
    for _ in 0..2 {
        game.world()
            .trigger_load(LoadWorld::default_from_file(&path));
        game.world().flush();
    }
    assert_whole_and_aged_once(&mut game);
    assert_eq!(
        game.count::<Save>(),
        5,
        "the next save would leave the effects out"
    );
}

#[test]
fn moonshine_save_leaves_a_disabled_actor_whole() {
    assert_left_whole::<Disabled>();
    assert_left_whole::<Asleep>();
}

#[derive(Component, Default)]
struct Asleep;

fn assert_left_whole<Disabling: Component + Default>() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.ron");
    let mut game = furnished_game();
    game.actor("hero").insert(Disabling::default());
    game.apply("hero", "poison");
    game.world()
        .trigger_save(SaveWorld::default_into_file(&path));
    game.world()
        .trigger_load(LoadWorld::default_from_file(&path));
    game.world().flush();
    game.update();
    assert_eq!((game.ids("hero").len(), game.ends()), (6, vec![]));

    game.actor("hero").remove::<Disabling>();
    game.world().flush();
    assert_eq!(
        (game.count::<Effect>(), game.count::<DelayedActionOf>()),
        (6, 2)
    );
}

#[test]
fn a_loaded_world_reads_its_saved_stats_and_definitions_at_once() {
    for actor_first in [true, false] {
        let mut game = furnished_game();
        let mut extracted = extract(&mut game);
        let hero = game.id("hero");
        (extracted.entities).sort_by_key(|saved| (saved.entity == hero) != actor_first);
        come_back(&mut game);
        (game.app).add_observer(|add: On<Add, Effect>, effects: Query<&Effect>| {
            assert!(effects.get(add.entity).unwrap().definition().is_some());
        });
        extracted
            .write_to_world(game.world(), &mut EntityHashMap::new())
            .unwrap();
        let hero = named(&mut game, "hero");
        game.adopt("hero", hero);
        assert_eq!(game.stat("hero", "str"), 1136.0);
        game.update();
        let changes = game.take::<StatChanged>();
        assert!(!changes.is_empty() && changes.iter().all(|change| change.restored));
    }
}

#[test]
fn an_inherited_marker_goes_when_the_actor_loses_it() {
    let mut game = furnished_game();
    assert_eq!(game.count::<Save>(), 10);
    game.actor("hero").remove::<Save>();
    game.update();
    assert_eq!(game.count::<Save>(), 2);
}

#[test]
fn a_cloned_actor_has_effects_of_its_own() {
    let mut game = Game::new(WORLD);
    let original = game.world().spawn(Stats::default()).id();
    game.adopt("original", original);
    game.apply("original", "potion");
    let twin = game
        .actor("original")
        .clone_and_spawn_with_opt_out(|clone| _ = clone.linked_cloning(true));
    game.adopt("twin", twin);
    game.update();
    game.actor("original").remove_effect("potion").unwrap();
    assert_eq!(
        (game.stat("original", "str"), game.stat("twin", "str")),
        (20.0, 30.0)
    );
    game.actor("twin").remove_effect("potion").unwrap();
    assert_eq!(game.stat("twin", "str"), 20.0);
}
