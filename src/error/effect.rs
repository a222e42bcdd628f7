//! Why an effect was not applied or changed.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::actor::Unavailable;
use crate::definition::{EffectId, Tag, UnknownId};

/// Why an operation on effects was refused. It changed nothing.
#[derive(Clone, Copy, Debug, Error, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum EffectError {
    /// No effect has this id.
    #[error(transparent)]
    Unknown(#[from] UnknownId<EffectId>),
    /// An acting effect `blocks` one of its tags.
    #[error("\"{by}\" blocks the tag \"{tag}\"")]
    #[non_exhaustive]
    Blocked {
        /// The effect that blocks.
        by: EffectId,
        /// The tag that it blocks.
        tag: Tag,
    },
    /// It has `stacking: Ignore`, and the actor has it.
    #[error("it is there already, and ignores another application")]
    AlreadyActive,
    /// It has `ends_with_source`, and the source is gone.
    #[error("it ends with its source, which is gone")]
    SourceGone,
    /// The actor has as many effects as [`BuffsPlugin::max_effects`](crate::BuffsPlugin::max_effects) allows.
    #[error(
        "the actor is at its limit of {limit} effects: raise it with `BuffsPlugin::max_effects`"
    )]
    #[non_exhaustive]
    TooMany {
        /// The limit.
        limit: usize,
    },
    /// The magnitude is negative, NaN or infinite.
    #[error("a magnitude must be finite and not negative, but is {0}")]
    InvalidMagnitude(f64),
    /// The application has no stacks.
    #[error("an application needs at least one stack")]
    ZeroStacks,
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    /// Its `if` is false.
    #[error("its `if` is false")]
    ConditionFalse,
    /// A `Receiving` rule has turned it down.
    #[error("\"{by}\" has turned it down")]
    #[non_exhaustive]
    Refused {
        /// The effect that has the rule.
        by: EffectId,
    },
}

impl EffectError {
    #[inline]
    pub(crate) fn check_magnitude(magnitude: f64) -> Result<f64, Self> {
        if (0.0..=f64::MAX).contains(&magnitude) {
            Ok(magnitude)
        } else {
            Err(Self::InvalidMagnitude(magnitude))
        }
    }

    /// Whether it points to a fault in the game, not to a rule that the designer wrote.
    pub(crate) fn is_mistake(self) -> bool {
        !matches!(
            self,
            Self::Blocked { .. }
                | Self::AlreadyActive
                | Self::SourceGone
                | Self::ConditionFalse
                | Self::Refused { .. }
        )
    }
}
