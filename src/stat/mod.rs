//! Stats, their modifiers and their breakdown.

mod breakdown;
mod commands;
mod component;
mod error;
mod gear;
mod link;
mod sheet;
mod term;

pub use breakdown::{Breakdown, Contribution, StatInput};
pub use commands::StatCommandsExt;
pub(crate) use component::Bases;
pub use component::Stats;
pub use error::StatError;
pub(crate) use gear::link_gear;
pub use link::StatChanged;
pub(crate) use link::{StatsInserted, announce_changes, bind_stats, factor};
pub(crate) use term::Grant;
pub use term::Origin;
