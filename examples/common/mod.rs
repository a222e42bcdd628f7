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

/// Plays, and moves the wall clock along.
pub fn play(app: &mut App, length: Duration, frame: Duration) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    app.world_mut()
        .resource_mut::<Time<Virtual>>()
        .set_max_delta(frame);
    // A long frame would run hundreds of fixed steps.
    app.insert_resource(Time::<Fixed>::from_duration(frame));
    for _ in 0..length.as_nanos() / frame.as_nanos() {
        app.world_mut().resource_mut::<WallClock>().advance(frame);
        app.update();
    }
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
}
