//! What every kind of timed thing shares: when an actor takes commands, and how events reach the
//! game.

mod agenda;
mod gate;
mod inherit;
mod notice;
mod source;

pub(crate) use agenda::{
    Agenda, Moment, Turn, after_reactions, announce, announce_each, deliver, is_observed,
};
pub use gate::Unavailable;
pub(crate) use gate::{
    Held, Replica, cancel_waiting, in_order_of_time, operate, release_waiting, submit, work,
};
pub(crate) use inherit::{Inheritance, inherit_from};
pub use notice::MissingDefinition;
pub(crate) use notice::{
    Proofreader, Told, log_error_once, log_warning_once, report_missing, warn_once,
};
pub(crate) use source::{
    LeavingSources, SourceGone, influenced_by, is_alive, is_source_gone, link_source,
};

/// Keeps the extension traits to this crate, so that they can gain methods.
pub(crate) mod sealed {
    use bevy::prelude::{Commands, EntityCommands, EntityWorldMut, World};

    pub trait Sealed {}

    impl Sealed for Commands<'_, '_> {}
    impl Sealed for World {}
    impl Sealed for EntityCommands<'_> {}
    impl Sealed for EntityWorldMut<'_> {}
}
