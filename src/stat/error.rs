use thiserror::Error;

use crate::{
    actor::Unavailable,
    definition::{StatId, UnknownId},
};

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
