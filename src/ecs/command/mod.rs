//! The game's operations on an actor: as commands, as direct calls, and through system params.

mod actor;
mod combat;
mod cooldowns;
mod economy;
mod effects;
mod hits;
mod perform;
mod pools;
mod receiver;
mod skip;
mod trial;

pub use actor::ActorCommandsExt;
pub use combat::Combat;
pub use cooldowns::{CooldownsMut, CooldownsRef, cooldown_ready};
pub use economy::Economy;
pub use effects::EffectCommandsExt;
pub use hits::Hits;
pub(crate) use perform::log_refusal;
pub use pools::PoolsMut;
pub use skip::SkipTogetherExt;
pub(crate) use skip::skip;
