//! Pools: amounts that fill and drain, such as health, mana and gold.

mod bind;
mod component;
mod error;
mod events;
mod fast_pass;
mod late_gear;
mod levels;
mod log;
mod param;
mod record;
mod state;
mod status;
mod summing;
mod transfer;
mod walk;

pub(crate) use bind::bind_pools;
pub(crate) use component::LevelsDropped;
pub use component::Pools;
pub use error::PoolError;
pub(crate) use error::waiting;
pub use events::{PoolCause, PoolChanged, PoolEmptied, PoolFilled};
pub(crate) use late_gear::{capture_gear, with_saved_gear};
pub(crate) use log::announce_log;
pub use param::PoolsMut;
pub(crate) use param::{log_pool_mistake, report_direct_change};
pub(crate) use record::{capture_pools, has_started_pools, restore_pools};
pub(crate) use state::Ageing;
pub use status::PoolStatus;
pub(crate) use summing::TickFlow;
pub use transfer::Transfer;
pub(crate) use transfer::{Movement, PoolOperation, edit_pools};
pub(crate) use walk::PoolWalk;
