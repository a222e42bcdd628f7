//! What goes by the wall clock, and time between steps.

mod chains;
mod counted;
mod holds;
mod resets;
mod suspension;
mod wall_actors;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{Game, plugin, time};

/// Runs a test with ticking in `PreUpdate` and in `FixedUpdate`. Actors have every pool, and the clock
/// starts on Friday 2027-01-15, at 08:00 UTC.
fn in_both_schedules(
    definitions: &'static str,
    setup: fn(BuffsPlugin) -> BuffsPlugin,
    test: impl Fn(&mut Game),
) {
    for is_fixed in [false, true] {
        println!("in FixedUpdate: {is_fixed}");
        let game = Game::custom(move |app| {
            let buffs = setup(plugin(definitions));
            if is_fixed {
                app.add_plugins(buffs.in_schedule(FixedUpdate))
                    .insert_resource(Time::<Fixed>::from_duration(time("50ms")));
            } else {
                app.add_plugins(buffs);
            }
        });
        test(&mut game.with_all_pools());
    }
}

fn plain(plugin: BuffsPlugin) -> BuffsPlugin {
    plugin
}

const ENERGY: &str = r#"(
    pools: {"energy": (max: 1e6, start: 0, regen: 1, per: 10)},
    effects: {"crop": (duration: 30, tick: (every: 10)), "combo": (duration: "1h", offline: Drop)},
    cooldowns: {"chest": (duration: 30)},
)"#;
