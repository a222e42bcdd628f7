//! The game's operations on an actor, as commands and as direct calls.

mod cooldowns;
mod effects;
mod skip;

pub use cooldowns::{CooldownCommandsExt, CooldownWorldExt};
pub use effects::{EffectCommandsExt, EffectWorldExt};
pub use skip::{SkipCommandsExt, SkipError, SkipWorldExt, TimeSkipped};
