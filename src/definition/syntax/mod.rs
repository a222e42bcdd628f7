//! Reading a definition file as text: where things are in it, and what a slip was meant to be.
//!
//! The parser keeps no positions, and its errors say what it expected, not what to write.

pub(super) mod excerpt;
pub(super) mod file_text;
pub(super) mod repair;
mod tokens;
