//! Finding and reporting mistakes in definitions.

pub(super) mod data;
pub(super) mod error;
pub(super) mod graph;
pub(super) mod requirements;
mod rules;
mod suppression;
pub(super) mod validate;
pub(super) mod warnings;
