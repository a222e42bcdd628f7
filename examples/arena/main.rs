//! A small game on the public API of `bevy_buffs`. Edit `assets/*.buffs.ron` while it runs, or close it and
//! come back later.
//!
//! ```sh
//! cargo run --example arena --features demo [-- SAVE_FILE]
//! ```

mod abilities;
mod away;
mod field;
mod health;
mod hero;
mod hud;
mod potions;
mod slimes;
mod sparks;

use std::{env, path::PathBuf};

use bevy::prelude::*;
use bevy_buffs::{prelude::*, ui::BuffsUiPlugin};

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
        .load("rpg.buffs.ron")
        .load("arena.buffs.ron")
        .marker::<slimes::Stunned>("stun")
        .delayed_action::<abilities::Explode>("explode");
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        }))
        .add_plugins((
            buffs,
            BuffsUiPlugin::new(),
            SaveFilePlugin::in_folder(".").open(save),
        ))
        .add_plugins((
            field::plugin,
            hero::plugin,
            abilities::plugin,
            slimes::plugin,
        ))
        .add_plugins((potions::plugin, health::plugin, sparks::plugin))
        .add_plugins((hud::plugin, away::plugin))
        .run()
}

/// A run condition: stats can be read, and this frame is not paused.
fn playing(time: Res<Time<Virtual>>, definitions: Res<Definitions>) -> bool {
    definitions.is_loaded() && !time.was_paused()
}
