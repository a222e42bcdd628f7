//! A hero drinks two potions, gets poisoned, and closes the game. Six minutes later it opens again.
//!
//! With `-- --real-clock` each run is one sitting: it keeps its save and uses the device's clock.

#[expect(dead_code, reason = "no time is played here")]
mod common;

use std::{env, path::Path, time::Duration};

use bevy::prelude::*;
use bevy_buffs::{offline::Timed, prelude::*};

#[derive(Component)]
struct Health(f64);

fn main() -> Result {
    if env::args().any(|argument| argument == "--real-clock") {
        let save = Path::new("saves/offline.ron");
        sitting(save, WallClock::device())?;
        println!(
            "\nRun this again later, or delete {} to start over.",
            save.display()
        );
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let save = folder.path().join("save.ron");
    let evening = WallTime::from_unix(Duration::from_secs(1_800_000_000));
    sitting(&save, WallClock::manual(evening))?;
    println!("\n... six minutes pass ...\n");
    sitting(&save, WallClock::manual(evening + Duration::from_mins(6)))
}

/// Opens the game, looks at the hero, and quits.
fn sitting(save: &Path, clock: WallClock) -> Result {
    let mut app = common::start(BuffsPlugin::default().load("rpg.buffs.ron"), |app| {
        app.add_plugins(SaveFilePlugin::new(save))
            .insert_resource(clock)
            .add_systems(Startup, spawn_hero)
            .add_observer(take_damage)
            .add_observer(print_report);
    })?;
    app.world_mut()
        .run_system_cached::<Result, _, _>(print_hero)??;
    app.world_mut().write_message(AppExit::Success);
    app.update();
    println!("Saved, and closed the game.");
    Ok(())
}

fn spawn_hero(mut commands: Commands) {
    let hero = (SaveKey::new("hero"), Stats::default(), Health(100.0));
    commands
        .spawn(hero)
        .observe(|ready: On<ActorReady>, mut commands: Commands| {
            if !ready.restored {
                println!("A new game: the hero drinks two potions, and a spider bites.");
                let mut hero = commands.entity(ready.entity);
                hero.apply_effect("potion")
                    .apply_effect("swiftness")
                    .apply_effect("poison");
            }
        });
}

fn take_damage(tick: On<EffectTicked>, mut health: Query<&mut Health>) -> Result {
    health.get_mut(tick.entity)?.0 -= tick.amount;
    Ok(())
}

fn print_report(report: On<AwayReport>, definitions: Res<Definitions>) {
    println!("While you were away for {}:", minutes(report.away));
    for change in &report.changes {
        if let Timed::Effect { id, .. } = change.what
            && let Some(effect) = definitions.effect(id)
        {
            match change.after {
                Some(left) => println!("  {} has {} left", effect.name(), minutes(left)),
                None => println!("  {} ran out", effect.name()),
            }
        }
    }
}

fn print_hero(hero: Single<(Entity, &Stats, &Health)>, effects: EffectsRef) -> Result {
    let (hero, stats, Health(health)) = *hero;
    println!(
        "Hero: strength {}, damage taken {}",
        stats.get("strength")?,
        100.0 - health
    );
    for (_, effect) in effects.iter(hero) {
        println!(
            "  {:<10} {}",
            effect.id(),
            minutes(effect.remaining().unwrap_or_default())
        );
    }
    Ok(())
}

fn minutes(time: Duration) -> String {
    format!("{}m {:02}s", time.as_secs() / 60, time.as_secs() % 60)
}
