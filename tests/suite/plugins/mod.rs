//! A game of three plugins, which each bring their own definitions and types.

mod data;
mod sources;

use std::fs;

use bevy::prelude::*;
use bevy_buffs::{definition::DefinitionSources, prelude::*};
use serde::Deserialize;
use tempfile::TempDir;

use crate::{
    files::outcome,
    game::{Game, Heal},
};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
enum School {
    Fire,
    Shadow,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Damage {
    school: School,
    pierce: Option<f64>,
}

#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
struct Glow {
    color: String,
}

#[derive(Component, Default)]
struct Burning;

#[derive(Component, Clone)]
struct Team;

/// The colour of each instance, as an observer of its `Effect` saw it.
#[derive(Resource, Default)]
struct Glows(Vec<Option<String>>);

const COMBAT: &str = r#"(
    effects: {
        "burn": (
            duration: 60, tick: (every: 1, amount: 5), tags: ["fire"],
            modifiers: [(stat: "speed", op: Flat(-1))],
            data: {"damage": (school: Fire, pierce: 0.5), "glow": (color: "red")},
        ),
    },
)"#;

const MOD: &str = r#"(
    effects: {
        "burn": (
            duration: 60, tick: (every: 1, amount: 50), modifiers: [(stat: "speed", op: Flat(-5))],
            data: {"damage": (school: Shadow), "glow": (color: "violet")},
        ),
        "hex": (duration: 60),
    },
)"#;

fn combat(app: &mut App) {
    app.add_definitions("combat.buffs.ron")
        .register_data::<Damage>("damage")
        .register_marker::<Burning>("fire")
        .register_delayed_action::<Heal>("heal");
}

fn movement(app: &mut App) {
    let set = DefinitionSet::from_ron("movement", r#"(stats: {"speed": (base: 10)})"#);
    app.add_definitions(set.unwrap())
        .register_inherited::<Team>();
}

fn visuals(app: &mut App) {
    (app.register_data_component::<Glow>("glow")
        .init_resource::<Glows>())
    .add_observer(
        |add: On<Add, Effect>, glows: Query<&Glow>, mut seen: ResMut<Glows>| {
            seen.0
                .push(glows.get(add.entity).ok().map(|it| it.color.clone()));
        },
    );
}

fn assets(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("combat.buffs.ron", COMBAT), ("mod.buffs.ron", MOD)]
        .iter()
        .chain(files)
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// One plugin comes before `BuffsPlugin`, and two after it.
fn launch(assets: &TempDir, more: fn(&mut App)) -> Game {
    let file_path = assets.path().to_str().unwrap().to_owned();
    Game::custom(move |app| {
        let assets = AssetPlugin {
            file_path: file_path.clone(),
            watch_for_changes_override: Some(true),
            ..default()
        };
        app.add_plugins((combat, assets, BuffsPlugin::default(), movement, visuals));
        more(app);
    })
}

fn in_a_fight(assets: &TempDir) -> Game {
    let mut game = launch(assets, |_| {});
    outcome(&mut game).unwrap();
    game.apply("hero", "burn");
    game.play("2");
    game
}

fn in_force(game: &mut Game, source: &'static str) -> bool {
    let ask = |In(source): In<&'static str>, all: DefinitionSources| all.is_in_force(source);
    game.world().run_system_cached_with(ask, source).unwrap()
}

fn glow(game: &mut Game) -> Option<String> {
    let instance = game.get::<Effects>("hero")[0];
    game.world()
        .get::<Glow>(instance)
        .map(|it| it.color.clone())
}
