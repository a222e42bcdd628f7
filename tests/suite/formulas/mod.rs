//! Formulas: the language, and each field that takes one.

mod cooldowns;
mod effects;
mod language;
mod mistakes;
mod parser;
mod sources;
mod tooltips;
