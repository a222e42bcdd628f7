//! A day's absence of many pets.

use std::time::Duration;

use bevy::time::TimeUpdateStrategy;
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

use crate::saves::START;

/// It is hungry after six hours and starving after eight. Then each minute costs it health.
const PET: &str = r#"(
    stats: {"joy": (base: 10)},
    pools: {
        "food": (max: 100, regen: -12.5, per: "1h", offline: Run, levels: [(at_most: 0.25, effect: "hungry"), (at_most: 0, effect: "starving")]),
        "health": (max: 1000, offline: Run, levels: [(at_most: 0.5, effect: "ill")]),
    },
    effects: {
        "hungry": (duration: "permanent", modifiers: [(stat: "joy", op: Flat(-3))]),
        "starving": (duration: "permanent", offline: Run, tick: (every: "1m", amount: 1, drains: "health")),
        "ill": (duration: "permanent", modifiers: [(stat: "joy", op: PercentAdd(-0.5))]),
    },
)"#;

pub fn run() {
    let sample = |_| {
        let mut app = app(buffs(PET));
        app.insert_resource(WallClock::manual(START))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        for _ in 0..ACTORS {
            app.world_mut().spawn((
                Stats::default(),
                Pools::new(["food", "health"]),
                OfflineDecay::uncapped(),
            ));
        }
        app.update();
        app.world_mut()
            .resource_mut::<WallClock>()
            .advance(Duration::from_hours(24));
        let time = nanos(|| app.update());
        let world = app.world_mut();
        let mut pets = world.query::<(&Pools, &Stats)>();
        let starved = |(pools, stats): &(&Pools, &Stats)| {
            pools.get("health").unwrap().value() == 40.0 && stats.get("joy") == Ok(3.5)
        };
        assert_eq!(pets.iter(world).filter(starved).count(), ACTORS);
        time
    };
    let time = median((0..7).map(sample).collect()) / 1e6;
    println!("a day's absence of {ACTORS} pets: {time:.0} ms");
}
