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

mod action;
mod countdown;
mod spawner;

pub use action::component::{
    DelayedAction, DelayedActionLateness, DelayedActionOf, DelayedActions, Payload,
};
pub(crate) use action::{
    component::cancel_unlisted_actions, kind::ActionKind, order::actions_in_order,
};
pub use countdown::component::{Countdown, CountdownFinished, countdown_finished};
pub(crate) use countdown::time::CountdownWalk;
pub(crate) use spawner::time::SpawnerWalk;
pub use spawner::{
    component::{PeriodicSpawner, SpawnDue, SpawnerPaused},
    spawns::Spawns,
};
