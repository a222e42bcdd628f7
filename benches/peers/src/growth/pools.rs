//! The cases of pools and levels.

use std::time::Duration;

use crate::*;
use bevy::prelude::*;
use bevy_buffs::prelude::*;

use super::{Spread, for_each, messages, numbered};

const POOLS: &str = r#"(
    pools: {"health": (max: 1e6, regen: 1, levels: [(at_most: 0.5, effect: "hurt"), (at_most: 0.2, effect: "dying")])},
    effects: {
        "hurt": (duration: "permanent"),
        "dying": (duration: "permanent"),
        "bleed": (duration: "1h", stacking: Separate, tick: (every: 1, drains: "health")),
    },
)"#;

fn actors(size: usize, spread: Spread) -> (App, Vec<Entity>) {
    let mut app = app(buffs(POOLS));
    let actors = spread.actors(size, || app.world_mut().spawn(Pools::new(["health"])).id());
    (app, actors)
}

pub fn many_pools(size: usize) -> f64 {
    let (mut app, names) = numbered("pools", size, "(max: 100, regen: 1)");
    let actor = app.world_mut().spawn(Pools::new(&names)).id();
    app.update();
    let mut actor = app.world_mut().entity_mut(actor);
    nanos(|| {
        names
            .iter()
            .for_each(|name| assert_eq!(actor.drain_pool(name, 5.0), Ok(5.0)))
    })
}

pub fn drains(size: usize, spread: Spread) -> f64 {
    let (mut app, actors) = actors(size, spread);
    let time = for_each(&mut app, &actors, |commands, it| {
        _ = commands.entity(it).drain_pool("health", 1.0)
    });
    assert_eq!(messages::<PoolChanged>(&app), size);
    time
}

pub fn many_tickers(size: usize) -> f64 {
    let (mut app, actors) = actors(1, Spread::OneActor);
    let mut actor = app.world_mut().entity_mut(actors[0]);
    (0..size).for_each(|_| _ = actor.apply_effect("bleed").unwrap());
    let time = nanos(|| _ = actor.advance(Duration::from_secs(10)).unwrap());
    assert_eq!(messages::<PoolChanged>(&app), size);
    time
}

pub fn levels(size: usize, spread: Spread) -> f64 {
    let (mut app, actors) = actors(size, spread);
    let time = for_each(&mut app, &actors, |commands, it| {
        commands
            .entity(it)
            .set_pool("health", 1.0)
            .set_pool("health", 1e6);
    });
    assert_eq!(messages::<EffectEnded>(&app), size * 2);
    time
}
