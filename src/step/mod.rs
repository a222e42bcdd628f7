//! The interface through which time reaches every timed kind.

mod consequence;
mod frame;
mod kind;
mod report;
mod state;
mod work;

pub(crate) use consequence::{
    Consequence, ConsequencesPending, RuleOwner, RuleTurn, SignalPayload, Use,
};
pub(crate) use frame::{ActorTime, Frame};
pub(crate) use kind::{Both, FastPass, TimedKind};
pub(crate) use report::TimerState;
pub use report::{Outcome, Payout, PoolReport, TimeChange, Timed};
pub(crate) use state::Step;
pub(crate) use work::{SharedWork, StepLimit, Work, count_work, stop_work};
pub use work::{WorkCause, WorkLimitReached};
