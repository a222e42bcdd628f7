//! The cases of links, hits and checkpoints.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::prelude::*;

use super::{Spread, for_each, messages};
use crate::*;

const WORLD: &str = r#"(
    links: ["owner"],
    stats: {"boost": (base: 1), "yield": (formula: "2 * owner.boost")},
    pools: {"gold": (), "health": (max: 1e9)},
    hits: {"damage": (drains: "health")},
    effects: {
        "mint": (duration: "permanent", tick: (every: 1, amount: "yield", fills: "owner.gold")),
        "thorns": (duration: "permanent", on: [(when: Took("melee"), do: [ToOther(Hit(kind: "damage", amount: 1))])]),
    },
)"#;

fn actors(size: usize, spread: Spread, effect: &str) -> (App, Entity, Vec<Entity>) {
    let mut app = app(buffs(WORLD).work_budget(None));
    let parts = || (Stats::default(), Pools::new(["gold", "health"]));
    let boss = app.world_mut().spawn(parts()).id();
    let actors = spread.actors(size, || {
        let mut actor = app.world_mut().spawn(parts());
        actor.apply_effect(effect).unwrap();
        actor.id()
    });
    app.update();
    (app, boss, actors)
}

/// With the time that the linking took.
fn colony(size: usize) -> (App, Entity, Vec<Entity>, f64) {
    let (mut app, owner, all) = actors(size, Spread::ManyActors, "mint");
    let time = for_each(&mut app, &all, |commands, it| {
        _ = commands.entity(it).link("owner", owner)
    });
    assert!(yields(&app, &all, 2.0));
    (app, owner, all, time)
}

fn yields(app: &App, actors: &[Entity], expected: f64) -> bool {
    actors
        .iter()
        .all(|&it| app.world().get::<Stats>(it).unwrap().get("yield") == Ok(expected))
}

pub fn link(size: usize) -> f64 {
    colony(size).3
}

pub fn follow_owner(size: usize) -> f64 {
    let (mut app, owner, all, _) = colony(size);
    let time = nanos(|| {
        app.world_mut()
            .entity_mut(owner)
            .set_base("boost", 3.0)
            .unwrap()
    });
    assert!(yields(&app, &all, 6.0));
    time
}

pub fn pay_owner(size: usize) -> f64 {
    let (mut app, owner, ..) = colony(size);
    let frame = Duration::from_millis(250);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    let time = nanos(|| (0..8).for_each(|_| app.update()));
    let gold = app
        .world()
        .get::<Pools>(owner)
        .unwrap()
        .get("gold")
        .unwrap();
    assert_eq!(gold.value(), 4.0 * size as f64);
    time
}

pub fn hits(size: usize, spread: Spread) -> f64 {
    let (mut app, boss, victims) = actors(size, spread, "thorns");
    let hit = Hit::new("damage", 10.0).tags(["melee"]).dealer(boss);
    let time = for_each(&mut app, &victims, |commands, it| {
        _ = commands.entity(it).hit(hit)
    });
    assert_eq!(messages::<HitLanded>(&app), 2 * size);
    time
}

pub fn checkpoint(size: usize) -> f64 {
    let (mut app, owner, all, _) = colony(size);
    let mut saved = None;
    let save = nanos(|| saved = Some(Checkpoint::capture(app.world_mut())));
    app.world_mut()
        .entity_mut(owner)
        .set_base("boost", 3.0)
        .unwrap();
    let load = nanos(|| saved.as_ref().unwrap().load(app.world_mut()));
    assert!(yields(&app, &all, 2.0));
    save + load
}
