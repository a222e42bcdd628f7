//! Finding and reporting mistakes in definitions.

pub(super) mod data;
pub(super) mod error;
pub(super) mod graph;
mod links;
mod requirements;
mod rules;
mod suppression;
pub(super) mod validate;
pub(super) mod warnings;
