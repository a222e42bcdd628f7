//! Cooldowns with charges, scales, rates and shared groups.

mod component;
mod error;
mod fast_pass;
mod inputs;
mod param;
mod recharge;
mod spend;
mod status;
mod walk;

pub use component::{CooldownReady, Cooldowns};
pub use error::CooldownError;
pub(crate) use inputs::Inputs as CooldownInputs;
pub(crate) use param::log_cooldown_mistake;
pub use param::{CooldownsMut, CooldownsRef, cooldown_ready};
pub(crate) use spend::CooldownOperation;
pub use status::CooldownStatus;
pub(crate) use walk::CooldownWalk;
