//! How events reach the game, and when it may act.

mod events;
mod gate;
mod loop_guard;
mod queue;
mod time_passed;
mod waiting;

#[cfg(feature = "replicon")]
pub(crate) use events::Announced;
pub(crate) use events::{add_event, announce, post};
pub use gate::IsReady;
pub(crate) use gate::{Gate, Held, Task, submit};
pub(crate) use queue::{
    ReactionQueue, after_reactions, after_work, defer, defer_first, deliver, on_entity, work,
    work_in_time_order,
};
pub(crate) use time_passed::TimePassed;
pub(crate) use waiting::{Ticket, release_waiting};
