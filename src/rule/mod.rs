//! Carrying out rules, and the `do` of cooldowns.
//!
//! What sets a rule off puts its turn in the step's queue of consequences. Rules reach pools, effects
//! and cooldowns alike, so the timeline hands each turn to a [`RuleContext`], which has all three.

mod context;
mod events;
mod operation;
mod random;

pub(crate) use context::{RemoteAction, RuleContext, RuleLog};
pub use events::{Emitted, RuleFired};
pub(crate) use random::new_stream;
pub use random::{RandomSeed, RandomStream};
