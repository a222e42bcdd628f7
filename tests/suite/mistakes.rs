//! A forgotten step or a misspelt name gets one message, which names the fix.

use std::{
    io::{Read, Seek},
    sync::Mutex,
};

use bevy::{
    ecs::system::RunSystemOnce,
    log::{tracing, tracing_subscriber},
    prelude::*,
};
use bevy_buffs::{
    cooldown::cooldown_ready,
    effect::{any_with_effect, any_with_tag},
    prelude::*,
};

use crate::game::Game;

const KNOWN: &str = r#"(
    stats: {"strength": ()},
    effects: {"potion": (duration: 9, modifiers: [(stat: "strength", op: Flat(1))], tags: ["buff"])},
    cooldowns: {"dash": ()},
)"#;

#[track_caller]
fn assert_logs_once(words: &str, work: impl FnOnce()) {
    let mut file = tempfile::tempfile().unwrap();
    let logger = tracing_subscriber::fmt().with_writer(Mutex::new(file.try_clone().unwrap()));
    // With a single logger, `tracing` would let a test on another thread switch a log line off.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    tracing::subscriber::with_default(logger.finish(), work);
    let mut log = String::new();
    file.rewind().unwrap();
    file.read_to_string(&mut log).unwrap();
    assert!(log.lines().count() == 1 && log.contains(words), "{log}");
}

#[test]
fn each_mistake_is_logged_once() {
    fn asks<M>(game: &mut Game, condition: impl IntoSystem<(), bool, M>) {
        assert!(!game.world().run_system_once(condition).unwrap());
    }
    let mistakes: [(&str, fn(&mut Game)); 9] = [
        (r#"nearest is "potion""#, |game| {
            game.command("hero", |it| _ = it.apply_effect("potoin"))
        }),
        (r#"nearest is "potion""#, |game| {
            asks(game, any_with_effect::<Stats>("potoin"))
        }),
        (r#"nearest is "buff""#, |game| {
            game.command("hero", |it| _ = it.dispel("buf"))
        }),
        (r#"nearest is "buff""#, |game| {
            asks(game, any_with_tag::<Stats>("buf"))
        }),
        (r#"nearest is "dash""#, |game| {
            _ = game.try_use("hero", "dahs")
        }),
        (r#"nearest is "dash""#, |game| {
            asks(game, cooldown_ready::<Stats>("dahs"))
        }),
        (r#"nearest is "strength""#, |game| {
            _ = game
                .world()
                .spawn(Stats::default().with_base("strenght", 1.0))
        }),
        ("add `Stats::default()`", |game| {
            _ = game.world().spawn_empty().apply_effect("potion")
        }),
        ("add `Cooldowns::default()`", |game| {
            game.actor("hero").remove::<Cooldowns>();
            _ = game.try_use("hero", "dash");
        }),
    ];
    for (words, make) in mistakes {
        let mut game = Game::new(KNOWN);
        game.id("hero");
        assert_logs_once(words, || {
            for _ in 0..3 {
                make(&mut game);
                game.update();
            }
        });
    }
}

#[test]
fn a_marker_for_a_misspelt_tag_is_logged() {
    #[derive(Component, Default)]
    struct Buffed;

    assert_logs_once(r#"nearest is "buff""#, || {
        Game::with(KNOWN, |plugin| plugin.marker::<Buffed>("buf")).play("1");
    });
}

#[test]
fn a_forgotten_plugin_is_logged() {
    assert_logs_once("add `BuffsPlugin`", || {
        let mut world = World::new();
        world
            .commands()
            .spawn(Stats::default())
            .apply_effect("potion")
            .dispel("buff");
        world.flush();
    });
}
