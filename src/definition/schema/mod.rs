//! What a designer writes: each entry with its RON fields, builders and getters.

pub(super) mod action;
pub(super) mod adjust;
pub(super) mod cooldown;
pub(super) mod data;
pub(super) mod effect;
pub(super) mod entry;
mod fields;
pub(super) mod hit;
pub(super) mod kind;
pub(super) mod level;
pub(super) mod lifetime;
pub(super) mod modifier;
pub(super) mod pool;
pub(super) mod resets;
pub(super) mod rule;
pub(super) mod set;
pub(super) mod stacking;
pub(super) mod stat;
pub(super) mod tick;
