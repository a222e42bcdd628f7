//! How actors look. The `data` of their kinds and effects says.

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use serde::Deserialize;

use crate::{field::sprite, sparks::Shout};

const BAR: Vec2 = Vec2::new(40.0, 5.0);

#[derive(Deserialize)]
struct Look {
    icon: String,
    size: f32,
}

/// On an effect's entity. It multiplies the colours of the actor.
#[derive(Component, Clone, Deserialize)]
struct Tint(f32, f32, f32);

/// The effect's name floats up in this colour when it is applied.
#[derive(Deserialize)]
struct ShoutColor(f32, f32, f32);

#[derive(Component)]
struct HealthBar;

pub fn plugin(app: &mut App) {
    app.register_data::<Look>("look")
        .register_data::<ShoutColor>("shout")
        .register_data_component::<Tint>("tint")
        .add_systems(Update, (dress, tint, fill_bars))
        .add_observer(shout_name);
}

fn dress(
    actors: Query<(Entity, &ActorKind), Without<Sprite>>,
    definitions: Res<Definitions>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    for (actor, kind) in actors {
        let Some(Look { icon, size }) = definitions.kind(kind.id()).and_then(|it| it.data()) else {
            continue;
        };
        let below = Transform::from_xyz(0.0, -size / 2.0 - 6.0, 0.1);
        let bar = (
            HealthBar,
            Sprite::from_color(Color::srgb(0.9, 0.3, 0.35), BAR),
            below,
        );
        commands
            .entity(actor)
            .try_insert((sprite(&server, icon, *size), children![bar]));
    }
}

/// The newest effect with a tint decides.
fn tint(actors: Query<(Option<&Effects>, &mut Sprite), With<ActorKind>>, tints: Query<&Tint>) {
    for (effects, mut sprite) in actors {
        let newest = tints.iter_many(effects.into_iter().flatten()).last();
        sprite.color = newest.map_or(Color::WHITE, |&Tint(r, g, b)| Color::srgb(r, g, b));
    }
}

fn fill_bars(bars: Query<(&ChildOf, &mut Transform), With<HealthBar>>, actors: Query<&Pools>) {
    for (of, mut transform) in bars {
        let health = actors
            .get(of.parent())
            .ok()
            .and_then(|pools| pools.get("health").ok());
        transform.scale.x = health.map_or(0.0, |health| health.fraction());
        transform.translation.x = (transform.scale.x - 1.0) * BAR.x / 2.0;
    }
}

fn shout_name(applied: On<EffectApplied>, definitions: Res<Definitions>, mut commands: Commands) {
    if let Some(effect) = definitions.effect(applied.id)
        && let Some(&ShoutColor(r, g, b)) = effect.data()
    {
        commands.trigger(Shout::new(
            applied.entity,
            effect.name(),
            Color::srgb(r, g, b),
        ));
    }
}
