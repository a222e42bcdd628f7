//! Formulas: text in place of a number.
//!
//! When the definitions are built, each formula is parsed into a tree, its names are checked, and
//! its stats are linked to their indexes. Evaluating it then walks the tree, with no allocation.

pub(super) mod error;
pub(super) mod expression;
mod function;
mod lexer;
mod operator;
mod parser;
pub(super) mod variable;
mod words;
pub(super) mod written;
