//! Progress is saved within seconds, since a game can end with no last frame.

use std::path::Path;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use super::{folder, reports, save};
use crate::game::{Game, plugin, time};

const FARM: &str = r#"(
    stats: {"str": (base: 1)},
    pools: {"gold": (), "mana": (max: "100 * str", start: 0, regen: 1)},
    effects: {
        "potion": (duration: "10m", modifiers: [(stat: "str", op: Flat(1))]),
        "sip": (duration: 20, tick: (every: 1), modifiers: [(stat: "str", op: Flat(1))], then: "potion"),
        "job": (duration: "1h", tick: (every: 30, fills: "gold")),
    },
    cooldowns: {"dash": (duration: 15, charges: 2), "gift": (resets: Daily("08:01"))},
)"#;

fn farm(path: &Path) -> Game {
    let path = path.to_owned();
    let game =
        Game::custom(move |app| _ = app.add_plugins((plugin(FARM), SaveFilePlugin::new(&path))));
    let mut game = game.with_all_pools();
    game.frame = time("1");
    game
}

fn saved(game: &mut Game) {
    save(game);
    reports(game);
}

#[test]
fn a_world_that_is_cleared_at_once_has_lost_only_its_last_seconds() {
    let (_folder, path) = folder();
    let mut game = farm(&path);
    for _ in 0..50 {
        game.gain("hero", "gold", 1.0);
        game.play("1");
    }
    game.world().clear_all();
    assert!(farm(&path).pool("hero", "gold") >= 47.0);
}

#[test]
fn each_sort_of_progress_is_saved_once() {
    let deeds: [fn(&mut Game); 13] = [
        |game| _ = game.apply("hero", "sip"),
        |game| _ = game.actor("hero").remove_effect("potion"),
        |game| _ = (game.actor("hero")).adjust_effect("potion", Adjust::Shorten(time("1m"))),
        |game| game.try_use("hero", "gift").unwrap(),
        |game| _ = game.gain("hero", "gold", 1.0),
        |game| _ = (game.actor("hero").get_mut::<Stats>().unwrap()).set_base("str", 5.0),
        |game| _ = game.actor("hero").age(time("1m")),
        |game| _ = game.actor("hero").insert(Countdown::once(time("1h"))),
        |game| _ = game.actor("hero").remove::<Countdown>(),
        |game| _ = game.delay("hero", "1h", "hero", 1),
        |game| _ = game.id("newcomer"),
        |game| game.despawn("hero"),
        |game| game.play("20"),
    ];
    for (number, deed) in deeds.into_iter().enumerate() {
        let (_folder, path) = folder();
        let mut game = farm(&path);
        game.apply_all("hero", &["potion", "job"]);
        game.actor("hero").insert(Countdown::once(time("2h")));
        saved(&mut game);
        game.play("10");
        assert_eq!(reports(&mut game), "");
        deed(&mut game);
        game.play("10");
        assert_eq!(reports(&mut game), "Saved", "deed {number}");
    }
}

#[test]
fn counting_down_a_return_and_actors_without_keys_are_saved_only_each_minute() {
    let (_folder, path) = folder();
    let mut game = farm(&path);
    game.apply("hero", "sip");
    ["dash", "dash", "gift"]
        .iter()
        .for_each(|id| game.try_use("hero", id).unwrap());
    game.actor("hero").insert(Countdown::once(time("30")));
    saved(&mut game);
    game.relaunch(game.now() + time("5"));
    game.id("hero");
    let rat = game.world().spawn(Stats::default()).id();
    for _ in 0..179 {
        game.world().entity_mut(rat).apply_effect("sip").unwrap();
        game.play("1");
    }
    assert_eq!(reports(&mut game), "Restored Saved Saved");
}
