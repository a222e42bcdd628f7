//! What every kind of timed thing shares: when an actor takes commands, and how events reach the
//! game.

mod gate;
mod inherit;
mod log;
mod phase;
mod reactions;
mod source;
mod time_scale;

pub use gate::Unavailable;
pub(crate) use gate::{
    Held, Replica, cancel_waiting, operate, release_waiting, submit, work, work_in_time_order,
};
pub(crate) use inherit::{Inheritance, inherit_from};
pub use log::MissingDefinition;
pub(crate) use log::{IdChecker, LoggedMessages, log_error_once, log_warning_once, report_missing};
pub(crate) use phase::{EventTime, Phase};
pub(crate) use reactions::{
    ReactionQueue, after_reactions, announce, announce_each, deliver, is_observed,
};
pub(crate) use source::{
    LeavingSources, SourceGone, affected_actors, is_alive, is_source_gone, watch_source,
};
pub use time_scale::TimeScale;

/// Keeps the extension traits to this crate, so that they can gain methods.
pub(crate) mod sealed {
    use bevy::prelude::{Commands, EntityCommands, EntityWorldMut, World};

    pub trait Sealed {}

    impl Sealed for Commands<'_, '_> {}
    impl Sealed for World {}
    impl Sealed for EntityCommands<'_> {}
    impl Sealed for EntityWorldMut<'_> {}
}
