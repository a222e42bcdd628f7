//! What a designer writes: each entry with its RON fields, builders and getters.
//!
//! # Adding a field
//!
//! 1. Add it to its entry in `definition/schema/`, where its sort gives it a `with_` method and a getter.
//! 2. Check it in `definition/check/requirements.rs`. A formula goes into the entry's `HasFormulas`.
//! 3. For an effect, `definition/registry/derived.rs` now fails to compile. Work out there whatever the
//!    engine should not have to search for.
//! 4. Act on it in `engine/`, which serves commands, frames and absences alike. Test it beneath its rule, with the `Rig`.
//! 5. If it has state to save, start a format as `format/mod.rs` says.
//! 6. Give it a row in tests/suite/patches.rs and in docs/saving.md.
//! 7. Add it to the generator of the property tests, to `assets/rpg.buffs.ron` and to docs/ron-format.md.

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
