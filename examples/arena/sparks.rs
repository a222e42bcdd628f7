//! Floating numbers and flashes. A `Countdown` fades each one and then despawns it.

use std::time::Duration;

use bevy::{prelude::*, sprite::Text2dShadow};
use bevy_buffs::prelude::*;

use crate::{
    IN_GAME,
    field::{Layer, sprite},
    hero::Hero,
};

const LETTER: Vec2 = Vec2::new(11.0, 20.0);
/// For this share of its life, a number takes in the next ones.
const GATHERING: f32 = 0.55;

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

/// A change of health, which floats up from an actor.
#[derive(Component)]
struct Number {
    over: Entity,
    amount: f64,
}

#[derive(Component)]
struct Flash;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, ((float, make_room).chain(), fade))
        .add_observer(shout)
        .add_observer(show_number);
}

pub fn flash(server: &AssetServer, at: Vec2, radius: f32, color: Color) -> impl Bundle {
    let glow = Sprite {
        color,
        ..sprite(server, "glow", radius * 2.0)
    };
    let life = Countdown::once(Duration::from_millis(450)).with_despawn();
    (Flash, IN_GAME, life, glow, Layer::Air.at(at))
}

fn floating(text: String, color: Color, over: &Transform) -> impl Bundle {
    (
        IN_GAME,
        Text2d(text),
        TextFont::from_font_size(18.0),
        TextColor(color),
        Text2dShadow {
            offset: Vec2::new(1.5, -1.5),
            color: Color::BLACK,
        },
        Countdown::once(Duration::from_millis(1200)).with_despawn(),
        Layer::Air.at(over.translation.xy() + Vec2::Y * 36.0),
    )
}

fn shout(shout: On<Shout>, bodies: Query<&Transform>, mut commands: Commands) {
    if let Ok(body) = bodies.get(shout.over) {
        commands.spawn(floating(shout.text.clone(), shout.color, body));
    }
}

fn show_number(
    hit: On<HitLanded>,
    numbers: Query<(&mut Number, &mut Text2d, &Countdown)>,
    bodies: Query<(&Transform, Has<Hero>)>,
    mut commands: Commands,
) {
    let (over, amount) = (
        hit.entity,
        if hit.kind == "heal" {
            hit.moved
        } else {
            -hit.moved
        },
    );
    if hit.moved < 0.5 {
        return;
    }
    for (mut number, mut text, life) in numbers {
        if number.over == over && number.amount * amount > 0.0 && life.progress() < GATHERING {
            number.amount += amount;
            return text.0 = format!("{:+.0}", number.amount);
        }
    }
    if let Ok((body, is_hero)) = bodies.get(over) {
        let color = match (amount > 0.0, is_hero) {
            (true, _) => Color::srgb(0.5, 1.0, 0.6),
            (false, true) => Color::srgb(1.0, 0.4, 0.4),
            (false, false) => Color::WHITE,
        };
        commands.spawn((
            Number { over, amount },
            floating(format!("{amount:+.0}"), color, body),
        ));
    }
}

/// Lifts each text above those below it that it would cover.
fn make_room(mut texts: Query<(&Text2d, &mut Transform)>) {
    let mut texts = Vec::from_iter(&mut texts);
    texts.sort_by(|a, b| a.1.translation.y.total_cmp(&b.1.translation.y));
    let mut taken = Vec::<Rect>::new();
    for (text, mut transform) in texts {
        let size = LETTER * Vec2::new(text.len() as f32 + 0.5, 1.0);
        let place =
            |transform: &Transform| Rect::from_center_size(transform.translation.xy(), size);
        while taken
            .iter()
            .any(|other| !other.intersect(place(&transform)).is_empty())
        {
            transform.translation.y += 2.0;
        }
        taken.push(place(&transform));
    }
}

fn float(
    texts: Query<(
        &Countdown,
        &mut Transform,
        &mut TextColor,
        &mut Text2dShadow,
    )>,
    time: Res<Time>,
) {
    for (life, mut transform, mut color, mut shadow) in texts {
        transform.translation.y += 45.0 * time.delta_secs();
        color.set_alpha(1.0 - life.progress().powi(4));
        shadow.color.set_alpha(color.alpha());
    }
}

fn fade(flashes: Query<(&Countdown, &mut Transform, &mut Sprite), With<Flash>>) {
    for (life, mut transform, mut sprite) in flashes {
        transform.scale = Vec3::splat(0.6 + 0.5 * life.progress().sqrt());
        sprite.color.set_alpha(1.0 - life.progress());
    }
}
