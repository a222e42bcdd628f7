//! The game's operations on an actor, as commands and as direct calls.

mod actor;
mod combat;
mod cooldowns;
mod effects;
mod kinds;
mod operation;
mod pools;
mod receiver;
mod signals;
mod skip;
mod stats;

pub use actor::ActorCommandsExt;
pub use combat::Combat;
pub use effects::EffectCommandsExt;
pub(crate) use kinds::{follow_changed_kind, restart_kind};
pub(crate) use operation::Operation;
pub(crate) use pools::remove_dropped_levels;
pub use signals::{Signal, SignalError};
pub use skip::{SkipError, TimeSkipped};
