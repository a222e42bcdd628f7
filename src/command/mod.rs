//! The game's operations on an actor, as commands and as direct calls.

mod combat;
mod cooldowns;
mod effects;
mod kinds;
mod operation;
mod pools;
mod signals;
mod skip;
mod stats;

pub use combat::Combat;
pub use cooldowns::{CooldownCommandsExt, CooldownWorldExt};
pub use effects::{EffectCommandsExt, EffectWorldExt};
pub(crate) use kinds::{follow_changed_kind, restart_kind};
pub(crate) use operation::Operation;
pub(crate) use pools::remove_dropped_levels;
pub use pools::{PoolCommandsExt, PoolWorldExt};
pub use signals::{Signal, SignalCommandsExt, SignalError, SignalWorldExt};
pub use skip::{SkipCommandsExt, SkipError, SkipWorldExt, TimeSkipped};
pub use stats::StatCommandsExt;
