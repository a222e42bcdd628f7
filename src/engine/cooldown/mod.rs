//! Cooldowns: charges, costs, resets, and buttons that are held down.

mod bind;
mod check;
mod hold;
mod price;
mod recharge;
mod resets;
mod set;
mod spend;
mod status;
mod time;

pub(crate) use hold::Holds;
pub(crate) use resets::SavedResets;
pub use set::Cooldowns;
pub(crate) use spend::{CooldownOperation, LeftToDo, Purchase, Use};
pub use status::CooldownStatus;
