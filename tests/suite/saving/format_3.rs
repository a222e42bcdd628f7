//! What format 3 adds to the game of format 2, in every encoding. Never regenerate its fixtures.

use bevy::prelude::*;
use bevy_buffs::{actor::SpawnOrder, prelude::*};
use serde::{Deserialize, Serialize};

use super::format_2::{self, ENCODINGS, encode, fixture, open};
use crate::game::{Game, time};

const DEFINITIONS: &str = include_str!("../../fixtures/format-3.buffs.ron");

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Chapter(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Den(#[entities] Entity);

pub fn register_values(app: &mut App) {
    app.init_resource::<Chapter>()
        .register_saved_resource::<Chapter>("chapter")
        .register_saved_component::<Den>("den");
}

fn spawn_wolf(game: &mut Game, name: &str) -> Entity {
    let wolf = game
        .world()
        .spawn((
            SaveKey::new(name),
            ActorKind::new("wolf"),
            Pools::new(["hoard"]),
        ))
        .id();
    game.adopt(name, wolf);
    wolf
}

/// The state of the fixtures.
fn played() -> Game {
    let mut game = format_2::played(DEFINITIONS);
    // The older comes later in the alphabet.
    let [wolf, cub] = ["wolf", "cub"].map(|name| spawn_wolf(&mut game, name));
    game.update();
    game.world().insert_resource(Chapter(3));
    game.actor("cub").insert(Den(wolf));
    game.actor("wolf")
        .get_mut::<OfflineDecay>()
        .unwrap()
        .set_cap(Some(time("3h")));
    game.link("cub", "owner", "wolf");
    game.set_base("wolf", "growth", 4.0);
    game.actor("wolf").remove_effect("pack").unwrap();
    game.gain("wolf", "hoard", 1e300);
    game.drain("wolf", "hide", 60.0);
    game.gain("wolf", "hide", 30.0);
    game.try_use("wolf", "gift").unwrap();
    game.apply("wolf", Apply::new("howl").target(cub));
    game.actor("wolf").add_modifier(
        cub,
        Modifier::new("heat", Op::Flat(5.0)).with_tags(["fire"]),
    );
    game.apply_from("cub", "ember", "wolf");
    game.set_base("wolf", "heat", 1.0);

    // It is saved before it has ever been ready.
    let parts = (Stats::default(), Cooldowns::default(), Pools::new(["hide"]));
    let stray = game.world().spawn((SaveKey::new("stray"), parts)).id();
    game.adopt("stray", stray);
    game.command("stray", |stray| {
        stray
            .link("owner", wolf)
            .hit(Hit::new("damage", 7.0).tags(["bite"]))
            .buy("dash", 1);
    });
    game
}

fn assert_whole(encoding: &str, bytes: &[u8]) {
    format_2::assert_whole(DEFINITIONS, encoding, bytes);
    let mut game = open(DEFINITIONS, encoding, bytes);
    let [wolf, cub] = ["wolf", "cub"].map(|name| game.id(name));
    assert!(game.get::<SpawnOrder>("wolf") < game.get::<SpawnOrder>("cub"));
    assert_eq!(
        [game.ids("wolf"), game.ids("cub")],
        [["limp", "howl"], ["pack", "ember"]]
    );
    assert_eq!(
        (
            game.get::<Links>("cub").get("owner"),
            game.stat("cub", "bond")
        ),
        (Some(wolf), 4.0)
    );
    assert_eq!(
        ["hoard", "hide"].map(|id| game.pool("wolf", id)),
        [1e300, 70.0]
    );
    assert_eq!(game.get::<OfflineDecay>("wolf").cap(), Some(time("3h")));
    assert_eq!(game.status("wolf", "gift").charges(), 0);
    assert_eq!(
        (
            game.effect("wolf", "howl").target(),
            game.remaining("wolf", "howl")
        ),
        (Some(cub), time("10"))
    );
    game.actor("wolf")
        .adjust_effect("howl", Adjust::Restart)
        .unwrap();
    assert_eq!(game.remaining("wolf", "howl"), time("20"));
    game.play("5");
    assert_eq!(game.effect("cub", "flame").tick_amount(), Some(7.0));

    if encoding.starts_with("world") {
        assert_eq!(game.get::<Stats>("wolf").get_for("heat", ["fire"]), Ok(6.0));
    } else {
        assert_eq!(
            (
                game.world().resource::<Chapter>().0,
                game.get::<Den>("cub").0
            ),
            (3, wolf)
        );
        assert_eq!(
            (
                game.stat("stray", "bond"),
                game.pool("stray", "hide"),
                game.status("stray", "dash").charges()
            ),
            (4.0, 93.0, 0)
        );
    }
}

#[test]
fn the_fixtures_open_whole() {
    for encoding in ENCODINGS {
        assert_whole(encoding, &fixture(&format!("format-3.{encoding}")));
    }
}

#[test]
fn what_is_saved_today_opens_whole() {
    for encoding in ENCODINGS {
        assert_whole(encoding, &encode(&mut played(), encoding));
    }
}
