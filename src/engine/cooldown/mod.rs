//! Cooldowns: charges, costs, resets, and buttons that are held down.

mod bind;
mod bulk;
mod check;
mod hold;
mod price;
mod quote;
mod recharge;
mod resets;
mod set;
mod spend;
mod status;
mod time;

pub(crate) use bulk::OnRefusal;
pub use bulk::Quantity;
pub(crate) use hold::Holds;
#[cfg(feature = "replicon")]
pub(crate) use hold::SingleUse;
pub(crate) use quote::Bill;
pub use quote::{Quote, QuotedCost};
pub(crate) use resets::SavedResets;
pub use set::Cooldowns;
pub(crate) use spend::{CooldownOperation, LeftToDo, Purchase, Use};
pub use status::CooldownStatus;
