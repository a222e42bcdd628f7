//! A pet is left alone for a night. All its logic is in `assets/pet.buffs.ron`.

#[expect(dead_code, reason = "no time is played here")]
mod common;

use std::{path::Path, time::Duration};

use bevy::prelude::*;
use bevy_buffs::prelude::*;

fn main() -> Result {
    let folder = tempfile::tempdir()?;
    let save = folder.path().join("save.ron");
    let evening = WallTime::from_unix(Duration::from_secs(1_800_000_000));

    println!("In the evening you adopt a fox.");
    let (mut app, fox) = open(&save, evening)?;
    for _ in 0..3 {
        match app.world_mut().entity_mut(fox).use_cooldown("fetch") {
            Ok(()) => println!("You play fetch."),
            Err(why) => println!("It is too tired to play: {why}."),
        }
    }
    print_pet(app.world(), fox);
    app.world_mut().write_message(AppExit::Success);
    app.update();

    println!("\n... the game is closed for eight hours ...\n");
    let (mut app, fox) = open(&save, evening + Duration::from_hours(8))?;
    print_pet(app.world(), fox);
    println!("You bring breakfast.");
    app.world_mut().entity_mut(fox).apply_effect("breakfast")?;
    print_pet(app.world(), fox);
    Ok(())
}

fn open(save: &Path, now: WallTime) -> Result<(App, Entity)> {
    let mut app = common::start(BuffsPlugin::default().load("pet.buffs.ron"), |app| {
        app.add_plugins(SaveFilePlugin::new(save))
            .insert_resource(WallClock::manual(now))
            .add_observer(print_report);
    })?;
    let fox = app
        .world_mut()
        .spawn((SaveKey::new("fox"), ActorKind::new("fox")))
        .id();
    app.update();
    Ok((app, fox))
}

fn print_report(report: On<AwayReport>) {
    println!("While you were away:");
    for pool in &report.pools {
        println!("  {} went from {} to {}", pool.id, pool.before, pool.after);
    }
    for payout in &report.payouts {
        println!("  {} earned {}", payout.id, payout.amount);
    }
}

fn print_pet(world: &World, pet: Entity) {
    let pools = world.get(pet).into_iter().flat_map(Pools::iter);
    let pools = Vec::from_iter(pools.map(|(id, pool)| format!("{id} {}", pool.value().floor())));
    let instances = world.get::<Effects>(pet).into_iter().flatten();
    let effects = instances.filter_map(|&instance| world.get::<Effect>(instance));
    let effects = Vec::from_iter(effects.map(|effect| effect.id().as_str()));
    println!(
        "The fox is {}. It has {}.",
        effects.join(", "),
        pools.join(", ")
    );
}
