//! Links from Rust, and through saves.

use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer},
};
use bevy_buffs::{link::LinkError, prelude::*};
use serde::de::DeserializeSeed;

use super::{COLONY, build, come_back, game, owner};
use crate::{
    game::{Game, plugin, time},
    log::complaints,
};

fn owned_by(game: &mut Game, name: &str) -> Vec<Entity> {
    let actor = game.actor(name);
    let mut all = Vec::from_iter(
        actor
            .get::<LinkedBy>()
            .into_iter()
            .flat_map(|it| it.iter("owner")),
    );
    all.sort();
    all
}

#[test]
fn commands_set_and_clear_a_link_and_the_other_end_lists_it() {
    let mut game = game();
    let [lord, earl, wolf] = ["lord", "earl", "wolf"].map(|name| game.id(name));
    game.command("wolf", |wolf| _ = wolf.link("owner", lord));
    assert_eq!(
        (owner(&mut game, "wolf"), owned_by(&mut game, "lord")),
        (Some(lord), vec![wolf])
    );
    game.command("wolf", |wolf| _ = wolf.link("owner", earl));
    assert_eq!(
        (owned_by(&mut game, "lord"), owned_by(&mut game, "earl")),
        (vec![], vec![wolf])
    );
    assert_eq!(game.stat("wolf", "power"), 15.0);
    game.command("wolf", |wolf| _ = wolf.unlink("owner"));
    assert_eq!(
        (
            owner(&mut game, "wolf"),
            owned_by(&mut game, "earl"),
            game.stat("wolf", "power")
        ),
        (None, vec![], 10.0)
    );
}

#[test]
fn a_link_at_spawn_fires_its_rule_once_and_not_at_a_load() {
    let mut game = game();
    let lord = game.id("lord");
    game.spawn(
        "wolf",
        (ActorKind::new("pet"), Links::new([("owner", lord)])),
    );
    game.update();
    assert_eq!(
        (game.emitted(), game.stat("wolf", "power")),
        (vec!["joined"], 15.0)
    );
    come_back(&mut game, "1h");
    let lord = game.spawn("lord", ());
    game.spawn(
        "wolf",
        (ActorKind::new("pet"), Links::new([("owner", lord)])),
    );
    game.update();
    assert_eq!(
        (game.emitted(), owner(&mut game, "wolf")),
        (vec![], Some(lord))
    );
}

#[test]
fn what_was_saved_replaces_the_link_at_spawn_also_if_it_was_cleared() {
    let mut game = game();
    game.link("wolf", "owner", "earl");
    game.link("stray", "owner", "earl");
    game.actor("stray").unlink("owner").unwrap();
    come_back(&mut game, "1");
    let [lord, earl] = ["lord", "earl"].map(|name| game.spawn(name, ()));
    for name in ["wolf", "stray"] {
        game.spawn(name, Links::new([("owner", lord)]));
    }
    game.update();
    assert_eq!(
        ["wolf", "stray"].map(|name| owner(&mut game, name)),
        [Some(earl), None]
    );
    assert_eq!(owned_by(&mut game, "lord"), []);
}

#[test]
fn a_refused_link_says_why_and_changes_nothing() {
    let mut game = game();
    game.link("wolf", "owner", "lord");
    let [lord, wolf, ghost] = ["lord", "wolf", "ghost"].map(|name| game.id(name));
    game.despawn("ghost");
    let misspelt = game.actor("wolf").link("onwer", lord).unwrap_err();
    assert!(
        misspelt.to_string().contains(r#"nearest is "owner""#),
        "{misspelt}"
    );
    assert_eq!(
        game.actor("wolf").link("owner", ghost),
        Err(LinkError::EndGone("owner".into()))
    );
    assert_eq!(
        game.actor("lord").link("owner", wolf),
        Err(LinkError::Circle("owner".into()))
    );
    let logged = complaints(|| game.command("lord", |lord| _ = lord.link("owner", wolf)));
    assert!(
        logged.len() == 1 && logged[0].contains("circle"),
        "{logged:?}"
    );
    assert_eq!(
        ["wolf", "lord"].map(|name| owner(&mut game, name)),
        [Some(lord), None]
    );
}

#[test]
fn a_stat_follows_its_owners_gear_and_bases_and_tells_the_game() {
    let mut game = game();
    game.link("wolf", "owner", "lord");
    game.update();
    game.take::<StatChanged>();
    let (wolf, belt) = (game.id("wolf"), game.world().spawn_empty().id());
    game.command("lord", |lord| {
        _ = lord.add_modifier(belt, Modifier::new("power", Op::Flat(20.0)))
    });
    assert_eq!(game.stat("wolf", "power"), 25.0);
    game.actor("lord")
        .get_mut::<Stats>()
        .unwrap()
        .set_base("power", 30.0)
        .unwrap();
    game.update();
    let told = game
        .take::<StatChanged>()
        .into_iter()
        .rfind(|it| it.entity == wolf);
    assert_eq!(told.map(|it| it.new), Some(35.0));
}

#[test]
fn a_despawn_for_good_clears_the_link_and_a_kept_entity_is_found_again() {
    let mut game = game();
    game.apply("wolf", "loyal");
    game.link("wolf", "owner", "lord");
    game.actor("lord").insert(KeepOnDespawn);
    game.despawn("lord");
    game.update();
    assert_eq!(
        (owner(&mut game, "wolf"), game.emitted()),
        (None, vec!["joined"])
    );
    let lord = game.id("lord");
    assert_eq!(
        (owner(&mut game, "wolf"), game.stat("wolf", "power")),
        (Some(lord), 15.0)
    );
    game.despawn("lord");
    game.update();
    game.id("lord");
    assert_eq!(
        (
            owner(&mut game, "wolf"),
            game.emitted(),
            game.stat("wolf", "power")
        ),
        (None, vec!["left"], 10.0)
    );
}

#[test]
fn a_system_pays_a_cost_from_the_owners_pool_at_once() {
    let mut game = game();
    assert_eq!(
        game.try_use("hut", "upgrade"),
        Err(CooldownError::LacksLink("owner".into()))
    );
    game.link("hut", "owner", "lord");
    game.gain("lord", "gold", 15.0);
    let twice = game.cooldowns("hut", |all, hut| {
        [(); 2].map(|()| all.try_use(hut, "upgrade").is_ok())
    });
    assert_eq!((twice, game.pool("lord", "gold")), ([true, false], 5.0));
}

#[test]
fn a_serialized_world_keeps_its_links_and_returns_on_one_timeline() {
    let mut game =
        Game::custom(|app| _ = app.add_plugins((AssetPlugin::default(), plugin(COLONY))))
            .with_all_pools();
    build(&mut game, "bank", "mint");
    game.apply("lord", "double");
    let [lord, bank] = ["lord", "bank"].map(|name| game.id(name));
    let world = game.world();
    let all = Vec::from_iter(
        world
            .query_filtered::<Entity, Or<(With<Stats>, With<Effect>)>>()
            .iter(world),
    );
    let registry = world.resource::<AppTypeRegistry>().clone();
    let saved = DynamicWorldBuilder::from_world(world, &registry.read())
        .extract_entities(all.into_iter())
        .build();
    let text = saved.serialize(&registry.read()).unwrap();

    game.relaunch(game.now() + time("4h"));
    (0..50).for_each(|_| _ = game.world().spawn_empty());
    game.update();
    let mut load_from_path = game.world().resource::<AssetServer>().clone();
    let deserializer = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut load_from_path,
    };
    let loaded = deserializer
        .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
        .unwrap();
    let mut map = EntityHashMap::default();
    loaded.write_to_world(game.world(), &mut map).unwrap();
    game.adopt("lord", map[&lord]);
    game.adopt("bank", map[&bank]);
    game.update();
    assert_eq!(
        (game.pool("lord", "gold"), owned_by(&mut game, "lord")),
        (1800.0, vec![map[&bank]])
    );
}

#[test]
fn a_link_between_two_clocks_is_logged_once() {
    let mut game = game();
    game.actor("lord").insert(OnWallClock);
    let logged = complaints(|| {
        ["a", "b"]
            .into_iter()
            .for_each(|name| game.link(name, "owner", "lord"))
    });
    assert!(
        logged.len() == 1 && logged[0].contains("two clocks"),
        "{logged:?}"
    );
}

#[test]
fn a_link_that_a_patch_drops_is_kept_for_the_next() {
    let mut game = game();
    game.link("wolf", "owner", "lord");
    let mut game = game.patched("()", "1").patched(COLONY, "1");
    assert_eq!(game.stat("wolf", "power"), 15.0);
}

#[test]
fn a_mistake_about_a_link_names_its_cause() {
    for (text, words) in [
        (
            r#"(links: ["owner"], stats: {"x": (formula: "onwer.x")})"#,
            r#"nearest is "owner""#,
        ),
        (r#"(links: ["source"])"#, "pick another name"),
        (r#"(links: ["my owner"])"#, "letters, digits"),
        (
            r#"(pools: {"ore": ()}, cooldowns: {"x": (cost: {"owner.ore": 1})})"#,
            "add it to `links`",
        ),
        (
            r#"(links: ["owner"], pools: {"ore": ()}, cooldowns: {"x": (do: [Gain("owner.oer", 1)])})"#,
            r#"nearest is "ore""#,
        ),
        (
            r#"(links: ["owner"], cooldowns: {"x": (do: [ToEach("ower", Emit("y"))])})"#,
            r#"nearest is "owner""#,
        ),
        (
            r#"(links: ["owner"], effects: {"x": (duration: 1, on: [(when: Linked("ower"))])})"#,
            r#"nearest is "owner""#,
        ),
        (
            r#"(links: ["owner"], pools: {"ore": ()}, stats: {"x": (formula: "owner.pool.ore")})"#,
            "owner.pool.ore",
        ),
    ] {
        let error = Definitions::from_ron(text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
