//! The passing of time: the frame's pass over everything, and the walk of one actor through a span.

mod buffers;
mod compare;
mod frame;
mod rebuild;
mod report;
mod settle;
mod skip;
mod steps;
mod walk;

pub(crate) use frame::tick;
pub use rebuild::definitions_loaded;
pub(crate) use rebuild::{despawn_strays, forget_source, rebuild_actor, rebuild_stale_actors};
pub use report::{Outcome, TimeChange, Timed};
pub(crate) use settle::{StatSystems, announce_stats, take_restored_changes};
pub(crate) use skip::{Jump, jump};
pub use skip::{SkipCommandsExt, SkipError, SkipWorldExt, TimeSkipped};
pub(crate) use steps::AlreadyAged;
