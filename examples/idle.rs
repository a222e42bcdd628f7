//! A mine runs through the night, and the coffee that doubles its work wears off partway.
//!
//! The snapshot is embedded in the game's own save. The gold and the state that paid it are then
//! always saved together, so no payout is lost or paid twice.

mod common;

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Resource)]
struct Gold(f64);

#[derive(Serialize, Deserialize)]
struct GameSave {
    gold: f64,
    buffs: Snapshot,
}

fn main() -> Result {
    let evening = WallTime::from_unix(Duration::from_secs(1_800_000_000));
    let mut app = open_game(evening)?;
    common::play(&mut app, Duration::from_mins(1), Duration::from_millis(100));
    let gold = app.world().resource::<Gold>().0;
    println!("Evening: a minute of mining, on an hour of coffee, has made {gold} gold.");
    let buffs = Snapshot::capture(app.world())?;
    let saved = serde_json::to_string(&GameSave { gold, buffs })?;
    let closed = app.world().resource::<WallClock>().now().ok_or("no time")?;
    drop(app);

    let mut app = open_game(closed + Duration::from_hours(8))?;
    let save: GameSave = serde_json::from_str(&saved)?;
    save.buffs.restore(app.world_mut(), Restore::Aged)?;
    app.insert_resource(Gold(save.gold))
        .add_observer(|tick: On<EffectTicked>| {
            println!(
                "  the {} paid {} times, {} gold in all",
                tick.id, tick.count, tick.amount
            );
        })
        .add_observer(|end: On<EffectEnded>| {
            if end.reason == EndReason::AgedOut {
                println!("  the {} wore off", end.id);
            }
        })
        .add_observer(|away: On<AwayReport>, gold: Res<Gold>| {
            println!(
                "After {} hours away you have {} gold.",
                away.away.as_secs() / 3600,
                gold.0
            );
        });
    println!("Morning:");
    app.update();
    Ok(())
}

fn open_game(now: WallTime) -> Result<App> {
    common::start(BuffsPlugin::default().load("idle.buffs.ron"), |app| {
        app.insert_resource(WallClock::manual(now))
            .insert_resource(Gold(0.0))
            .add_observer(|tick: On<EffectTicked>, mut gold: ResMut<Gold>| gold.0 += tick.amount)
            .add_observer(|ready: On<ActorReady>, mut commands: Commands| {
                if !ready.restored {
                    commands
                        .entity(ready.entity)
                        .apply_effect("mine")
                        .apply_effect("coffee");
                }
            });
        app.world_mut()
            .spawn((SaveKey::new("camp"), Stats::default()));
    })
}
