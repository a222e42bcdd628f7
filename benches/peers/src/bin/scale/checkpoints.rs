//! What a rollback and a preview cost.

use std::hint::black_box;

use bevy::{ecs::system::SystemState, prelude::*};
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

const MATCH: &str = r#"(
    stats: {"damage": (base: 1), "armor": (base: 25)},
    pools: {"health": (max: 1e9)},
    hits: {"damage": (drains: "health", amount: "hit.amount * other.damage * 100 / (100 + armor)")},
    effects: {
        "poison": (duration: "1h", tick: (every: 1, drains: "health")),
        "burn": (duration: "1h", tick: (every: 2, drains: "health")),
        "bleed": (duration: "1h", on: [(when: Dealing("damage"), chance: 0.25, do: [SetHit("2 * hit.amount")])]),
        "frost": (duration: "1h", modifiers: [(stat: "armor", op: Flat(5))]),
        "curse": (duration: "1h", modifiers: [(stat: "damage", op: PercentAdd(-0.1))]),
    },
)"#;

/// Their ticks are spread over the frames.
fn crowd(size: usize) -> (App, Vec<Entity>) {
    let (mut app, mut actors) = (app(buffs(MATCH)), Vec::new());
    for number in 0..size {
        let mut actor = app.world_mut().spawn((
            Stats::default(),
            Cooldowns::default(),
            Pools::new(["health"]),
        ));
        NAMES
            .into_iter()
            .for_each(|id| _ = actor.apply_effect(id).unwrap());
        actor.age(FRAME * (number % 120) as u32).unwrap();
        actors.push(actor.id());
    }
    app.update();
    (app, actors)
}

fn typical(mut work: impl FnMut()) -> f64 {
    median((0..101).map(|_| nanos(&mut work)).collect())
}

pub fn run() {
    for size in [1000, 10_000] {
        let (mut app, actors) = crowd(size);
        println!(
            "checkpoints of {size} actors with {} effects",
            size * PER_ACTOR
        );
        let checkpoint = Checkpoint::capture(app.world_mut());
        println!(
            "  save: {:.2} ms",
            typical(|| drop(Checkpoint::capture(app.world_mut()))) / 1e6
        );
        println!(
            "  checksum: {:.2} ms",
            typical(|| _ = black_box(checkpoint.checksum())) / 1e6
        );
        let replay = typical(|| {
            checkpoint.load(app.world_mut());
            (0..7).for_each(|_| app.update());
        });
        assert_ne!(
            Checkpoint::capture(app.world_mut()).checksum(),
            checkpoint.checksum()
        );
        println!("  load, and 7 frames: {:.2} ms", replay / 1e6);
        let mut state = SystemState::<Trials>::new(app.world_mut());
        let (trials, hit) = (
            state.get(app.world()).unwrap(),
            Hit::new("damage", 10.0).dealer(actors[0]),
        );
        let trial =
            typical(|| assert!(trials.begin().actor(actors[1]).hit(hit).unwrap().moved > 0.0));
        println!("  a trial of one hit: {:.1} us", trial / 1e3);
    }
}
