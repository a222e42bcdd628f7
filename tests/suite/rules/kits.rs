//! The caster and the cards of `assets/`, driven by nothing but uses and signals.

use bevy_buffs::prelude::*;

use crate::game::{Game, plugin, time};

fn game(definitions: &'static str, kinds: [&str; 2]) -> Game {
    let mut game = Game::custom(|app| {
        _ = app
            .add_plugins(plugin(definitions))
            .insert_resource(RandomSeed::new(1))
    });
    kinds
        .iter()
        .for_each(|&kind| _ = game.spawn(kind, ActorKind::new(kind)));
    game.update();
    game
}

fn caster() -> Game {
    game(
        include_str!("../../../assets/caster.buffs.ron"),
        ["mage", "ogre"],
    )
}

#[test]
fn the_caster_burns_by_its_spell_power_and_a_kill_resets_its_fire() {
    let mut game = caster();
    game.use_on("mage", "ignite", "ogre").unwrap();
    game.play("1");
    assert_eq!(
        (game.pool("ogre", "health"), game.pool("mage", "mana")),
        (588.0, 81.0)
    );
    assert!(game.use_on("mage", "ignite", "ogre").is_err());
    game.signal("mage", "kill");
    game.use_on("mage", "ignite", "ogre").unwrap();
}

#[test]
fn the_casters_proc_waits_for_its_internal_cooldown() {
    let mut game = caster();
    for health in [580.0, 560.0] {
        (0..50).for_each(|_| game.signal_about("mage", "hit", "ogre", 50.0));
        assert_eq!(
            (game.pool("ogre", "health"), game.emitted()),
            (health, vec!["sparks"])
        );
        game.play("3");
    }
}

#[test]
fn the_casters_ward_absorbs_and_then_goes() {
    let mut game = caster();
    game.try_use("mage", "ward").unwrap();
    game.drain("mage", "shield", 60.0);
    assert_eq!(
        (game.pool("mage", "shield"), game.pool("mage", "health")),
        (10.0, 100.0)
    );
    game.play("10");
    game.drain("mage", "shield", 60.0);
    assert_eq!(game.pool("mage", "health"), 40.0);
}

#[test]
fn three_chills_freeze_and_each_stun_is_shorter() {
    let mut game = caster();
    for _ in 0..3 {
        game.play("1");
        game.use_on("mage", "frostbolt", "ogre").unwrap();
    }
    assert_eq!(game.remaining("ogre", "frozen"), time("3"));
    game.play("3");
    game.use_on("mage", "meteor", "ogre").unwrap();
    assert_eq!(
        (game.remaining("ogre", "stun"), game.pool("ogre", "health")),
        (time("1"), 600.0 - 16.0 - 72.0)
    );
}

#[test]
fn the_cards_play_by_phases_and_time_does_nothing_to_them() {
    let mut game = game(
        include_str!("../../../assets/cards.buffs.ron"),
        ["knight", "toad"],
    );
    let mut turn = |name, cards: &[&str], foe| {
        game.signal(name, "turn_start");
        cards
            .iter()
            .for_each(|card| game.use_on(name, card, foe).unwrap());
        game.signal(name, "turn_end");
        game.suspend("1h");
        [
            game.pool("knight", "health"),
            game.pool("knight", "block"),
            game.pool("toad", "health"),
        ]
    };
    assert_eq!(
        turn("knight", &["bash", "venom"], "toad"),
        [39.0, 3.0, 37.0]
    );
    assert_eq!(
        turn("toad", &["croak", "strike"], "knight"),
        [36.0, 0.0, 34.0]
    );
    assert_eq!(
        turn("knight", &["defend", "strike"], "toad"),
        [36.0, 7.0, 28.0]
    );
    assert_eq!(turn("toad", &["strike"], "knight"), [35.0, 0.0, 26.0]);
}
