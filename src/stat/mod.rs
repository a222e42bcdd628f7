//! Stats, their modifiers and their breakdown.

mod breakdown;
mod cache;
mod changed;
mod commands;
mod component;
mod error;
mod evaluate;
mod factor;
mod gear;
mod rebuild;

pub use breakdown::{Breakdown, Contribution, StatInput};
pub use changed::StatChanged;
pub(crate) use changed::announce_changes;
pub use commands::StatCommandsExt;
pub use component::Stats;
pub use error::StatError;
pub(crate) use evaluate::ModifierOwner;
pub use evaluate::Origin;
pub(crate) use factor::factor;
pub(crate) use gear::check_gear_sources;
pub(crate) use rebuild::{StatsInserted, rebuild_stats};
