//! A cooldown with charges, a countdown, a grenade on a delay and a spawner, over eight seconds.

mod common;

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_buffs::{prelude::*, timer::countdown_finished};
use serde::{Deserialize, Serialize};

#[derive(Component)]
struct Hero;

#[derive(Component)]
struct Slime;

#[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
struct Explode {
    #[entities]
    entity: Entity,
    damage: u32,
}

fn main() -> Result {
    let buffs = BuffsPlugin::default().load("rpg.buffs.ron");
    let mut app = common::start(buffs.delayed_action::<Explode>("explode"), |app| {
        app.add_systems(Startup, spawn)
            .add_systems(Update, dash.run_if(countdown_finished::<Hero>))
            .add_observer(|ready: On<CooldownReady>, time: Res<Time>| {
                say(&time, format!("{} has {} charge", ready.id, ready.charges));
            })
            .add_observer(|_: On<SpawnDue>, slimes: Query<&Slime>, time: Res<Time>| {
                say(&time, format!("the nest hatches slime {}", slimes.count()));
            })
            .add_observer(
                |explode: On<Explode>, mut commands: Commands, time: Res<Time>| {
                    say(
                        &time,
                        format!("the grenade explodes for {}", explode.damage),
                    );
                    commands.entity(explode.entity).despawn();
                },
            );
    })?;
    common::play(&mut app, Duration::from_secs(8), Duration::from_millis(100));
    Ok(())
}

fn spawn(mut commands: Commands) -> Result {
    let impatience = Countdown::looping(Duration::from_millis(1300))?;
    commands.spawn((Hero, Cooldowns::default(), impatience));

    let nest = PeriodicSpawner::every(Duration::from_secs(2))?.with_total(3);
    commands.spawn((
        nest,
        Spawns::new(|| Slime),
        Transform::from_xyz(5.0, 0.0, 0.0),
    ));

    let entity = commands.spawn(Name::new("grenade")).id();
    let fuse = DelayedAction::new(Duration::from_millis(4500), Explode { entity, damage: 40 });
    commands.spawn((fuse, DelayedActionOf(entity)));
    Ok(())
}

fn dash(mut cooldowns: CooldownsMut, hero: Single<Entity, With<Hero>>, time: Res<Time>) {
    match cooldowns.try_use(*hero, "dash") {
        Ok(()) => say(&time, "the hero dashes".into()),
        Err(why) => say(&time, format!("the hero cannot: {why}")),
    }
}

fn say(time: &Time, what: String) {
    println!("{:4.1}s  {what}", time.elapsed_secs());
}
