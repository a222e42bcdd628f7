//! The only place that knows both the engine and the world. It lends actors to the engine, writes back what
//! that has done, keeps instance entities and markers true, and sends the events. `bridge.rs` is the place
//! to start.

mod backlog;
mod bind;
mod bridge;
mod budget;
pub(crate) mod checkpoint;
mod clocks;
pub(crate) mod command;
mod components;
mod direct;
mod disabled;
pub(crate) mod effect;
mod frame;
mod host;
mod inherit;
mod kind;
mod link;
mod log;
pub(crate) mod numbered;
mod parts;
mod random;
pub(crate) mod reaction;
mod rebuild;
mod resets;
mod shares;
mod source;
mod spawn_order;
mod stats;
mod surroundings;
pub(crate) mod timer;
pub(crate) mod trial;
mod unwalked;
mod write_back;

pub(crate) use backlog::{Backlog, Job, interrupt, release};
pub(crate) use bind::{bind_pools, capture_pools, restore_pools};
use bridge::Runtime;
pub(crate) use bridge::{Bridge, EngineLimits, Simulated, walk, with_engine};
pub use budget::CatchUp;
pub(crate) use budget::{Budget, Patience};
#[cfg(feature = "replicon")]
pub use clocks::Predicted;
pub(crate) use clocks::{InMatch, Replica, is_replica};
pub use clocks::{OnWallClock, TimeScale};
pub(crate) use disabled::{QueryAll, WithDisabled, is_disabled};
#[cfg(feature = "ggrs")]
pub(crate) use frame::tick_match;
pub(crate) use frame::{tick, tick_wall_clock};
pub(crate) use inherit::{Inheritance, inherit_from};
pub(crate) use kind::restart_kind;
pub use kind::{ActorKind, KindEffects};
pub use link::LinkedBy;
pub(crate) use log::{IdChecker, LoggedMessages, log_error_once, log_warning_once, report_missing};
pub use random::RandomSeed;
pub(crate) use random::new_stream;
pub(crate) use rebuild::{
    FollowedDefinitions, follow_installed_definitions, rebuild_actor, rebuild_stale_actors,
};
pub(crate) use resets::ResetPass;
pub use resets::{LatestReset, UsedResets};
use shares::Shares;
pub(crate) use shares::{AlreadyAged, WallSpans};
#[cfg(feature = "ggrs")]
pub(crate) use source::AffectedActors;
pub(crate) use source::{
    Absent, AwaitedSources, Gone, LeavingSources, Tied, affected_actors, is_alive, watch_source,
};
pub use spawn_order::SpawnOrder;
pub(crate) use spawn_order::{SpawnCount, sort_by_spawn_order};
pub(crate) use stats::{announce_stats, preview_stats};
