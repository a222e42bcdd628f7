//! The cases of effects, rules and signals.

use std::time::Duration;

use crate::*;
use bevy::prelude::*;
use bevy_buffs::prelude::*;

use super::{Spread, for_each, messages, shuffled, spawn_empty};

const EFFECTS: &str = r#"(
    stats: {"s": ()},
    effects: {
        "bleed": (duration: "1h", per_source: true, tick: (every: 1)),
        "leech": (duration: "1h", per_source: true, tick: (every: 1), ends_with_source: true),
        "plain": (duration: 1, stacking: Separate),
        "modifying": (duration: 1, stacking: Separate, modifiers: [(stat: "s", op: Flat(1))]),
        "listener": (duration: "1h", stacking: Separate, on: [(when: Signal("hit"), do: [Adjust("listener", Lengthen(1)), Emit("heard")])]),
        "metronome": (duration: "permanent", tick: (every: 1), on: [(when: Ticked, do: [Emit("heard")])]),
    },
)"#;

fn boss() -> (App, Entity) {
    let mut app = app(buffs(EFFECTS));
    let boss = app.world_mut().spawn(Stats::default()).id();
    (app, boss)
}

fn attack(app: &mut App, boss: Entity, minions: &[Entity], id: &str) -> f64 {
    let time = for_each(app, minions, |commands, minion| {
        commands
            .entity(boss)
            .apply_effect(Apply::new(id).source(minion));
    });
    assert_eq!(count::<Effect>(app), minions.len());
    time
}

pub fn minions_apply(size: usize) -> f64 {
    let (mut app, boss) = boss();
    let minions = spawn_empty(&mut app, size);
    attack(&mut app, boss, &minions, "bleed")
}

pub fn minions_reapply(size: usize) -> f64 {
    let (mut app, boss) = boss();
    let minions = spawn_empty(&mut app, size);
    attack(&mut app, boss, &minions, "bleed");
    attack(&mut app, boss, &shuffled(minions), "bleed")
}

pub fn minions_die(size: usize, id: &str, left: usize) -> f64 {
    let (mut app, boss) = boss();
    let minions = spawn_empty(&mut app, size);
    attack(&mut app, boss, &minions, id);
    let time = for_each(&mut app, &shuffled(minions), |commands, it| {
        commands.entity(it).despawn()
    });
    let world = app.world_mut();
    let sources = Vec::from_iter(world.query::<&Effect>().iter(world).map(Effect::source));
    assert_eq!(sources, vec![None; left]);
    time
}

/// Each ends at an instant of its own.
pub fn start_and_end(size: usize, id: &str) -> f64 {
    let (mut app, boss) = boss();
    let mut boss = app.world_mut().entity_mut(boss);
    nanos(|| {
        for seconds in 1..=size as u64 {
            let apply = Apply::new(id).duration(Duration::from_secs(seconds));
            boss.apply_effect(apply.magnitude(1.0 + seconds as f64 / 7.0))
                .unwrap();
        }
        assert_eq!(
            boss.age(Duration::from_hours(5)).unwrap().changes.len(),
            size
        );
    })
}

pub fn one_signal(size: usize) -> f64 {
    let (mut app, boss) = boss();
    let mut boss = app.world_mut().entity_mut(boss);
    (0..size).for_each(|_| _ = boss.apply_effect("listener").unwrap());
    let time = nanos(|| boss.signal("hit").unwrap());
    assert_eq!(messages::<Emitted>(&app), size);
    time
}

pub fn signals(size: usize, spread: Spread) -> f64 {
    let mut app = app(buffs(EFFECTS));
    let actors = spread.actors(size, || {
        let mut actor = app.world_mut().spawn(Stats::default());
        actor.apply_effect("listener").unwrap();
        actor.id()
    });
    let time = for_each(&mut app, &actors, |commands, it| {
        _ = commands.entity(it).signal("hit")
    });
    assert_eq!(messages::<Emitted>(&app), size);
    time
}

pub fn ticking_rules(size: usize) -> f64 {
    let (mut app, boss) = boss();
    let mut boss = app.world_mut().entity_mut(boss);
    boss.apply_effect("metronome").unwrap();
    let time = nanos(|| _ = boss.advance(Duration::from_secs(size as u64)).unwrap());
    assert_eq!(messages::<Emitted>(&app), size);
    time
}
