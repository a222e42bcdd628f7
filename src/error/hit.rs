//! Why a hit was not dealt.

use thiserror::Error;

use super::actor::Unavailable;
use crate::definition::{HitId, UnknownId};

/// Why a hit was not dealt. No rule has seen it.
#[derive(Clone, Copy, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum HitError {
    /// No kind of hit has this id.
    #[error(transparent)]
    Unknown(#[from] UnknownId<HitId>),
    /// The amount is negative, NaN or infinite.
    #[error("the amount of a hit must be finite and not negative, but is {0}")]
    InvalidAmount(f64),
    /// The victim has no [`Pools`](crate::pool::Pools).
    #[error("the victim has no pools: add `Pools` or an `ActorKind` to it")]
    NoPools,
    /// The victim cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}
