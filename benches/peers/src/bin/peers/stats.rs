//! The cases against bevy_gauge. Every actor has a strength of its own, and health derived from it.

use std::{hint::black_box, mem};

use bevy::{ecs::system::ScheduleSystem, prelude::*};
use bevy_buffs::{
    definition::StatId,
    prelude::{Modifier, Op, Stats},
};
use bevy_buffs_bench::*;
use bevy_gauge::{
    attribute_id::Interner,
    prelude::{self as gauge, Attributes, AttributesMut, AttributesPlugin, attributes},
};

use crate::Sample;

const PLAIN: f64 = 100.0;
const BOOSTED: f64 = 125.0;

#[derive(Resource, Default)]
struct Sum(f64);

fn our_app() -> App {
    let stats = r#"(stats: {"strength": (), "health": (base: 50, from: {"strength": 2.5})})"#;
    let mut app = app(buffs(stats));
    for _ in 0..ACTORS {
        app.world_mut()
            .spawn(Stats::default().with_base("strength", 20.0));
    }
    app
}

fn peer_app() -> App {
    let mut app = app(AttributesPlugin);
    for _ in 0..ACTORS {
        let stats = attributes! { "strength" => 20.0, "health" => "strength * 2.5 + 50.0" };
        app.world_mut().spawn(stats);
    }
    app
}

/// Times frames of a system that does its work `THINGS` times, and reads `each` every time.
fn sample<M>(
    mut app: App,
    each: f64,
    system: impl IntoScheduleConfigs<ScheduleSystem, M>,
) -> Sample {
    app.update();
    app.init_resource::<Sum>().add_systems(Update, system);
    Box::new(move || {
        let frame = nanos(|| app.update());
        assert_eq!(
            mem::take(&mut app.world_mut().resource_mut::<Sum>().0),
            each * THINGS as f64
        );
        frame / THINGS as f64
    })
}

pub fn our_modifier() -> Sample {
    let mut app = our_app();
    let ring = app.world_mut().spawn_empty().id();
    sample(
        app,
        BOOSTED + PLAIN,
        move |actors: Query<&mut Stats>, mut sum: ResMut<Sum>| {
            for mut stats in actors {
                for _ in 0..PER_ACTOR {
                    stats
                        .add_modifier(ring, Modifier::new("strength", Op::Flat(10.0)))
                        .unwrap();
                    sum.0 += stats.get("health").unwrap();
                    stats.remove_modifiers(ring);
                    sum.0 += stats.get("health").unwrap();
                }
            }
        },
    )
}

pub fn peer_modifier() -> Sample {
    let mut app = peer_app();
    let world = app.world_mut();
    world.flush();
    let actors = Vec::from_iter(
        world
            .query_filtered::<Entity, With<Attributes>>()
            .iter(world),
    );
    sample(
        app,
        BOOSTED + PLAIN,
        move |mut stats: AttributesMut, mut sum: ResMut<Sum>| {
            for &actor in &actors {
                for _ in 0..PER_ACTOR {
                    stats.add_modifier(actor, "strength", 10.0);
                    sum.0 += f64::from(stats.value(actor, "health"));
                    stats.remove_modifier(actor, "strength", &gauge::Modifier::Flat(10.0));
                    sum.0 += f64::from(stats.value(actor, "health"));
                }
            }
        },
    )
}

fn reading<C: Component>(app: App, read: impl Fn(&C) -> f64 + Send + Sync + 'static) -> Sample {
    sample(
        app,
        PLAIN,
        move |actors: Query<&C>, mut sum: ResMut<Sum>| {
            for stats in actors {
                sum.0 += (0..PER_ACTOR).map(|_| read(black_box(stats))).sum::<f64>();
            }
        },
    )
}

pub fn our_read() -> Sample {
    reading(our_app(), |stats: &Stats| {
        stats.get(black_box("health")).unwrap()
    })
}

pub fn peer_read() -> Sample {
    reading(peer_app(), |stats: &Attributes| {
        stats.value(black_box("health")).into()
    })
}

pub fn our_read_by_id() -> Sample {
    const HEALTH: StatId = StatId::new("health");
    reading(our_app(), |stats: &Stats| {
        stats.get(black_box(HEALTH)).unwrap()
    })
}

pub fn peer_read_by_id() -> Sample {
    let app = peer_app();
    let health = Interner::global().get_or_intern("health");
    reading(app, move |stats: &Attributes| {
        stats.get(black_box(health)).into()
    })
}

/// Ten operations. With a level of 4 and an armor of 8 it gives 3.5 times the strength, and 37.
const DAMAGE: &str =
    "(strength * 2.0 + level * 3.0) * (1.0 + armor / 16.0) + (strength + 38.0) / 2.0";
const STRENGTHS: [f32; PER_ACTOR] = [10.0, 20.0, 30.0, 40.0, 50.0];
const MEAN_DAMAGE: f64 = 3.5 * 30.0 + 37.0;

pub fn our_formula() -> Sample {
    let mut app = app(buffs(&format!(
        r#"(stats: {{"strength": (), "level": (base: 4), "armor": (base: 8), "damage": (formula: "{DAMAGE}")}})"#
    )));
    (0..ACTORS).for_each(|_| _ = app.world_mut().spawn(Stats::default()));
    sample(
        app,
        MEAN_DAMAGE,
        |actors: Query<&mut Stats>, mut sum: ResMut<Sum>| {
            for mut stats in actors {
                for strength in STRENGTHS {
                    stats.set_base("strength", strength.into()).unwrap();
                    sum.0 += stats.get("damage").unwrap();
                }
            }
        },
    )
}

pub fn peer_formula() -> Sample {
    let mut app = app(AttributesPlugin);
    let spawn = |_| {
        let stats =
            attributes! { "strength" => 0.0, "level" => 4.0, "armor" => 8.0, "damage" => DAMAGE };
        app.world_mut().spawn(stats).id()
    };
    let actors = Vec::from_iter((0..ACTORS).map(spawn));
    sample(
        app,
        MEAN_DAMAGE,
        move |mut stats: AttributesMut, mut sum: ResMut<Sum>| {
            for &actor in &actors {
                for strength in STRENGTHS {
                    stats.set_base(actor, "strength", strength);
                    sum.0 += f64::from(stats.value(actor, "damage"));
                }
            }
        },
    )
}
