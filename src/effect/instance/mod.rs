//! The components of an instance and of its actor, and their saved form.

pub(super) mod component;
pub(super) mod data;
pub(super) mod list;
pub(super) mod record;
pub(super) mod relationship;
mod source_index;
pub(super) mod state;
