//! Kinds of actor.

use bevy::prelude::*;
use bevy_buffs::{actor::MissingDefinition, pool::PoolError, prelude::*};

use crate::game::{Game, plugin, time};

const BESTIARY: &str = r#"(
    stats: {"stamina": (base: 10), "armor": (base: 0)},
    pools: {"health": (max: "10 * stamina"), "mana": (max: 5), "shield": (max: 50, spill: "health")},
    effects: {
        "hide": (duration: "permanent", modifiers: [(stat: "stamina", op: Flat(5))]),
        "fresh": (duration: 10),
        "zap": (duration: 0, tick: (amount: 30, drains: "shield")),
    },
    kinds: {
        "ogre": (extends: "brute", bases: {"armor": 50}, effects: ["fresh"]),
        "brute": (bases: {"stamina": 20, "armor": 3}, pools: ["health"], effects: ["hide"]),
        "mage": (pools: ["mana"], effects: ["zap"]),
    },
)"#;

fn ogres(definitions: &str) -> Game {
    Game::new(definitions).outfitted(ActorKind::new("ogre"))
}

#[test]
fn a_kind_adds_to_and_overrides_the_one_that_it_extends() {
    let mut game = ogres(BESTIARY);
    assert_eq!(
        (game.stat("o", "armor"), game.pool("o", "health")),
        (50.0, 250.0)
    );
    assert_eq!(game.ids("o"), ["hide", "fresh"]);
    assert_eq!(
        game.get::<Pools>("o").get("mana"),
        Err(PoolError::LacksPool("mana".into()))
    );
}

#[test]
fn it_is_all_there_at_the_spawn_and_before_the_games_commands() {
    let mut game = Game::new(BESTIARY);
    let ogre = game
        .world()
        .commands()
        .spawn(ActorKind::new("ogre"))
        .drain_pool("health", 10.0)
        .id();
    game.world().flush();
    game.adopt("o", ogre);
    assert_eq!((game.pool("o", "health"), game.ids("o").len()), (240.0, 2));
    assert!(game.actor("o").contains::<Cooldowns>());
}

#[test]
fn an_actor_that_is_spawned_before_the_definitions_gets_it_all_too() {
    let mut game = Game::without_definitions();
    let ogre = game.world().spawn(ActorKind::new("ogre")).id();
    game.adopt("o", ogre);
    game.play("1");
    game.redefine(BESTIARY);
    game.play("1");
    assert_eq!(
        (game.pool("o", "health"), game.remaining("o", "fresh")),
        (250.0, time("9"))
    );
}

#[test]
fn its_effects_come_once_and_an_own_base_wins() {
    let mut game = ogres(BESTIARY);
    game.set_base("o", "armor", 7.0);
    game.away("4");
    assert_eq!(game.remaining("o", "fresh"), time("6"));
    assert_eq!(
        [game.stat("o", "armor"), game.stat("o", "stamina")],
        [7.0, 25.0]
    );
    game.command("o", |ogre| _ = ogre.reset_base("armor"));
    assert_eq!(game.stat("o", "armor"), 50.0);

    let twin = (game.actor("o"))
        .clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true).deny::<SaveKey>());
    game.adopt("twin", twin);
    game.update();
    assert_eq!(game.remaining("twin", "fresh"), time("6"));
}

#[test]
fn a_patch_to_its_bases_reaches_a_saved_actor() {
    let mut game = ogres(BESTIARY);
    game.drain("o", "health", 50.0);
    let patch = BESTIARY.replace(r#""armor": 50"#, r#""armor": 60"#);
    let mut patched = ogres(&patch);
    patched.load(&game.save());
    patched.spawn("o", ());
    assert_eq!(patched.stat("o", "armor"), 60.0);
    patched.update();
    assert_eq!(
        (patched.stat("o", "armor"), patched.pool("o", "health")),
        (60.0, 200.0)
    );
    game.redefine(&patch);
    assert_eq!(
        (game.stat("o", "armor"), game.pool("o", "health")),
        (60.0, 200.0)
    );
}

#[test]
fn another_kind_changes_the_bases_and_the_pools_and_applies_nothing() {
    let mut game = ogres(BESTIARY);
    game.actor("o").insert(ActorKind::new("mage"));
    assert_eq!(
        (game.stat("o", "armor"), game.pool("o", "mana")),
        (0.0, 5.0)
    );
    assert_eq!(
        (
            game.get::<Pools>("o").iter().count(),
            game.ticks("o", "zap").0
        ),
        (1, 0)
    );
    game.actor("o").insert(ActorKind::new("oger"));
    game.redefine(BESTIARY);
    assert_eq!(
        game.take::<MissingDefinition>(),
        [MissingDefinition::Kind("oger".into())]
    );
}

#[test]
fn an_actor_without_a_shield_is_not_invulnerable() {
    let mut game = ogres(BESTIARY);
    game.apply("o", "zap");
    assert_eq!(game.pool("o", "health"), 220.0);
}

#[test]
fn an_actor_that_outlives_its_slot_starts_over_as_its_kind() {
    let folder = tempfile::tempdir().unwrap();
    let saves = folder.path().to_owned();
    let build = move |app: &mut App| {
        _ = app.add_plugins((
            plugin(BESTIARY),
            SaveFilePlugin::in_folder(&saves).open("a.ron"),
        ))
    };
    let mut game = Game::custom(build).outfitted(ActorKind::new("ogre"));
    game.drain("o", "health", 50.0);
    game.play("4");
    for (slot, health, fresh) in [("b.ron", 250.0, "10"), ("a.ron", 200.0, "6")] {
        game.world().commands().open_slot(slot);
        game.world().flush();
        (0..4).for_each(|_| game.update());
        assert_eq!(
            (game.pool("o", "health"), game.remaining("o", "fresh")),
            (health, time(fresh))
        );
    }
}

#[test]
fn a_kind_that_is_given_late_has_its_effects_unless_the_actor_has_had_them() {
    let mut game = Game::new(BESTIARY);
    game.id("old");
    game.actor("veteran").insert(ActorKind::new("ogre"));
    game.actor("veteran").remove_effect("hide").unwrap();
    game.away("1");
    game.id("new");
    game.suspend("1h");
    for (name, effects) in [("old", 2), ("new", 2), ("veteran", 0)] {
        game.actor(name)
            .remove::<AwayReport>()
            .insert(ActorKind::new("ogre"));
        assert_eq!(game.ids(name).len(), effects);
    }
}
