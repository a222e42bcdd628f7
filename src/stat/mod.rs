//! Stats, their modifiers and their breakdown.

mod breakdown;
mod cache;
mod changed;
mod component;
mod error;
mod evaluate;
mod exact_sum;
mod formula;
mod gear;
mod modifier_index;
mod modifiers;
mod read;
mod rebuild;

pub use breakdown::{Breakdown, Contribution, StatInput};
pub use changed::StatChanged;
pub(crate) use changed::collect_changes;
pub use component::Stats;
pub use error::StatError;
pub(crate) use evaluate::ModifierOwner;
pub use evaluate::Origin;
pub use formula::CompiledFormula;
pub(crate) use gear::{check_gear_source, check_gear_sources};
pub(crate) use read::{CapturedStats, factor, live_value, stat_value};
pub(crate) use rebuild::{StatsInserted, follow_kind, rebuild_stats};
