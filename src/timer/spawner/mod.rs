//! Spawners, and what they spawn.

pub(super) mod component;
pub(super) mod spawns;
pub(super) mod time;
