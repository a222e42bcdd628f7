//! Finding and reporting mistakes in definitions.

pub(super) mod data;
pub(super) mod error;
pub(super) mod graph;
mod links;
pub(super) mod near;
mod requirements;
mod rule_warnings;
mod rules;
mod suppression;
pub(super) mod validate;
pub(super) mod warnings;
