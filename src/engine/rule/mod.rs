//! Rules: what sets them off, their checks, and their actions.

mod action;
mod causes;
mod context;
mod lineage;
mod passage;
mod random;
mod signal;
mod turn;

pub(crate) use causes::{RuleOwner, RuleTurn};
pub(crate) use context::{Cause, Context, HitFacts, Paid};
pub(super) use lineage::{Lineage, Lineages};
pub(super) use passage::{Asker, Passages, Passing};
pub use random::RandomStream;
pub(crate) use random::scramble;
pub use signal::Signal;
pub(super) use turn::Firing;
