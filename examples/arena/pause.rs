//! Pausing, leaving, and the "while you were away" panel.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{prelude::*, ui::AwayPanel};

use crate::{
    IN_GAME, Screen,
    hero::Hero,
    hud::{GOLD, label},
};

/// The game is paused while there is one.
#[derive(Component)]
struct Pause;

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (keys.run_if(in_state(Screen::Playing)), pause).chain(),
    )
    .add_observer(welcome_back);
}

fn keys(
    keys: Res<ButtonInput<KeyCode>>,
    pause: Option<Single<Entity, With<Pause>>>,
    mut clock: ResMut<WallClock>,
    mut screen: ResMut<NextState<Screen>>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::Escape) {
        screen.set(Screen::Menu);
    }
    if keys.just_pressed(KeyCode::KeyH) {
        clock.advance(Duration::from_hours(1));
    }
    if keys.just_pressed(KeyCode::KeyP) {
        let top = Node {
            margin: UiRect::new(Val::Auto, Val::Auto, px(60), Val::Auto),
            ..default()
        };
        match pause {
            Some(pause) => commands.entity(*pause).despawn(),
            None => _ = commands.spawn((Pause, IN_GAME, top, label("Paused", 28.0, GOLD))),
        }
    }
}

fn pause(pauses: Query<(), With<Pause>>, mut time: ResMut<Time<Virtual>>) {
    if pauses.is_empty() {
        time.unpause()
    } else {
        time.pause()
    }
}

fn welcome_back(
    report: On<AwayReport>,
    heroes: Query<(), With<Hero>>,
    pauses: Query<Entity, With<Pause>>,
    mut commands: Commands,
) {
    if heroes.contains(report.entity) {
        pauses.iter().for_each(|old| commands.entity(old).despawn());
        commands.spawn((Pause, IN_GAME, AwayPanel::new(report.clone())));
    }
}
