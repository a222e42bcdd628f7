//! Rebuilding what is derived from effects, after a load, a clone or a hot reload.

mod patch;
pub(super) mod preview;
pub(super) mod rebuild;
pub(super) mod replaced_list;
pub(super) mod unbound;
