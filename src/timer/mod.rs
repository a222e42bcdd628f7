//! Countdowns, delayed actions and spawners.

mod action;
mod countdown;
mod finish;
mod kind;
mod spawner;
mod spawns;

pub use action::{DelayedAction, DelayedActionOf, DelayedActions, Payload};
pub use countdown::{Countdown, CountdownFinished, countdown_finished};
pub(crate) use finish::{Finish, finish};
pub(crate) use kind::ActionKind;
pub use spawner::{PeriodicSpawner, SpawnDue};
pub use spawns::Spawns;
pub(crate) use spawns::announce_spawns;
