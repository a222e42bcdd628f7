//! Each last chance to save that Bevy gives.

use bevy::{
    app::{AppLabel, MainScheduleOrder, TerminalCtrlCHandlerPlugin},
    ecs::schedule::ScheduleLabel,
    prelude::*,
};
use bevy_buffs::prelude::*;
use bevy_window::AppLifecycle;

use super::{POTIONS, folder, saved_keys};
use crate::game::{Game, plugin};

/// Checks that the frame after `end` has the hero on the disk, though writes are in the background.
fn assert_saves(end: impl Fn(&mut App)) {
    let (_folder, path) = folder();
    let saves = SaveFilePlugin::in_folder("").open(&path);
    let mut game = Game::custom(move |app| _ = app.add_plugins((plugin(POTIONS), saves.clone())));
    game.apply("hero", "potion");
    end(&mut game.app);
    game.app.finish();
    game.app.cleanup();
    assert!(!path.exists());
    game.update();
    assert_eq!(saved_keys(&path), ["hero"]);
}

fn quit(world: &mut World) {
    world.write_message(AppExit::Success);
}

#[test]
fn an_exit_from_the_extraction_of_a_sub_app() {
    #[derive(AppLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Renderer;

    assert_saves(|app| {
        let mut renderer = SubApp::new();
        renderer.set_extract(|main, _| quit(main));
        app.insert_sub_app(Renderer, renderer);
    });
}

#[test]
fn an_exit_from_a_schedule_after_last() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Later;

    assert_saves(|app| {
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_after(Last, Later);
        app.add_systems(Later, quit);
    });
}

#[test]
fn a_phone_that_suspends_the_app() {
    for state in [AppLifecycle::WillSuspend, AppLifecycle::Suspended] {
        assert_saves(|app| {
            let world = app.add_message::<AppLifecycle>().world_mut();
            world.write_message(state);
        });
    }
}

#[test]
fn ctrl_c_with_bevys_handler() {
    assert_saves(|app| {
        app.add_systems(Update, TerminalCtrlCHandlerPlugin::exit_on_flag);
        TerminalCtrlCHandlerPlugin::gracefully_exit();
    });
}
