//! Countdowns, delayed actions and spawners.
//!
//! They need no definitions, run on their actor's time, and are saved and aged with it. A [`Countdown`] sends
//! an event, a [`DelayedAction`] triggers one of the game's own, and a [`PeriodicSpawner`] says when to spawn.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default()));
//! let mut fuse = app.world_mut().spawn(Countdown::once(Duration::from_secs(3)));
//! fuse.advance(Duration::from_secs(1))?;
//! assert_eq!(fuse.get::<Countdown>().unwrap().remaining(), Duration::from_secs(2));
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::{
    ecs::timer::{
        DelayedAction, DelayedActionLateness, DelayedActionOf, DelayedActions, Payload,
        SpawnerPaused, Spawns, countdown_finished,
    },
    engine::timer::{Countdown, PeriodicSpawner},
    event::{CountdownFinished, SpawnDue},
};
