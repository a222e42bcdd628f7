//! Exact copies of actors: for an undo, a preview or a forecast.
//!
//! A [`Checkpoint`] can be put back. A [`Trial`] shows what would happen, and leaves the world alone.
//! [The manual](crate::manual::checkpoints) explains both.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*};
//! let definitions = r#"(
//!     pools: {"health": (max: 100)},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # let world = app.world_mut();
//! let hero = world.spawn(Pools::new(["health"])).id();
//! # world.entity_mut(hero).drain_pool("health", 0.0)?;
//! let checkpoint = Checkpoint::capture(world);
//! world.entity_mut(hero).drain_pool("health", 30.0)?;
//! checkpoint.load(world);
//! assert!(world.get::<Pools>(hero).unwrap().get("health")?.is_full());
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::ecs::{
    checkpoint::Checkpoint,
    trial::{Forecast, Trial, TrialActor, Trials},
};
