//! An idle game, with no save code and no price code. Its rules are in `assets/bakery.buffs.ron`.
//!
//! ```sh
//! cargo run --example bakery --features demo [-- SAVE_FILE]
//! ```

mod menu;
mod town;

use std::{env, path::PathBuf};

use bevy::prelude::*;
use bevy_buffs::{prelude::*, ui::BuffsUiPlugin};
use serde::{Deserialize, Serialize};

const GOLD: Color = Color::srgb(1.0, 0.85, 0.45);
const GREY: Color = Color::srgb(0.66, 0.7, 0.78);

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Playing,
}

const IN_GAME: DespawnOnExit<Screen> = DespawnOnExit(Screen::Playing);

/// The menu shows it for a slot that is closed.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Books {
    purchases: u32,
    times_sold: u32,
}

impl Books {
    const NAME: &str = "books";
}

/// Where a building stands in the street.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Plot(u8);

fn main() -> AppExit {
    let save = env::args_os()
        .nth(1)
        .map_or("saves/bakery.ron".into(), PathBuf::from);
    let window = Window {
        title: "bevy_buffs bakery".into(),
        resolution: (1100, 700).into(),
        ..default()
    };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        }))
        .add_plugins((
            BuffsPlugin::default().load("bakery.buffs.ron"),
            BuffsUiPlugin::new(),
            SaveFilePlugin::in_folder("."),
        ))
        .init_state::<Screen>()
        .init_resource::<Books>()
        .register_saved_resource::<Books>(Books::NAME)
        .register_saved_component::<Plot>("plot")
        .insert_resource(menu::Slot(save.into()))
        .insert_resource(ClearColor(Color::srgb(0.09, 0.08, 0.11)))
        .add_plugins((menu::plugin, town::plugin))
        .add_systems(Startup, |mut commands: Commands| {
            _ = commands.spawn(Camera2d)
        })
        .add_observer(keep_books)
        .run()
}

fn keep_books(bought: On<Purchased>, mut books: ResMut<Books>) {
    books.purchases += bought.count;
    books.times_sold += u32::from(bought.id == "sell");
}

fn label(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (
        Text::new(text),
        TextFont::from_font_size(size),
        TextColor(color),
    )
}

fn column(gap: f32) -> Node {
    Node {
        flex_direction: FlexDirection::Column,
        row_gap: px(gap),
        ..default()
    }
}
