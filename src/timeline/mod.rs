//! The passing of time: the frame's pass over everything, and the walk of one actor through a span.

mod findings;
mod frame;
mod link;
mod report;
mod settle;
mod skip;
mod steps;
mod survey;
mod walk;

pub(crate) use frame::tick;
pub use link::definitions_loaded;
pub(crate) use link::{despawn_strays, forget_source, link_actor, link_arrivals};
pub use report::{Outcome, TimeChange, Timed};
pub(crate) use settle::{StatSystems, announce_stats, take_restored_changes};
pub(crate) use skip::{Jump, jump};
pub use skip::{SkipCommandsExt, SkipError, SkipWorldExt, TimeSkipped};
pub(crate) use steps::AlreadyAged;
