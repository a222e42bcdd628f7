//! Effects: how instances start, stack, act, tick and end.

mod adjust;
mod apply;
mod away;
mod bind;
mod edit;
mod end;
mod formulas;
mod instance;
mod list;
mod patch;
mod reception;
mod record;
mod request;
mod source;
mod stack;
mod start;
mod suppression;
mod tick_pools;
mod ticks;

pub(super) use apply::Checks;
#[cfg(feature = "replicon")]
pub(crate) use formulas::LiveValues;
pub(crate) use instance::{Instance, LOST_SOURCE, Status, is_awaited, known, stand_in};
pub(crate) use list::{InstanceList, Instances};
pub(super) use reception::Reception;
pub use request::{Apply, EffectSelector};
pub(crate) use suppression::why_suppressed;
pub(super) use tick_pools::TickEnds;
