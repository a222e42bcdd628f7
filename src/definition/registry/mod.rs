//! Checked definitions, in the form in which the running game looks them up.

pub(super) mod definitions;
pub(super) mod derived;
mod link;
pub(super) mod mask;
pub(super) mod stat_node;
pub(super) mod table;
pub(super) mod tables;
