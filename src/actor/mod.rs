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

mod cache_version;
mod changed;
mod direct;
mod disabled;
mod events;
mod gate;
mod inherit;
mod kind;
mod log;
mod loop_guard;
mod phase;
mod reactions;
mod replica;
mod source;
mod spawn_order;
mod time_scale;
mod waiting;
mod wall_clock;

pub(crate) use cache_version::{BuiltAs, CacheVersion};
pub(crate) use changed::ChangedRows;
pub(crate) use direct::{ActorEdited, announce_direct_change};
pub(crate) use disabled::{QueryAll, WithDisabled, disables, is_disabled};
#[cfg(feature = "replicon")]
pub(crate) use events::Announced;
pub(crate) use events::{add_event, announce, announce_all, announce_each, is_observed};
pub(crate) use gate::{Available, Held, operate, run_or_wait, run_or_wait_as, submit};
pub use gate::{IsReady, Unavailable};
pub(crate) use inherit::{Inheritance, inherit_from};
pub use kind::{ActorKind, KindEffects};
pub(crate) use kind::{KindChanged, kind_of};
pub use log::MissingDefinition;
pub(crate) use log::{IdChecker, LoggedMessages, log_error_once, log_warning_once, report_missing};
pub use loop_guard::LoopStopped;
pub(crate) use phase::{EventTime, Phase};
pub(crate) use reactions::{
    ReactionQueue, TimePassed, after_reactions, deliver, work, work_in_time_order,
};
pub(crate) use replica::{Replica, is_replica};
pub(crate) use source::{
    LeavingSources, SourcesGone, affected_actors, is_alive, is_source_gone, watch_source,
};
pub(crate) use spawn_order::{SpawnOrder, sort_by_spawn_order};
pub use time_scale::TimeScale;
pub(crate) use waiting::{
    Ticket, cancel_waiting, release_waiting, resume_waiting, waiting_commands,
};
pub use wall_clock::OnWallClock;

pub use crate::command::{ActorCommandsExt, Combat};

/// Keeps the extension traits to this crate, so that they can gain methods.
pub(crate) mod sealed {
    use bevy::prelude::{App, Commands, World};

    pub trait Sealed {}

    impl Sealed for Commands<'_, '_> {}
    impl Sealed for App {}
    impl Sealed for World {}
}
