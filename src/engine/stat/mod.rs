//! From bases and modifiers to the values of one actor's stats.

mod bind;
mod breakdown;
mod cache;
mod captured;
mod changed;
mod evaluate;
mod exact_sum;
mod formula;
mod gear;
mod linked;
mod modifier_index;
mod modifiers;
mod read;
#[cfg(test)]
mod sample;
#[cfg(feature = "replicon")]
mod sent;
mod state;
mod tagged;

pub use breakdown::{Breakdown, Contribution, StatInput};
pub(crate) use captured::CapturedStats;
pub(crate) use evaluate::ModifierOwner;
pub use evaluate::Origin;
pub use formula::CompiledFormula;
pub(super) use linked::{linked_value, value_at};
pub(crate) use read::{factor, stat_value};
#[cfg(feature = "replicon")]
pub(crate) use sent::SentStats;
pub use state::Stats;
pub(crate) use tagged::TaggedStats;
