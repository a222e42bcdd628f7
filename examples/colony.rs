//! A colony plays a night, and then spends the same night with the game closed. Both end alike.
//!
//! All its logic is in `assets/colony.buffs.ron`. This file spawns the actors, and prints them.

mod common;

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{pool::ShortNumber, prelude::*};

const NIGHT: Duration = Duration::from_hours(8);
const EVENING: WallTime = WallTime::from_unix(Duration::from_secs(1_800_000_000));
/// The key and the kind of each actor that works for the account, and uses the store.
const WORKERS: [(&str, &str); 6] = [
    ("mine", "mine"),
    ("smelter", "smelter"),
    ("cook", "cook"),
    ("Ada", "colonist"),
    ("Bo", "colonist"),
    ("Cy", "colonist"),
];

fn main() -> Result {
    let (mut app, actors) = open(EVENING, None)?;
    let saved = Snapshot::capture(app.world())?;
    common::play(&mut app, NIGHT, Duration::from_secs(4));
    let played = describe(app.world(), &actors);

    let (app, actors) = open(EVENING + NIGHT, Some(saved))?;
    let away = describe(app.world(), &actors);

    println!("\n{:<32}After 8 hours away", "After 8 hours of play");
    for (played, away) in played.iter().zip(&away) {
        println!("{played:<32}{away}");
    }
    if played != away {
        return Err("the two columns differ".into());
    }
    println!("The two columns are equal.");
    Ok(())
}

fn open(now: WallTime, saved: Option<Snapshot>) -> Result<(App, Vec<Entity>)> {
    let mut app = common::start(BuffsPlugin::default().load("colony.buffs.ron"), |app| {
        app.insert_resource(WallClock::manual(now))
            .add_observer(welcome_back);
    })?;
    let world = app.world_mut();
    if let Some(saved) = saved {
        saved.restore(world, Restore::Aged)?;
    }
    let [account, store] = ["account", "store"]
        .map(|kind| world.spawn((SaveKey::new(kind), ActorKind::new(kind))).id());
    let workers = WORKERS.map(|(key, kind)| {
        let links = Links::new([("owner", account), ("store", store)]);
        world
            .spawn((SaveKey::new(key), ActorKind::new(kind), links))
            .id()
    });
    app.update();
    Ok((app, [account, store].into_iter().chain(workers).collect()))
}

fn welcome_back(report: On<ReturnReport>) {
    println!(
        "Welcome back! In {} hours the colony has",
        report.away.as_secs() / 3600
    );
    for pool in &report.pools {
        println!(
            "  gained {} and lost {} {}",
            ShortNumber(pool.gained),
            ShortNumber(pool.lost),
            pool.id
        );
    }
}

/// A line for each pool and each effect, with every digit.
fn describe(world: &World, actors: &[Entity]) -> Vec<String> {
    let mut lines = Vec::new();
    for &actor in actors {
        let key = world
            .get::<SaveKey>(actor)
            .map(SaveKey::to_string)
            .unwrap_or_default();
        let pools = world.get(actor).into_iter().flat_map(Pools::iter);
        lines.extend(pools.map(|(id, pool)| format!("{key:<8}{id} {}", pool.value())));
        let instances = world.get::<Effects>(actor).into_iter().flatten();
        let effects = instances.filter_map(|&instance| world.get::<Effect>(instance));
        let effects = Vec::from_iter(
            effects
                .filter(|effect| effect.is_acting())
                .map(|effect| effect.id().as_str()),
        );
        lines.extend((!effects.is_empty()).then(|| format!("{key:<8}{}", effects.join(", "))));
    }
    lines
}
