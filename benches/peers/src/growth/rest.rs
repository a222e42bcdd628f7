//! The cases of delayed actions, gear, cooldowns and keys.

use std::time::Duration;

use crate::*;
use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_buffs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{for_each, numbered, shuffled, spawn_empty};

const SMALL: &str = r#"(stats: {"s": ()}, effects: {"bleed": (duration: "1h")})"#;

#[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
struct Ring(#[entities] Entity);

/// As many again wait between them.
pub fn delayed_actions(size: usize) -> f64 {
    let mut app = app(buffs(SMALL));
    let owner = app.world_mut().spawn_empty().id();
    for delay in [FRAME, Duration::from_hours(1)].repeat(size) {
        app.world_mut().spawn((
            DelayedAction::new(delay, Ring(owner)),
            DelayedActionOf(owner),
        ));
    }
    let time = nanos(|| app.update());
    assert_eq!(count::<DelayedAction<Ring>>(&mut app), size);
    time
}

fn geared(size: usize) -> (App, Entity, Vec<Entity>, f64) {
    let mut app = app(buffs(SMALL));
    let (actor, items) = (
        app.world_mut().spawn(Stats::default()).id(),
        spawn_empty(&mut app, size),
    );
    let time = for_each(&mut app, &items, |commands, item| {
        commands
            .entity(actor)
            .add_modifier(item, Modifier::new("s", Op::Flat(1.0)));
    });
    assert_eq!(stat(&app, actor), size as f64);
    (app, actor, items, time)
}

fn stat(app: &App, actor: Entity) -> f64 {
    app.world().get::<Stats>(actor).unwrap().get("s").unwrap()
}

pub fn add_gear(size: usize) -> f64 {
    geared(size).3
}

pub fn despawn_gear(size: usize) -> f64 {
    let (mut app, actor, items, _) = geared(size);
    let time = for_each(&mut app, &shuffled(items), |commands, it| {
        commands.entity(it).despawn()
    });
    assert_eq!(stat(&app, actor), 0.0);
    time
}

pub fn cooldowns(size: usize) -> f64 {
    let (mut app, names) = numbered("cooldowns", size, "(duration: 0.01)");
    let actor = app.world_mut().spawn(Cooldowns::default()).id();
    app.add_systems(Update, move |mut cooldowns: CooldownsMut| {
        names
            .iter()
            .for_each(|name| cooldowns.try_use(actor, name).unwrap());
    });
    app.update();
    nanos(|| app.update())
}

/// Actors that each have an effect from a keyed source, which has left.
fn keyed(size: usize) -> (App, Vec<Entity>) {
    let mut app = app(buffs(SMALL));
    let world = app.world_mut();
    let mut spawn = |key| world.spawn((SaveKey::new(key), KeepOnDespawn)).id();
    let pairs = (0..size).map(|it| (spawn(format!("actor {it}")), spawn(format!("source {it}"))));
    let (actors, sources): (Vec<_>, Vec<_>) = pairs.unzip();
    app.update();
    for (&actor, source) in actors.iter().zip(sources) {
        app.world_mut()
            .entity_mut(actor)
            .apply_effect(Apply::new("bleed").source(source))
            .unwrap();
        app.world_mut().despawn(source);
    }
    app.update();
    (app, actors)
}

pub fn spawn_keyed(size: usize) -> f64 {
    let (mut app, _) = keyed(size);
    let time = nanos(|| {
        for number in 0..size {
            app.world_mut()
                .spawn(SaveKey::new(format!("source {number}")));
        }
        app.update();
    });
    let world = app.world_mut();
    assert_eq!(
        world
            .query::<&Effect>()
            .iter(world)
            .filter_map(Effect::source)
            .count(),
        size
    );
    time
}

pub fn restore_each(size: usize) -> f64 {
    let (mut app, actors) = keyed(size);
    let time = nanos(|| {
        for actor in actors {
            let snapshot = Snapshot::capture_actor(app.world(), actor).unwrap();
            snapshot.restore(app.world_mut(), Restore::Unaged).unwrap();
        }
        app.update();
    });
    assert_eq!(count::<AwayReport>(&mut app), size);
    time
}
