//! Floating numbers and flashes. A `Countdown` fades each one and then despawns it.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::field::{Layer, sprite};

/// Text that floats up from an entity.
#[derive(Event)]
pub struct Shout {
    over: Entity,
    text: String,
    color: Color,
}

impl Shout {
    pub fn new(over: Entity, text: impl Into<String>, color: Color) -> Self {
        let text = text.into();
        Self { over, text, color }
    }
}

#[derive(Component)]
struct Flash;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (float, fade)).add_observer(shout);
}

pub fn flash(server: &AssetServer, at: Vec2, radius: f32, color: Color) -> impl Bundle {
    let glow = Sprite {
        color,
        ..sprite(server, "glow", radius * 2.0)
    };
    let life = Countdown::once(Duration::from_millis(450)).with_despawn();
    (Flash, life, glow, Layer::Air.at(at))
}

fn shout(
    shout: On<Shout>,
    bodies: Query<&Transform>,
    mut count: Local<u8>,
    mut commands: Commands,
) {
    let Ok(body) = bodies.get(shout.over) else {
        return;
    };
    // Left, middle and right in turn, so that numbers do not cover each other.
    *count = (*count + 1) % 3;
    let offset = Vec2::new(f32::from(*count) * 16.0 - 16.0, 30.0);
    commands.spawn((
        Text2d::new(&shout.text),
        TextFont::from_font_size(18.0),
        TextColor(shout.color),
        Countdown::once(Duration::from_millis(1100)).with_despawn(),
        Layer::Air.at(body.translation.xy() + offset),
    ));
}

fn float(texts: Query<(&Countdown, &mut Transform, &mut TextColor)>, time: Res<Time>) {
    for (life, mut transform, mut color) in texts {
        transform.translation.y += 45.0 * time.delta_secs();
        color.set_alpha(1.0 - life.progress().powi(3));
    }
}

fn fade(flashes: Query<(&Countdown, &mut Transform, &mut Sprite), With<Flash>>) {
    for (life, mut transform, mut sprite) in flashes {
        transform.scale = Vec3::splat(0.6 + 0.5 * life.progress().sqrt());
        sprite.color.set_alpha(1.0 - life.progress());
    }
}
