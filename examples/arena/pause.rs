//! Pausing, quitting, and the "while you were away" panel.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::{
    hero::Hero,
    hud::{GOLD, GREY, label},
};

/// The game is paused while there is one.
#[derive(Component)]
struct Panel;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (keys, pause).chain())
        .add_observer(report);
}

fn keys(
    keys: Res<ButtonInput<KeyCode>>,
    panel: Option<Single<Entity, With<Panel>>>,
    mut clock: ResMut<WallClock>,
    mut exit: MessageWriter<AppExit>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::Escape) {
        exit.write_default();
    }
    if keys.just_pressed(KeyCode::KeyH) {
        clock.advance(Duration::from_hours(1));
    }
    if keys.just_pressed(KeyCode::KeyP) {
        match panel {
            Some(panel) => commands.entity(*panel).despawn(),
            None => open(
                &mut commands,
                "Paused".into(),
                &["Point at a buff, an ability or a stat.".into()],
            ),
        }
    }
}

fn pause(panels: Query<(), With<Panel>>, mut time: ResMut<Time<Virtual>>) {
    if panels.is_empty() {
        time.unpause()
    } else {
        time.pause()
    }
}

fn report(
    away: On<AwayReport>,
    heroes: Query<(), With<Hero>>,
    panels: Query<Entity, With<Panel>>,
    definitions: Res<Definitions>,
    mut commands: Commands,
) {
    if !heroes.contains(away.entity) {
        return;
    }
    let mut lines = Vec::from_iter(
        away.changes
            .iter()
            .filter_map(|change| line(change, &definitions)),
    );
    if away.clock_went_back {
        lines.insert(0, "The clock went back, so nothing has aged.".into());
    } else if lines.is_empty() {
        lines.push("Nothing was running.".into());
    }
    panels
        .iter()
        .for_each(|panel| commands.entity(panel).despawn());
    open(
        &mut commands,
        format!("While you were away ({})", spoken(away.away)),
        &lines,
    );
}

fn line(change: &TimeChange, definitions: &Definitions) -> Option<String> {
    let (name, [going, over]) = match change.what {
        Timed::Effect { id, .. } => (definitions.effect(id)?.name(), ["lasts another", "ran out"]),
        Timed::Cooldown { id, .. } if id != "global" => (
            definitions.cooldown(id)?.name(),
            ["recharges in", "is ready again"],
        ),
        _ => return None,
    };
    Some(match (change.outcome, change.after) {
        (_, Some(left)) => format!("{name:<18}{going} {}", spoken(left)),
        (Outcome::Unaged, None) => return None,
        (_, None) => format!("{name:<18}{over}"),
    })
}

fn spoken(time: Duration) -> String {
    match time.as_secs_f64().round() as u64 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
    }
}

fn open(commands: &mut Commands, title: String, lines: &[String]) {
    let node = Node {
        margin: UiRect::all(Val::Auto),
        flex_direction: FlexDirection::Column,
        row_gap: px(14),
        padding: px(24).all(),
        border: px(2).all(),
        border_radius: BorderRadius::all(px(10)),
        ..default()
    };
    commands.spawn((
        Panel,
        node,
        BackgroundColor(Color::srgb(0.05, 0.06, 0.09)),
        BorderColor::all(GOLD),
        children![
            label(title, 22.0, GOLD),
            label(lines.join("\n"), 16.0, Color::WHITE),
            label("P to play on", 14.0, GREY),
        ],
    ));
}
