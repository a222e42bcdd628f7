//! Absences of many buildings under one account.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

use crate::saves::START;

const COLONY: &str = r#"(
    links: ["owner"],
    stats: {"boost": (base: 1)},
    pools: {"gold": (), "ore": (start: 1e9), "bars": ()},
    effects: {
        "booster": (duration: 30, modifiers: [(stat: "boost", op: PercentMult(1))]),
        "mint": (duration: "permanent", offline: Run, tick: (every: 1, rate: "owner.boost", fills: "owner.gold")),
        "smelt": (duration: "permanent", offline: Run, tick: (every: 1), on: [
            (when: Ticked, cost: {"owner.ore": 3}, do: [Gain("owner.bars", 1)]),
        ]),
    },
)"#;

pub fn run() {
    for buildings in [100, 1000] {
        for (name, seconds) in [("a minute", 60), ("a year", 365 * 86_400)] {
            // The booster doubles the first half minute.
            let time = away(
                buildings,
                "mint",
                seconds,
                ("gold", buildings * (seconds + 30)),
            );
            println!(
                "{name} away with {buildings} buildings that pay one account: {:.2} ms",
                time / 1e6
            );
        }
    }
    for buildings in [1, 100, 1000] {
        let ticks = 1_000_000;
        let time = away(buildings, "smelt", ticks / buildings, ("bars", ticks));
        println!(
            "a million ticks of {buildings} smelters at one store: {:.1} million a second",
            ticks as f64 / time * 1e3
        );
    }
}

/// The median time of the frame that returns, in nanoseconds.
fn away(buildings: u64, effect: &str, seconds: u64, (pool, expected): (&str, u64)) -> f64 {
    let sample = |_| {
        let mut app = app(buffs(COLONY)
            .work_budget(None)
            .absence_threshold(Duration::from_secs(1)));
        app.insert_resource(WallClock::manual(START))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        let actor = || (Stats::default(), OfflineDecay::uncapped());
        let account = app
            .world_mut()
            .spawn((actor(), Pools::new(["gold", "ore", "bars"])))
            .id();
        let all = Vec::from_iter((0..buildings).map(|_| {
            app.world_mut()
                .spawn((actor(), Links::new([("owner", account)])))
                .id()
        }));
        app.update();
        let world = app.world_mut();
        world.entity_mut(account).apply_effect("booster").unwrap();
        all.into_iter()
            .for_each(|building| _ = world.entity_mut(building).apply_effect(effect).unwrap());
        app.update();
        app.world_mut()
            .resource_mut::<WallClock>()
            .advance(Duration::from_secs(seconds));
        let time = nanos(|| app.update());
        let earned = app
            .world()
            .get::<Pools>(account)
            .unwrap()
            .get(pool)
            .unwrap();
        assert_eq!(earned.value(), expected as f64);
        time
    };
    median((0..7).map(sample).collect())
}
