//! From bases and modifiers to the values of one actor's stats.

mod cache;
mod evaluate;
mod exact_sum;
mod modifier_index;
mod modifiers;
#[cfg(test)]
mod sample;

pub(crate) use cache::StatCache;
pub use evaluate::Origin;
pub(crate) use evaluate::{ModifierOwner, evaluate};
