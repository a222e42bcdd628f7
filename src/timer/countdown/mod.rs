//! Countdowns, on an actor or on its delayed actions.

pub(super) mod component;
pub(super) mod finish;
pub(super) mod time;
