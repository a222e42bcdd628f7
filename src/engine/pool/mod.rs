//! Pools: regeneration, gains and drains, and levels.

mod bind;
mod crossing;
mod estimate;
mod income;
mod late_gear;
mod levels;
mod line;
mod log;
mod record;
mod set;
mod state;
mod status;
mod summing;
mod tally;
mod time;
mod transfer;

pub(super) use crossing::LevelCheck;
pub use income::{Income, IncomePart, IncomeSource};
pub(crate) use income::{Ledger, Neighbours};
pub(crate) use late_gear::gear_to_save;
pub use set::Pools;
pub(crate) use state::Ageing;
pub use status::PoolStatus;
pub(super) use summing::Sums;
pub use transfer::Transfer;
pub(crate) use transfer::{Movement, PoolOperation};
