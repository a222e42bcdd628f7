//! Targets, waiting hits and tagged gear through saves.

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use super::game;
use crate::game::time;

#[test]
fn a_cast_lands_on_its_target_after_a_load_even_if_that_is_spawned_late() {
    for frames in [0, 5, 50] {
        let mut game = game();
        game.use_on("mage", "fireball", "ogre").unwrap();
        let saved = game.save();
        game.relaunch(game.now() + time("1m"));
        game.load(&saved);
        game.spawn("mage", ());
        (0..frames).for_each(|_| game.update());
        assert_eq!(game.pool("ogre", "health"), 70.0, "{frames} frames");
    }
}

#[test]
fn a_target_that_is_kept_is_found_again_and_one_that_is_gone_is_none() {
    let mut game = game();
    game.use_on("mage", "fireball", "ogre").unwrap();
    game.actor("ogre").insert(KeepOnDespawn);
    game.despawn("ogre");
    game.update();
    let ogre = game.id("ogre");
    assert_eq!(game.effect("mage", "casting").target(), Some(ogre));
    game.despawn("ogre");
    assert_eq!(game.effect("mage", "casting").target(), None);
}

#[test]
fn a_hit_that_waits_for_its_victim_is_saved() {
    let mut game = game();
    game.apply("ogre", "thorns");
    let hero = game.id("hero");
    let saved = game.save();
    game.load(&saved);
    game.command("ogre", |ogre| {
        _ = ogre.hit(Hit::new("damage", 10.0).dealer(hero).tags(["melee"]))
    });
    game.away("1");
    assert_eq!(
        ["ogre", "hero"].map(|name| game.pool(name, "health")),
        [90.0, 97.0]
    );
}

#[test]
fn gear_with_tags_counts_for_hits_and_survives_any_format() {
    let mut game = game();
    let (wand, bonus) = (
        game.world().spawn_empty().id(),
        Modifier::new("power", Op::Flat(1.0)).with_tags(["fire"]),
    );
    game.command("mage", |mage| _ = mage.add_modifier(wand, bonus));
    game.use_on("mage", "fireball", "ogre").unwrap();
    game.play("2");
    assert_eq!(
        (game.pool("ogre", "health"), game.stat("mage", "power")),
        (40.0, 1.0)
    );

    let bytes = postcard::to_allocvec(&(game.get::<Stats>("mage"), bonus)).unwrap();
    let (stats, modifier): (Stats, Modifier) = postcard::from_bytes(&bytes).unwrap();
    game.actor("twin")
        .insert(ron::from_str::<Stats>(&ron::to_string(&stats).unwrap()).unwrap());
    game.update();
    assert_eq!(
        (
            game.get::<Stats>("twin").get_for("power", ["fire"]),
            modifier
        ),
        (Ok(2.0), bonus)
    );
    // As release 0.2 wrote a modifier.
    let old = postcard::to_allocvec(&("power", Op::Flat(1.0), None::<i32>)).unwrap();
    assert_eq!(
        postcard::from_bytes(&old),
        Ok(Modifier::new("power", Op::Flat(1.0)))
    );
}

#[test]
fn a_clone_of_the_world_maps_a_target() {
    let mut game = game();
    game.use_on("mage", "fireball", "ogre").unwrap();
    let [ogre, rat] = ["ogre", "rat"].map(|name| game.id(name));
    let bytes = postcard::to_allocvec(&game.effect("mage", "casting")).unwrap();
    let mut copy: Effect = postcard::from_bytes(&bytes).unwrap();
    Component::map_entities(&mut copy, &mut (ogre, rat));
    assert_eq!(copy.target(), Some(rat));
}
