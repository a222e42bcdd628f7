//! Why something was refused. A refusal changes nothing.

mod actor;
mod cooldown;
mod effect;
mod hit;
mod link;
mod pool;

pub use actor::{SignalError, SkipError, StatError, Unavailable};
pub use cooldown::CooldownError;
pub use effect::EffectError;
pub use hit::HitError;
pub use link::LinkError;
pub use pool::PoolError;
