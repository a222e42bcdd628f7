//! Countdowns, delayed actions and spawners.

mod action;
mod countdown;
mod spawner;

pub use action::component::{
    DelayedAction, DelayedActionLateness, DelayedActionOf, DelayedActions, Payload,
};
pub(crate) use action::{
    component::cancel_unlisted_actions, kind::ActionKind, order::actions_in_order,
};
pub use countdown::component::{Countdown, CountdownFinished, countdown_finished};
pub(crate) use countdown::time::CountdownWalk;
pub(crate) use spawner::time::SpawnerWalk;
pub use spawner::{
    component::{PeriodicSpawner, SpawnDue, SpawnerPaused},
    spawns::Spawns,
};
