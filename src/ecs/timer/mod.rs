//! The entities of countdowns, delayed actions and spawners.

mod action;
mod action_kind;
mod action_order;
mod countdown;
mod spawner;

pub(crate) use action::cancel_unlisted_actions;
pub use action::{DelayedAction, DelayedActionLateness, DelayedActionOf, DelayedActions, Payload};
pub(crate) use action_kind::{ActionKind, CopiedAction};
pub(crate) use action_order::actions_in_order;
pub use countdown::countdown_finished;
pub(super) use countdown::{CountdownPass, finish_if_overdue, own_countdowns, write_countdown};
pub(super) use spawner::{SpawnerPass, queue_spawns};
pub use spawner::{SpawnerPaused, Spawns};
