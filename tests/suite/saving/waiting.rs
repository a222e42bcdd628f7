//! Commands that wait for an actor when it is saved.

use bevy::prelude::*;
use bevy_buffs::{effect::EffectSelector, prelude::*};

use super::{folder, format_2::fixture, open, save_twice};
use crate::game::{Game, START, time};

const SHOP: &str = r#"(
    stats: {"str": (base: 1), "wit": (base: 1)},
    pools: {"gold": ()},
    effects: {
        "potion": (duration: 100, max_stacks: 9),
        "ring": (duration: "permanent", stacking: Separate, on: [(when: Signal("rub"), do: [Gain("gold", "signal.amount")])]),
        "hex": (duration: 100, tags: ["bad"]),
        "mark": (duration: 100, per_source: true),
    },
    cooldowns: {"a": (duration: 100, do: [ToOther(Apply("hex"))]), "b": (duration: 100), "c": (duration: 100)},
)"#;

/// The hero has been restored, and waits for the clock.
fn waiting_for_the_clock() -> Game {
    let mut game = Game::new(SHOP).with_all_pools();
    game.apply_all("hero", &["ring", "ring", "hex"]);
    game.apply_from("hero", "mark", "witch");
    game.set_base("hero", "wit", 3.0);
    game.try_use("hero", "c").unwrap();
    let saved = game.save();
    game.relaunch(START);
    game.app.insert_resource(WallClock::unknown());
    game.load(&saved);
    game.spawn("witch", ());
    game.spawn("hero", ());
    game.update();
    game
}

fn give_every_command(game: &mut Game) {
    let (witch, ring) = (game.id("witch"), game.get::<Effects>("hero")[0]);
    game.command("hero", |hero| {
        hero.apply_effect(
            Apply::new("potion")
                .source(witch)
                .stacks(2)
                .magnitude(3.0)
                .duration(time("50")),
        )
        .adjust_effect("potion", Adjust::AddStacks(1))
        .remove_effect(ring)
        .remove_effect(EffectSelector::from_source("mark", witch))
        .dispel("bad")
        .set_pool("gold", 10.0)
        .gain_pool("gold", 5.0)
        .gain_pool("gold", f64::NAN)
        .drain_pool("gold", 2.0)
        .spend_pool("gold", 1.0)
        .signal(Signal::new("rub").amount(100.0))
        .use_cooldown_on("a", witch)
        .start_cooldown("b")
        .shorten_cooldown("b", time("20"))
        .reset_cooldown("c")
        .set_base("str", 7.0)
        .reset_base("wit")
        .age(time("1"))
        .advance(time("2"));
    });
}

fn assert_each_has_run_once(game: &mut Game) {
    game.app.insert_resource(WallClock::manual(START));
    game.update();
    assert_eq!(
        [game.ids("hero"), game.ids("witch")],
        [&["ring", "potion"][..], &["hex"]]
    );
    let potion = game.effect("hero", "potion");
    assert_eq!(
        (
            potion.stacks(),
            potion.magnitude(),
            potion.remaining(),
            potion.source()
        ),
        (3, 3.0, Some(time("47")), Some(game.id("witch")))
    );
    assert_eq!(game.pool("hero", "gold"), 112.0);
    assert_eq!(
        ["a", "b", "c"].map(|id| game.status("hero", id).remaining()),
        ["97", "77", "0"].map(time)
    );
    assert_eq!(["str", "wit"].map(|id| game.stat("hero", id)), [7.0, 1.0]);
}

/// Never regenerate these.
#[test]
fn every_command_opens_from_the_fixtures_of_format_3() {
    let [text, bytes] = ["ron", "postcard"].map(|it| fixture(&format!("format-3.commands.{it}")));
    for snapshot in [
        Snapshot::from_ron(str::from_utf8(&text).unwrap()).unwrap(),
        postcard::from_bytes(&bytes).unwrap(),
    ] {
        let mut game = Game::new(SHOP).with_all_pools();
        snapshot.restore(game.world(), Restore::Aged).unwrap();
        game.spawn("hero", ());
        game.spawn("witch", ());
        assert_each_has_run_once(&mut game);
    }
}

#[test]
fn every_command_is_saved_in_every_encoding() {
    let encodings: [fn(&Snapshot) -> Snapshot; 4] = [
        |it| Snapshot::from_ron(&it.to_ron().unwrap()).unwrap(),
        |it| serde_json::from_str(&serde_json::to_string(it).unwrap()).unwrap(),
        |it| toml::from_str(&toml::to_string(it).unwrap()).unwrap(),
        |it| postcard::from_bytes(&postcard::to_allocvec(it).unwrap()).unwrap(),
    ];
    for encode in encodings {
        let mut game = waiting_for_the_clock();
        give_every_command(&mut game);
        let snapshot = encode(&Snapshot::capture(game.world()).unwrap());
        game.relaunch(START);
        snapshot.restore(game.world(), Restore::Aged).unwrap();
        game.spawn("hero", ());
        game.spawn("witch", ());
        assert_each_has_run_once(&mut game);
    }
}

#[test]
fn a_command_that_is_restored_while_it_still_waits_runs_once() {
    let mut game = waiting_for_the_clock();
    game.command("hero", |hero| _ = hero.gain_pool("gold", 5.0));
    let saved = game.save();
    game.load(&saved);
    assert_eq!(game.save(), saved);
    game.app.insert_resource(WallClock::manual(START));
    game.update();
    assert_eq!(game.pool("hero", "gold"), 5.0);
}

#[test]
fn a_command_in_the_last_frame_reaches_a_restored_actor_and_leaves_a_new_one_new() {
    let (_folder, path) = folder();
    save_twice(&path);
    let mut game = open(&path);
    game.app.add_systems(Update, |mut commands: Commands| {
        for key in ["hero", "newcomer"] {
            commands.spawn(SaveKey::new(key)).apply_effect("mine");
        }
        commands.write_message(AppExit::Success);
    });
    game.update();
    game.relaunch(START);
    assert_eq!(game.ids("hero"), ["potion", "ring", "mine"]);
    assert_eq!(game.ids("newcomer"), ["mine"]);
    let ready = game.take::<ActorReady>();
    assert_eq!(
        Vec::from_iter(ready.iter().map(|it| it.restored)),
        [true, false]
    );
}
