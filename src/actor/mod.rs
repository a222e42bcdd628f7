//! What every kind of timed thing shares: when an actor takes commands, and how events reach the
//! game.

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
mod summary;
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
pub(crate) use summary::{EffectSummary, SummarizedEffect};
pub use time_scale::TimeScale;
pub(crate) use waiting::{
    Ticket, cancel_waiting, release_waiting, resume_waiting, waiting_commands,
};
pub use wall_clock::OnWallClock;

/// Keeps the extension traits to this crate, so that they can gain methods.
pub(crate) mod sealed {
    use bevy::prelude::{App, Commands, EntityCommands, EntityWorldMut, World};

    pub trait Sealed {}

    impl Sealed for Commands<'_, '_> {}
    impl Sealed for App {}
    impl Sealed for World {}
    impl Sealed for EntityCommands<'_> {}
    impl Sealed for EntityWorldMut<'_> {}
}
