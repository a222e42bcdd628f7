//! What is saved, one module for each format.
//!
//! Components and snapshots convert to and from these types, so a change to a live type cannot
//! change a save. To save something new, add a module with the types that differ and a conversion
//! from the one before, and a case in `save/version.rs`. In a serialized world a component has no
//! version, so there new state goes into a new component. The `world_` modules are the exceptions.

mod convert;
pub(crate) mod v1;
pub(crate) mod v2;
pub(crate) mod v3;
pub(crate) mod world_effect;
mod world_gear;
pub(crate) mod world_pools;
