//! Delayed actions: a countdown that triggers an event of the game's.

pub(super) mod component;
pub(super) mod kind;
pub(super) mod order;
