//! `bevy_buffs` has no notion of health. This is where its ticks become damage and healing.

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::sparks::Shout;

const BAR: Vec2 = Vec2::new(40.0, 5.0);

/// Counting the damage lets a buff to `max_health` raise the health with it.
#[derive(Component, Default)]
pub struct Health {
    damage: f64,
}

impl Health {
    /// The health left, and the most that there can be.
    pub fn of(&self, stats: &Stats) -> Result<(f64, f64)> {
        let most = stats.get("max_health")?;
        Ok(((most - self.damage).max(0.0), most))
    }
}

/// A negative amount heals.
#[derive(EntityEvent)]
pub struct Hurt {
    pub entity: Entity,
    pub amount: f64,
    pub color: Color,
}

#[derive(EntityEvent)]
pub struct Died {
    pub entity: Entity,
}

#[derive(Component)]
struct HealthBar;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (add_bars, fill_bars).run_if(definitions_loaded))
        .add_observer(tick)
        .add_observer(hurt);
}

fn tick(tick: On<EffectTicked>, definitions: Res<Definitions>, mut commands: Commands) {
    let tags = definitions
        .effect(tick.id)
        .map_or(&[][..], |effect| effect.tags());
    let (amount, color) = if tags.contains(&Tag::new("healing")) {
        (-tick.amount, Color::srgb(0.5, 1.0, 0.6))
    } else {
        (tick.amount, Color::srgb(0.85, 0.6, 1.0))
    };
    commands.trigger(Hurt {
        entity: tick.entity,
        amount,
        color,
    });
}

fn hurt(
    hurt: On<Hurt>,
    mut bodies: Query<(&mut Health, &Stats)>,
    mut commands: Commands,
) -> Result {
    let Ok((mut health, stats)) = bodies.get_mut(hurt.entity) else {
        return Ok(());
    };
    health.damage = (health.damage + hurt.amount).max(0.0);
    commands.trigger(Shout::new(
        hurt.entity,
        format!("{:+.0}", -hurt.amount),
        hurt.color,
    ));
    if health.of(stats)?.0 == 0.0 {
        commands.trigger(Died {
            entity: hurt.entity,
        });
    }
    Ok(())
}

fn add_bars(bodies: Query<Entity, Added<Health>>, mut commands: Commands) {
    for body in bodies {
        let back = Sprite::from_color(Color::srgba(0.0, 0.0, 0.0, 0.7), BAR + 2.0);
        let fill = Sprite::from_color(Color::srgb(0.9, 0.3, 0.35), BAR);
        commands.spawn((back, Transform::from_xyz(0.0, -31.0, 0.1), ChildOf(body)));
        commands.spawn((
            HealthBar,
            fill,
            Transform::from_xyz(0.0, -31.0, 0.2),
            ChildOf(body),
        ));
    }
}

fn fill_bars(
    bars: Query<(&ChildOf, &mut Transform), With<HealthBar>>,
    bodies: Query<(&Health, &Stats)>,
) -> Result {
    for (of, mut transform) in bars {
        let (health, stats) = bodies.get(of.parent())?;
        let (left, most) = health.of(stats)?;
        transform.scale.x = (left / most) as f32;
        transform.translation.x = (transform.scale.x - 1.0) * BAR.x / 2.0;
    }
    Ok(())
}
