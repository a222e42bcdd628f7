use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::{
    field::{Layer, REACH, sprite, walk},
    health::{Died, Health},
    hero::Hero,
    playing,
    sparks::flash,
};

const MOST_SLIMES: usize = 14;
const BODY: f32 = 36.0;

#[derive(Component)]
pub struct Slime;

/// `bevy_buffs` keeps this on whoever has an effect with the tag "stun".
#[derive(Component, Default)]
pub struct Stunned;

#[derive(Component)]
struct Nest;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, dig_nests)
        .add_systems(Update, (chase, tint).run_if(playing))
        .add_observer(burst);
}

fn dig_nests(mut commands: Commands, server: Res<AssetServer>) -> Result {
    for (name, side, seconds) in [
        ("west nest", Vec2::new(-1.0, -1.0), 3),
        ("east nest", Vec2::ONE, 4),
    ] {
        let spawner = PeriodicSpawner::every(Duration::from_secs(seconds))?.with_rate("spawn_rate");
        let body = (
            sprite(&server, "nest", 84.0),
            Layer::Ground.at(side * (REACH - 60.0)),
        );
        commands
            .spawn((Nest, SaveKey::new(name), Stats::default(), spawner, body))
            .observe(hatch);
    }
    Ok(())
}

fn hatch(
    due: On<SpawnDue>,
    nests: Query<&Transform>,
    slimes: Query<(), With<Slime>>,
    server: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    let at = Layer::Bodies.at(nests.get(due.entity)?.translation.xy());
    for _ in (slimes.count()..MOST_SLIMES).take(due.count as usize) {
        let stats = Stats::default()
            .with_base("speed", 85.0)
            .with_base("strength", 0.0);
        let body = (sprite(&server, "slime", 44.0), at);
        // Slimes are not saved, but they do age with the rest when the game is suspended.
        let actor = (stats, Cooldowns::default(), OfflineDecay::default());
        commands.spawn((Slime, Health::default(), actor, body));
    }
    Ok(())
}

fn chase(
    mut slimes: Query<(Entity, &mut Transform, &Stats, Has<Stunned>), With<Slime>>,
    hero: Single<(Entity, &Transform), (With<Hero>, Without<Slime>)>,
    time: Res<Time>,
    mut cooldowns: CooldownsMut,
    mut commands: Commands,
) -> Result {
    let crowd = Vec::from_iter(slimes.iter().map(|(_, at, ..)| at.translation.xy()));
    for (slime, mut transform, stats, stunned) in &mut slimes {
        let here = transform.translation.xy();
        let way = hero.1.translation.xy() - here;
        let jostling = crowd.iter().filter(|other| other.distance(here) < BODY);
        let mut heading: Vec2 = jostling
            .map(|other| (here - other).normalize_or_zero())
            .sum();
        if way.length() > BODY {
            heading += way.normalize();
        } else if !stunned && cooldowns.try_use(slime, "bite").is_ok() {
            commands
                .entity(hero.0)
                .apply_effect(Apply::new("poison").source(slime));
        }
        let distance = stats.get("speed")? as f32 * time.delta_secs();
        walk(&mut transform, heading.clamp_length_max(1.0) * distance);
        let wobble = if stunned {
            0.0
        } else {
            0.07 * (time.elapsed_secs() * 8.0 + here.x * 0.02).sin()
        };
        transform.scale = Vec3::new(1.0 + wobble, 1.0 - wobble, 1.0);
    }
    Ok(())
}

fn tint(slimes: Query<(Entity, &mut Sprite, Has<Stunned>), With<Slime>>, effects: EffectsRef) {
    for (slime, mut sprite, stunned) in slimes {
        sprite.color = match (stunned, effects.has_effect(slime, "venom")) {
            (true, _) => Color::srgb(1.9, 1.0, 0.5),
            (_, true) => Color::srgb(1.4, 0.55, 2.4),
            _ => Color::WHITE,
        };
    }
}

fn burst(
    died: On<Died>,
    slimes: Query<&Transform, With<Slime>>,
    nests: Query<Entity, With<Nest>>,
    mut hero: Single<(Entity, &mut Hero)>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let Ok(transform) = slimes.get(died.entity) else {
        return;
    };
    hero.1.kills += 1;
    commands.spawn(flash(
        &server,
        transform.translation.xy(),
        34.0,
        Color::srgb(0.5, 0.9, 0.4),
    ));
    commands.entity(died.entity).despawn();
    commands.entity(hero.0).apply_effect("bloodlust");
    nests
        .iter()
        .for_each(|nest| _ = commands.entity(nest).apply_effect("stirred"));
}
