//! Rules, signals, and the `do` of cooldowns.

mod actors;
mod away;
mod causes;
mod chance;
mod cooldowns;
mod definitions;
mod kits;
mod loops;
