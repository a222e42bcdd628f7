//! A headless app on manual time, so that the terminal examples need not wait.

use std::{thread, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::prelude::*;

/// Starts the app and returns when the definitions have loaded. No time passes meanwhile.
pub fn start(buffs: BuffsPlugin, setup: impl FnOnce(&mut App)) -> Result<App> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), buffs))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    setup(&mut app);
    loop {
        app.update();
        if app.world().resource::<Definitions>().is_loaded() {
            return Ok(app);
        }
        let mut refusals = app
            .world_mut()
            .resource_mut::<Messages<DefinitionsRefused>>();
        if let Some(refusal) = refusals.drain().next() {
            return Err(refusal.error.into());
        }
        thread::sleep(Duration::from_millis(1));
    }
}

/// Plays ten frames a second, and moves the wall clock along.
pub fn play(app: &mut App, seconds: u32) {
    let frame = Duration::from_millis(100);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    for _ in 0..seconds * 10 {
        app.world_mut().resource_mut::<WallClock>().advance(frame);
        app.update();
    }
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
}
