//! The simulation, as plain Rust. It takes the definitions, the actors of a [`Host`], and a span of time or
//! an [`Operation`], and it fills an [`Outbox`]. Of the ECS it knows only entity ids, and
//! `scripts/check-engine` holds it to that. `walk.rs` is the place to start.
//!
//! An effect's state is in one dense list on its actor, and each `Effect` component is a full copy: written
//! when its instance changes, and counted down by the frame. Reading the time left from a clock instead
//! makes a quiet frame five times as long with a clock for each actor. With one clock for all, a copy would
//! not stand still, and an actor that is held or has a time scale would need its own anyway.
//!
//! # Adding something timed
//!
//! 1. Give it a folder beside `engine/cooldown/`, and keep its state in a `Clocked`.
//! 2. Add it to `Actor`, and a `Stop` for each instant at which it changes what others read. Plan those in `plan_all`,
//!    and act on them in `resolve`. Frames, skips and absences then include it.
//! 3. Bind it in `engine/rebuild.rs`. If it keeps anything computed from stats, add it to `Readers`.
//! 4. Make it a component in `ecs/components.rs`, lend it in `ecs/parts.rs`, and charge its clock in
//!    `ecs/frame.rs`. When that is due, `ecs/unwalked.rs` must ask for a walk.
//! 5. Add its record to a new format, to `save/capture.rs` and to `save/restore.rs`, and its copy to
//!    `engine/copy.rs` and `ecs/checkpoint/`.
//! 6. Add it to the `Rig` and to the property tests.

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
