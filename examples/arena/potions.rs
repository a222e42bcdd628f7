//! Potions turn up around the field, and fade if nobody drinks them.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::{
    IN_GAME, Screen,
    field::{Layer, REACH, sprite},
    hero::Hero,
    playing,
};

const STOCK: [(&str, &str); 3] = [
    ("antidote", "leaf"),
    ("swiftness", "wing"),
    ("potion", "potion"),
];

#[derive(Component)]
struct Potion(EffectId);

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Playing), open_shop)
        .add_systems(Update, drink.run_if(playing));
}

fn open_shop(mut commands: Commands) -> Result {
    commands
        .spawn((IN_GAME, PeriodicSpawner::every(Duration::from_secs(6))?))
        .observe(restock);
    Ok(())
}

fn restock(
    _: On<SpawnDue>,
    mut count: Local<usize>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let (effect, icon) = STOCK[*count % STOCK.len()];
    *count += 1;
    // Steps of the golden angle never come back to the same spot.
    let at = Vec2::from_angle(*count as f32 * 2.4) * REACH * 0.7;
    let mut halo = sprite(&server, "glow", 56.0);
    halo.color = Color::srgba(1.0, 0.95, 0.7, 0.25);
    commands.spawn((
        Potion(effect.into()),
        IN_GAME,
        Countdown::once(Duration::from_secs(15)).with_despawn(),
        sprite(&server, icon, 34.0),
        Layer::Ground.at(at),
        children![(halo, Transform::from_xyz(0.0, 0.0, -0.1))],
    ));
}

fn drink(
    potions: Query<(Entity, &Potion, &Transform)>,
    hero: Single<(Entity, &Transform), With<Hero>>,

    mut commands: Commands,
) {
    for (entity, &Potion(effect), transform) in potions {
        if transform.translation.xy().distance(hero.1.translation.xy()) < 38.0 {
            commands.entity(entity).despawn();
            commands.entity(hero.0).apply_effect(effect);
        }
    }
}
