//! The game's own resources and components in a snapshot.

mod holder;
mod kind;

pub(super) use holder::{AwaitsKeys, Holder};
pub(crate) use holder::{GameMemory, note_first_resources};
pub use kind::SavedValue;
pub(crate) use kind::ValueKinds;
