//! Pools: regeneration, gains and drains, and levels.

mod bind;
mod late_gear;
mod levels;
mod log;
mod record;
mod set;
mod state;
mod status;
mod summing;
mod time;
mod transfer;

pub(crate) use late_gear::gear_to_save;
pub use set::Pools;
pub(crate) use state::Ageing;
pub use status::PoolStatus;
pub(super) use summing::Sum;
pub(crate) use summing::TickFlow;
pub use transfer::Transfer;
pub(crate) use transfer::{Movement, PoolOperation};
