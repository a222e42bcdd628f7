//! Why an actor takes no operation, and the refusals that are of no one topic.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::definition::{StatId, UnknownId};

/// Why an actor cannot be acted on.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum Unavailable {
    /// The definitions have not loaded, or the actor has yet to be restored and aged.
    /// Commands wait for that; direct calls give this error.
    #[error(
        "the actor is not ready: wait for `definitions_loaded`, and for `ActorReady` if it is saved, or use `Commands`, which wait"
    )]
    NotReady,
    /// The entity does not exist.
    #[error("the actor has been despawned")]
    Despawned,
    /// It is a client's copy of the server's actor.
    #[error("the actor is replicated: change it on the server")]
    Remote,
    /// Observers keep setting each other off, and the loop has been stopped. See
    /// [`LoopStopped`](crate::actor::LoopStopped).
    #[error("observers of bevy_buffs' events keep setting each other off: break the loop")]
    Runaway,
    /// The app has no [`BuffsPlugin`](crate::BuffsPlugin).
    #[error("bevy_buffs is not running: add `BuffsPlugin` to the app")]
    NoPlugin,
    /// No more commands can wait: the limit is 65,536, and 64 more for each actor that waits.
    #[error(
        "too many commands are waiting, and more are dropped: check that the definitions load, \
         and that `WallClock` knows the time"
    )]
    TooManyWaiting,
    /// A client has predicted 32 uses that the server has yet to answer.
    #[error("the server has yet to answer the last 32 uses")]
    Unanswered,
}

/// Why a stat cannot be read or changed.
#[derive(Clone, Copy, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum StatError {
    /// No stat has this id.
    #[error(transparent)]
    Unknown(#[from] UnknownId<StatId>),
    /// The definitions have not reached this `Stats` yet.
    #[error(
        "the definitions have not loaded: run the system `.run_if(definitions_loaded)`, \
         and check that the app has `BuffsPlugin`"
    )]
    NotLoaded,
    /// A base or a modifier is NaN or infinite.
    #[error("{0} is not a finite number")]
    NotFinite(f64),
    /// The actor has no [`Stats`](crate::stat::Stats).
    #[error("add `Stats::default()` to the actor")]
    NoStats,
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

/// Why a signal was not sent.
#[derive(Clone, Copy, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum SignalError {
    /// The amount is NaN or infinite.
    #[error("the amount of a signal must be finite, but is {0}")]
    InvalidAmount(f64),
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

/// Why time was not skipped.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipError {
    /// What belongs to a disabled actor stands still.
    #[error("the actor is disabled, and stands still")]
    Disabled,
    /// It is no refusal: the skip has too much work for one call, and goes on in the next frames. The actor
    /// is not ready until [`TimeSkipped`](crate::time::TimeSkipped) comes.
    #[error("the skip has much work, and goes on in the next frames: wait for `TimeSkipped`")]
    Unfinished,
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}
