//! What all actors share: their commands, their kind and their speed.
//!
//! An actor is any entity with effects, stats, pools, cooldowns or timers. [`ActorKind`] gives it those of
//! a kind in the definitions, and [`ActorCommandsExt`] changes them. One that is being restored is not
//! [ready](IsReady) yet, and its commands wait.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     pools: {"health": (max: 80)},
//!     kinds: {"ogre": (pools: ["health"])},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
//! # app.insert_resource(WallClock::manual(WallTime::from_unix(Duration::from_secs(1_800_000_000))));
//! let mut ogre = app.world_mut().spawn(ActorKind::new("ogre"));
//! ogre.drain_pool("health", 30.0)?;
//! assert_eq!(ogre.get::<Pools>().unwrap().get("health")?.value(), 50.0);
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::{
    ecs::{
        ActorKind, KindEffects, OnWallClock, SpawnOrder, TimeScale,
        command::{ActorCommandsExt, Combat},
        reaction::IsReady,
    },
    error::Unavailable,
    event::{LoopStopped, MissingDefinition},
};
