//! Wall clocks other than a manual one, and what waits for them.

use std::time::SystemTime;

use bevy::{
    prelude::*,
    time::{TimeUpdateStrategy, create_time_channels},
};
use bevy_buffs::{actor::Unavailable, prelude::*};

use crate::game::{Game, START, time};

const HELD: &str = r#"(
    effects: {
        "poison": (duration: 100, tick: (every: 1)),
        "sip": (duration: 10),
        "day": (duration: "24h"),
    },
    cooldowns: {"dash": (duration: 5)},
)"#;

#[test]
fn a_restored_actor_is_held_until_the_clock_is_known_and_loses_no_time() {
    let mut game = Game::new(HELD);
    game.apply("hero", "poison");
    let saved = game.save();
    game.relaunch(START);
    game.app.insert_resource(WallClock::unknown());
    game.load(&saved);
    game.spawn("hero", ());
    game.play("5");
    assert_eq!(game.save(), saved);
    game.command("hero", |hero| _ = hero.apply_effect("sip"));
    game.play("5");

    assert_eq!(
        (game.ids("hero"), game.ticks("hero", "poison").0),
        (vec!["poison"], 0)
    );
    assert_eq!(
        game.try_use("hero", "dash"),
        Err(Unavailable::NotReady.into())
    );
    assert_eq!(
        game.actor("hero").apply_effect("sip"),
        Err(Unavailable::NotReady.into())
    );
    assert_eq!(game.take::<ActorReady>(), []);

    game.app
        .insert_resource(WallClock::manual(START + time("30")));
    game.update();
    assert_eq!(
        (
            game.remaining("hero", "poison"),
            game.remaining("hero", "sip")
        ),
        (time("70"), time("10"))
    );
    assert!(game.take::<ActorReady>()[0].restored);
    game.try_use("hero", "dash").unwrap();
}

#[test]
fn a_new_actor_does_not_wait_for_the_clock() {
    let mut game = Game::new(HELD);
    game.relaunch(START);
    game.app.insert_resource(WallClock::unknown());
    game.apply("hero", "poison");
    game.play("5");
    game.app
        .insert_resource(WallClock::manual(START + time("1h")));
    game.update();
    assert_eq!(
        (
            game.remaining("hero", "poison"),
            game.take::<ActorReady>().len()
        ),
        (time("95"), 1)
    );
}

#[test]
fn time_played_while_the_clock_is_unknown_counts_once() {
    let mut game = Game::new(HELD);
    game.apply("hero", "day");
    game.app.insert_resource(WallClock::unknown());
    game.frame = time("1m");
    game.play("10m");
    game.app
        .insert_resource(WallClock::manual(START + time("1h")));
    game.update();
    assert_eq!(game.remaining("hero", "day"), time("23h"));
}

#[test]
fn saving_again_before_the_definitions_have_loaded_loses_nothing() {
    let mut game = Game::new(HELD);
    game.apply("hero", "day");
    let mut saved = game.save();
    let mut game = Game::without_definitions();
    for back in ["14h", "14h 30s"] {
        game.relaunch(START + time(back));
        game.load(&saved);
        game.spawn("hero", ());
        game.update();
        game.frame = time("1");
        game.play("30");
        saved = game.save();
    }
    game.redefine(HELD);
    assert_eq!(game.remaining("hero", "day"), time("9h 59m"));
}

#[test]
fn commands_given_before_the_definitions_have_loaded_wait_in_order() {
    let mut game = Game::without_definitions();
    let plain = game.world().spawn_empty().id();
    game.adopt("plain", plain);
    game.command("plain", |actor| {
        actor
            .apply_effect("sip")
            .apply_effect("day")
            .remove_effect("sip")
            .apply_effect("poison");
    });
    game.play("1");
    assert!(game.ids("plain").is_empty());
    game.world()
        .add_definitions(DefinitionSet::from_ron("test", HELD).unwrap());
    game.command("plain", |actor| _ = actor.apply_effect("sip"));
    game.update();
    assert_eq!(game.ids("plain"), ["day", "poison", "sip"]);
}

#[test]
fn the_device_a_server_and_the_game_can_each_tell_the_time() {
    let before = SystemTime::UNIX_EPOCH.elapsed().unwrap();
    let mut device = WallClock::device();
    assert!(device.now().unwrap().to_unix() >= before);
    device.advance(time("1h"));
    assert!(device.now().unwrap().to_unix() >= before + time("1h"));

    let server = WallTime::from_unix(time("1000"));
    let since = WallClock::synced(server).now().unwrap().since(server);
    assert!(since.is_some_and(|since| since < time("1h")));
    assert_eq!(WallClock::from_fn(|| Some(START)).now(), Some(START));
    assert_eq!(WallClock::from_fn(|| None).now(), None);
}

/// Stands in for the render world, which tells the main world the time a frame or two late.
#[test]
fn a_long_delta_that_arrives_late_is_not_played_after_it_has_been_aged() {
    for (frames_late, max_delta) in [(1, "1h"), (2, "1h"), (1, "250ms")] {
        let mut game = Game::new(HELD);
        let (sender, receiver) = create_time_channels();
        game.world().insert_resource(receiver);
        let mut virtual_time = game.world().resource_mut::<Time<Virtual>>();
        virtual_time.set_max_delta(time(max_delta));
        let unaged = game.world().spawn(Countdown::once(time("24h"))).id();
        game.apply("hero", "day");

        let mut instant = game.world().resource::<Time<Real>>().last_update().unwrap();
        let mut wall_steps = [time("20ms"); 5];
        wall_steps[1] = time("10m");
        let mut deltas = wall_steps;
        deltas.rotate_right(frames_late);
        game.app.insert_resource(TimeUpdateStrategy::Automatic);
        for (wall_step, delta) in wall_steps.into_iter().zip(deltas) {
            game.world().resource_mut::<WallClock>().advance(wall_step);
            instant += delta;
            sender.0.send(instant).unwrap();
            game.app.update();
        }
        let passed = time("24h") - game.remaining("hero", "day");
        assert_eq!(passed, time("10m 80ms"));
        let played = game.world().get::<Countdown>(unaged).unwrap().elapsed();
        assert_eq!(played, time("10m").min(time(max_delta)) + time("80ms"));
    }
}

#[test]
fn a_clock_can_be_advanced_any_number_of_times() {
    let mut clock = WallClock::from_fn(|| Some(START));
    let mut device = WallClock::device();
    let before = device.now().unwrap();
    for _ in 0..600_000 {
        clock.advance(time("1"));
        device.advance(time("1"));
    }
    assert_eq!(clock.now(), Some(START + time("600000")));
    assert!(device.now().unwrap() >= before + time("600000"));
}
