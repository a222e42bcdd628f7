//! A small game on the public API of `bevy_buffs`. Edit `assets/arena.buffs.ron` while it runs, or close it and
//! come back later.
//!
//! ```sh
//! cargo run --example arena --features demo [-- SAVE_FILE]
//! ```

mod abilities;
mod field;
mod hero;
mod hud;
mod looks;
mod menu;
mod pause;
mod potions;
mod slimes;
mod sparks;

use std::{env, path::PathBuf};

use bevy::prelude::*;
use bevy_buffs::{
    prelude::*,
    ui::{BuffsUiPlugin, InspectorPlugin},
};

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Playing,
}

/// For what the menu must not show.
const IN_GAME: DespawnOnExit<Screen> = DespawnOnExit(Screen::Playing);

fn main() -> AppExit {
    let save = env::args_os()
        .nth(1)
        .map_or("saves/arena.ron".into(), PathBuf::from);
    let window = Window {
        title: "bevy_buffs arena".into(),
        resolution: (1100, 700).into(),
        ..default()
    };
    let buffs = BuffsPlugin::default()
        .load("arena.buffs.ron")
        .delayed_action::<abilities::Explode>("explode");
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        }))
        .add_plugins((
            buffs,
            BuffsUiPlugin::new(),
            InspectorPlugin::default(),
            SaveFilePlugin::in_folder("."),
        ))
        .init_state::<Screen>()
        .insert_resource(menu::Slot(save.into()))
        .add_plugins((
            field::plugin,
            hero::plugin,
            abilities::plugin,
            slimes::plugin,
        ))
        .add_plugins((potions::plugin, looks::plugin, sparks::plugin))
        .add_plugins((hud::plugin, menu::plugin, pause::plugin))
        .run()
}

/// A run condition: a game is on, and this frame is not paused.
fn playing(screen: Res<State<Screen>>, time: Res<Time<Virtual>>) -> bool {
    *screen == Screen::Playing && !time.was_paused()
}
