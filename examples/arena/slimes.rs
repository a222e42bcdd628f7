use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{
    definition::{CooldownId, KindId},
    prelude::*,
};
use serde::Deserialize;

use crate::{
    IN_GAME, Screen,
    field::{Layer, REACH, walk},
    hero::Hero,
    playing,
    sparks::flash,
};

const MOST_SLIMES: usize = 12;
const BODY: f32 = 46.0;

#[derive(Component)]
pub struct Slime;

/// What a kind of slime uses on the hero.
#[derive(Deserialize)]
struct Attack(CooldownId);

/// The kinds that a nest hatches, in turn.
#[derive(Deserialize)]
struct Brood(Vec<KindId>);

#[derive(Component, Default)]
struct Nest {
    hatched: usize,
}

pub fn plugin(app: &mut App) {
    app.register_data::<Attack>("attack")
        .register_data::<Brood>("brood")
        .add_systems(OnEnter(Screen::Playing), dig_nests)
        .add_systems(Update, chase.run_if(playing));
}

fn dig_nests(mut commands: Commands) -> Result {
    for (name, side, seconds) in [("west nest", Vec2::NEG_ONE, 3), ("east nest", Vec2::ONE, 4)] {
        let spawner = PeriodicSpawner::every(Duration::from_secs(seconds))?.with_rate("spawn_rate");
        let actor = (ActorKind::new("nest"), SaveKey::new(name));
        let at = Layer::Ground.at(side * (REACH - 60.0));
        commands
            .spawn((Nest::default(), IN_GAME, actor, spawner, at))
            .observe(hatch);
    }
    Ok(())
}

fn hatch(
    due: On<SpawnDue>,
    mut nests: Query<(&mut Nest, &ActorKind, &Transform)>,
    slimes: Query<(), With<Slime>>,
    definitions: Res<Definitions>,
    mut commands: Commands,
) -> Result {
    let (mut nest, kind, transform) = nests.get_mut(due.entity)?;
    let brood = definitions
        .kind(kind.id())
        .and_then(|it| it.data::<Brood>());
    let room = MOST_SLIMES
        .saturating_sub(slimes.count())
        .min(due.count as usize);
    for &kind in brood
        .map_or(&[][..], |brood| &brood.0)
        .iter()
        .cycle()
        .skip(nest.hatched)
        .take(room)
    {
        nest.hatched += 1;
        // Slimes are not saved, but they do age with the rest when the game is suspended.
        let actor = (
            ActorKind::new(kind),
            Name::new(kind.as_str()),
            OfflineDecay::default(),
        );
        commands
            .spawn((
                Slime,
                IN_GAME,
                actor,
                Layer::Bodies.at(transform.translation.xy()),
            ))
            .observe(burst);
    }
    Ok(())
}

fn chase(
    mut slimes: Query<(Entity, &mut Transform, &Stats, &ActorKind), With<Slime>>,
    hero: Single<(Entity, &Transform), (With<Hero>, Without<Slime>)>,
    definitions: Res<Definitions>,
    time: Res<Time>,
    mut cooldowns: CooldownsMut,
) -> Result {
    let crowd = Vec::from_iter(slimes.iter().map(|(_, at, ..)| at.translation.xy()));
    for (slime, mut transform, stats, kind) in &mut slimes {
        let here = transform.translation.xy();
        let way = hero.1.translation.xy() - here;
        let jostling = crowd.iter().filter(|other| other.distance(here) < BODY);
        let mut heading: Vec2 = jostling
            .map(|other| (here - other).normalize_or_zero())
            .sum();
        if way.length() > BODY {
            heading += way.normalize();
        } else if way.length() < BODY * 0.8 {
            heading -= 2.0 * way.normalize_or_zero();
        } else if let Some(&Attack(attack)) = definitions.kind(kind.id()).and_then(|it| it.data()) {
            _ = cooldowns.try_use_on(slime, attack, hero.0);
        }
        let speed = stats.get("speed")? as f32;
        walk(
            &mut transform,
            heading.clamp_length_max(1.0) * speed * time.delta_secs(),
        );
        let wobble = speed / 1200.0 * (time.elapsed_secs() * 8.0 + here.x * 0.02).sin();
        transform.scale = Vec3::new(1.0 + wobble, 1.0 - wobble, 1.0);
    }
    Ok(())
}

fn burst(
    emptied: On<PoolEmptied>,
    slimes: Query<&Transform, With<Slime>>,
    nests: Query<Entity, With<Nest>>,
    mut hero: Single<&mut Hero>,
    server: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    let at = slimes.get(emptied.entity)?.translation.xy();
    hero.kills += 1;
    commands.spawn(flash(&server, at, 34.0, Color::srgb(0.5, 0.9, 0.4)));
    commands.entity(emptied.entity).despawn();
    nests
        .iter()
        .for_each(|nest| _ = commands.entity(nest).apply_effect("stirred"));
    Ok(())
}
