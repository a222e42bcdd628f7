//! The simulation, as plain Rust. It takes the definitions, an [`Actor`], and a span of time or an
//! [`Operation`], and it fills an [`Outbox`]. Of the ECS it knows only entity ids, and
//! `scripts/check-engine` holds it to that. `walk.rs` is the place to start.
//!
//! An effect's state is in one dense list on its actor, and each `Effect` component is a full copy: written
//! when its instance changes, and counted down by the frame. Reading the time left from a clock instead
//! makes a quiet frame five times as long with a clock for each actor. With one clock for all, a copy would
//! not stand still, and an actor that is held or has a time scale would need its own anyway.

mod actor;
mod agenda;
mod by_id;
pub(crate) mod cooldown;
pub(crate) mod effect;
mod inputs;
mod jump;
#[cfg(test)]
mod laws;
mod operation;
mod outbox;
pub(crate) mod pool;
mod rebuild;
#[cfg(test)]
mod rig;
pub(crate) mod rule;
pub(crate) mod stat;
mod step;
pub(crate) mod timer;
mod walk;
mod work;

pub(crate) use actor::{Actor, ChangedParts, Engine, Host, Limits, Role};
use agenda::Stop;
pub(crate) use by_id::Slot;
use by_id::{ById, HasId};
pub(crate) use inputs::Inputs;
pub(crate) use jump::Jump;
use jump::TimerState;
pub(crate) use operation::{Author, Done, Operation, Refusal};
pub(crate) use outbox::{InstanceNews, Notice, Noticed, Outbox, with_event};
pub(crate) use rebuild::Rebuild;
use step::Consequence;
pub(crate) use walk::Walk;
pub(crate) use work::SharedWork;
use work::Work;
