//! Checked definitions, in the form in which the running game looks them up.

mod captures;
pub(super) mod definitions;
pub(super) mod derived;
pub(super) mod key;
mod linker;
pub(super) mod links;
mod rule_index;
pub(super) mod stat_node;
pub(super) mod table;
pub(super) mod tables;
