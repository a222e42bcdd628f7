//! Why a link was not set.

use thiserror::Error;

use super::actor::Unavailable;
use crate::definition::{LinkId, UnknownId};

/// Why a link was not set or cleared. It is as it was.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkError {
    /// No link has this name.
    #[error(transparent)]
    Unknown(#[from] UnknownId<LinkId>),
    /// The entity that it was to point to does not exist.
    #[error("\"{0}\" cannot point to an entity that has been despawned")]
    EndGone(LinkId),
    /// The actor's stats would depend on themselves.
    #[error("\"{0}\" would close a circle of links that stats read")]
    Circle(LinkId),
    /// The actor's stats would depend on those of more than 1,024 others.
    #[error("through \"{0}\", the actor's stats would depend on more than 1,024 others")]
    TooDeep(LinkId),
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}
