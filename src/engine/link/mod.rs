//! Links: one actor's named references to others, and the stats that are read through them.

mod change;
mod links;
mod readers;

pub use links::Links;
pub(super) use readers::Ties;
