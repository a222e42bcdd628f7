//! The interface through which time reaches every timed kind.

mod frame;
mod kind;
mod report;
mod state;

pub(crate) use frame::{ActorTime, Frame};
pub(crate) use kind::{Both, FastPass, TimedKind};
pub(crate) use report::TimerState;
pub use report::{Outcome, TimeChange, Timed};
pub(crate) use state::{Consequence, Step};
