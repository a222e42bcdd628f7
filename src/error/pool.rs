//! Why a pool was not read or changed.

use std::time::Duration;

use bevy::prelude::*;
use thiserror::Error;

use super::actor::Unavailable;
use crate::definition::{PoolAmount, PoolId, UnknownId};

/// Why a pool cannot be read or changed. Nothing has changed.
#[derive(Clone, Copy, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum PoolError {
    /// It holds less than is to be spent.
    #[error("\"{pool}\" lacks {missing}{}", waiting(wait))]
    #[non_exhaustive]
    Insufficient {
        /// The pool.
        pool: PoolId,
        /// How much more it needs.
        missing: PoolAmount,
        /// How long its current `regen` takes to bring that. `None` if it never will.
        wait: Option<Duration>,
    },
    /// The pool is defined, but the actor does not have it.
    #[error("the actor has no pool \"{0}\"")]
    LacksPool(PoolId),
    /// No pool has this id.
    #[error(transparent)]
    Unknown(#[from] UnknownId<PoolId>),
    /// The amount is negative, NaN or infinite.
    #[error("an amount must be finite and not negative, but is {0}")]
    InvalidAmount(f64),
    /// The entity is gone, or has no [`Pools`](crate::pool::Pools).
    #[error("the actor has no pools: add `Pools` or an `ActorKind` to it")]
    NoPools,
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

/// The end of a refusal that says how long to wait.
pub(crate) fn waiting(wait: &Option<Duration>) -> String {
    wait.map(|wait| format!(" for {wait:?}"))
        .unwrap_or_default()
}
