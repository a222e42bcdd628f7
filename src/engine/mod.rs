//! The simulation, as plain Rust. It takes the definitions, the actors of a [`Host`], and a span of time or
//! an [`Operation`], and it fills an [`Outbox`]. Of the ECS it knows only entity ids, and
//! `scripts/check-engine` holds it to that. `walk.rs` is the place to start.
//!
//! An effect's state is in one dense list on its actor, and each `Effect` component is a full copy: written
//! when its instance changes, and counted down by the frame. Reading the time left from a clock instead
//! makes a quiet frame five times as long with a clock for each actor. With one clock for all, a copy would
//! not stand still, and an actor that is held or has a time scale would need its own anyway.

mod actor;
mod agenda;
mod by_id;
mod chain;
pub(crate) mod cooldown;
mod copy;
pub(crate) mod effect;
pub(crate) mod hit;
mod host;
mod inputs;
mod instant;
mod jump;
#[cfg(test)]
mod laws;
pub(crate) mod link;
mod members;
mod operation;
mod outbox;
pub(crate) mod pool;
mod prediction;
mod rebuild;
mod repeats;
#[cfg(test)]
mod rig;
pub(crate) mod rule;
#[cfg(test)]
mod stage;
pub(crate) mod stat;
mod step;
mod timeline;
pub(crate) mod timer;
mod walk;
mod work;

pub(crate) use actor::{Actor, ChangedParts, Role};
use agenda::Stop;
pub(crate) use by_id::Slot;
use by_id::{ById, HasId};
use chain::Chain;
pub(crate) use copy::{ActorState, ExactCopy};
pub(crate) use host::{Among, Host, Loan, Presence, Share};
pub(crate) use inputs::{Actors, Inputs};
use instant::{Consequence, InPlace};
pub(crate) use jump::Jump;
use jump::TimerState;
use members::{Member, Reach};
pub(crate) use operation::{Author, Done, Operation, Refusal};
pub(crate) use outbox::{Debt, InstanceNews, Notice, Noticed, Outbox, with_event};
pub(crate) use rebuild::Rebuild;
pub(crate) use timeline::{Engine, Limits};
pub(crate) use walk::{Progress, Walk};
