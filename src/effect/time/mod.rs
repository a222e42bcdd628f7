//! How time passes for effects: in the fast pass, and in the walk.

pub(super) mod fast_pass;
pub(super) mod pending;
pub(super) mod walk;
pub(super) mod walked_ticks;
