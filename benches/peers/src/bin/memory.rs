//! Heap bytes for each effect and each actor, with Bevy's share and all spare capacity, and how they grow.
//!
//! A binary of its own, because the counting allocator slows the others down.

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

fn main() {
    let ticking = r#"(duration: "1h", tick: (every: 1))"#;
    let modifying = r#"(duration: "1h", modifiers: [(stat: "s0", op: Flat(1))])"#;
    for (kind, entry) in [("ticks", ticking), ("has a modifier", modifying)] {
        println!("an effect that {kind}: {:.0} bytes", effect_bytes(entry));
    }
    for declared in [1, 1000] {
        println!(
            "an actor, with {declared} stats and cooldowns declared: {:.0} bytes",
            actor_bytes(declared)
        );
    }
    println!("ten times the size, at the peak");
    let empty = bytes_at_peak(|| drop(app(buffs("()"))));
    for (name, size, work) in growth::CASES {
        let [small, large] = [size, size * 10].map(|size| bytes_at_peak(|| _ = work(size)) - empty);
        println!(
            "  {name:<50}{size:>5}: {:>7.0} kB, then {:>7.0} kB:{:>5.1}x",
            small / 1e3,
            large / 1e3,
            large / small
        );
    }
}

fn bytes_at_peak(work: impl FnOnce()) -> f64 {
    allocation_counter::measure(work).bytes_max as f64
}

fn declaring(count: usize) -> BuffsPlugin {
    let entries = Vec::from_iter((0..count).map(|n| format!("\"s{n}\": ()"))).join(", ");
    buffs(&format!(
        "(stats: {{ {entries} }}, cooldowns: {{ {entries} }})"
    ))
}

fn spawn_actors(app: &mut App) -> Vec<Entity> {
    let spawn = |_| {
        app.world_mut()
            .spawn((Stats::default(), Cooldowns::default()))
            .id()
    };
    let actors = (0..ACTORS).map(spawn).collect();
    app.update();
    actors
}

fn bytes_kept(work: impl FnOnce()) -> f64 {
    allocation_counter::measure(work).bytes_current as f64
}

/// The effects arrive over ten seconds, as in a game, and not all in one frame's queues.
fn effect_bytes(entry: &str) -> f64 {
    let effects = DefinitionSet::from_ron("effects", &five("effects", entry)).unwrap();
    let mut app = app(declaring(1).define(effects));
    let actors = spawn_actors(&mut app);
    let bytes = bytes_kept(|| {
        for group in actors.chunks(ACTORS.div_ceil(600)) {
            for (&actor, name) in group
                .iter()
                .flat_map(|actor| NAMES.map(|name| (actor, name)))
            {
                app.world_mut()
                    .entity_mut(actor)
                    .apply_effect(name)
                    .unwrap();
            }
            app.update();
        }
    });
    assert_eq!(count::<Effect>(&mut app), THINGS);
    bytes / THINGS as f64
}

fn actor_bytes(declared: usize) -> f64 {
    let mut app = app(declaring(declared));
    bytes_kept(|| drop(spawn_actors(&mut app))) / ACTORS as f64
}
