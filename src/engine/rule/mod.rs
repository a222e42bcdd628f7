//! Rules: what sets them off, their checks, and their actions.

mod action;
mod causes;
mod random;
mod signal;
mod turn;

pub(crate) use causes::{RuleOwner, RuleTurn};
pub use random::RandomStream;
pub(crate) use random::scramble;
pub use signal::Signal;
pub(super) use turn::Firing;
