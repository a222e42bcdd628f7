//! Cooldowns with charges, scales, rates and shared groups.

mod bind;
mod check;
mod component;
mod error;
mod fast_pass;
mod hold;
mod in_rules;
mod inputs;
mod param;
mod recharge;
mod resets;
mod spend;
mod status;
mod walk;

#[cfg(feature = "replicon")]
pub(crate) use bind::bind_cooldowns;
pub use component::{CooldownReady, Cooldowns};
pub use error::CooldownError;
pub use hold::HeldCooldownUsed;
pub(crate) use hold::{hold, release};
pub(crate) use param::log_cooldown_mistake;
pub use param::{CooldownsMut, CooldownsRef, cooldown_ready};
pub use resets::{LatestReset, UsedResets};
pub(crate) use resets::{ResetPass, rewind_resets};
pub(crate) use spend::{CooldownOperation, CooldownUser, LeftToDo};
pub use status::CooldownStatus;
pub(crate) use walk::CooldownWalk;
