//! A camp buys mines in the evening, and they work through the night. The coffee that doubles their work wears off
//! partway. The plugin keeps the save, with the game's own diary in it, and works out every price and rate.

mod common;

use std::{path::Path, time::Duration};

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Diary {
    nights: u32,
}

fn main() -> Result {
    let folder = tempfile::tempdir()?;
    let evening = WallTime::from_unix(Duration::from_secs(1_800_000_000));
    println!("Evening:");
    let mut app = open_game(folder.path(), evening)?;
    app.world_mut()
        .start_new_game("camp.ron")
        .spawn((SaveKey::new("camp"), ActorKind::new("camp")));
    app.update();
    go_shopping(app.world_mut())?;
    common::play(&mut app, Duration::from_mins(1), Duration::from_millis(100));
    app.world_mut().close_slot();

    println!("Morning:");
    let mut app = open_game(folder.path(), evening + Duration::from_mins(481))?;
    let summary = app
        .world()
        .resource::<SaveSlots>()
        .summary("camp.ron")
        .ok_or("there is no save")?;
    println!("  the menu says: played for {:?}", summary.played);
    app.world_mut().open_slot("camp.ron").spawn_saved(());
    app.update();
    go_shopping(app.world_mut())
}

fn open_game(folder: &Path, now: WallTime) -> Result<App> {
    common::start(BuffsPlugin::default().load("idle.buffs.ron"), |app| {
        app.add_plugins(SaveFilePlugin::in_folder(folder))
            .insert_resource(WallClock::manual(now))
            .init_resource::<Diary>()
            .register_saved_resource::<Diary>("diary")
            .add_observer(welcome_back)
            .add_observer(|bought: On<Purchased>| {
                println!(
                    "  bought {} mines for {} nuggets",
                    bought.count, bought.paid[0].1
                )
            });
    })
}

fn welcome_back(report: On<ReturnReport>, mut diary: ResMut<Diary>) {
    diary.nights += 1;
    println!(
        "  night {}: {} hours have brought {} nuggets",
        diary.nights,
        report.away.as_secs() / 3600,
        report.pools[0].gained
    );
}

fn go_shopping(world: &mut World) -> Result {
    let camp = world
        .query_filtered::<Entity, With<SaveKey>>()
        .single(world)?;
    world.entity_mut(camp).buy("mine", Quantity::Most)?;
    Ok(world.run_system_cached_with::<_, (), _, _>(advise, camp)?)
}

fn advise(In(camp): In<Entity>, economy: Economy) -> Result {
    let (income, next) = (
        economy.income(camp, "nuggets")?,
        economy.price(camp, "mine")?,
    );
    let wait = next.wait().ok_or("it is out of reach")?.as_secs();
    println!(
        "  they make {} a second; the next costs {}, and is {wait}s away",
        income.per_second, next.costs[0].amount
    );
    Ok(())
}
