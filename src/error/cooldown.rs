//! Why a cooldown was not used or changed.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::{actor::Unavailable, pool::waiting};
use crate::definition::{CooldownId, EffectId, LinkId, PoolAmount, PoolId, Tag, UnknownId};

/// Why a cooldown cannot be used, read or changed. Nothing was spent.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CooldownError {
    /// It has no charge, or one that it shares has none.
    #[error("\"{id}\" is cooling down{}", waiting(wait))]
    #[non_exhaustive]
    Cooling {
        /// The one that will be ready last.
        id: CooldownId,
        /// How long that takes at its current rate. `None` while the rate is 0.
        wait: Option<Duration>,
    },
    /// An acting effect has a tag that it, or one that it shares, is `blocked_by`.
    #[error("\"{id}\" is blocked by \"{by}\"{}", waiting(wait))]
    #[non_exhaustive]
    Blocked {
        /// The cooldown that is blocked.
        id: CooldownId,
        /// The effect that blocks it for longest.
        by: EffectId,
        /// That effect's tag.
        tag: Tag,
        /// How long that effect has left at its current rate. `None` if it does not run out.
        wait: Option<Duration>,
    },
    /// A pool holds less than the use costs.
    #[error("\"{pool}\" lacks {missing}{}", waiting(wait))]
    #[non_exhaustive]
    Insufficient {
        /// The pool that will hold enough last.
        pool: PoolId,
        /// How much more it needs.
        missing: PoolAmount,
        /// How long its current `regen` takes to bring that. `None` if it never will.
        wait: Option<Duration>,
    },
    /// The use has a cost in a pool that the actor does not have.
    #[error("the actor has no pool \"{0}\" to pay from")]
    LacksPool(PoolId),
    /// The use has a cost in the pool of another actor, and the link points to none that is ready.
    #[error("the actor has no \"{0}\" to pay")]
    LacksLink(LinkId),
    /// The `if` of this cooldown, or of this one that it shares, is false.
    #[error("the `if` of \"{0}\" is false")]
    ConditionFalse(CooldownId),
    /// More were asked for than one purchase can have.
    #[error("one purchase can have 100,000 uses at most")]
    TooMany,
    /// No cooldown has this id.
    #[error(transparent)]
    Unknown(#[from] UnknownId<CooldownId>),
    /// The entity is gone, or has no [`Cooldowns`](crate::cooldown::Cooldowns).
    #[error("the actor has no cooldowns: add `Cooldowns::default()` to it")]
    NoCooldowns,
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

impl CooldownError {
    /// How long until this reason for the refusal is gone, where that is known.
    pub fn wait(&self) -> Option<Duration> {
        match *self {
            Self::Cooling { wait, .. }
            | Self::Blocked { wait, .. }
            | Self::Insufficient { wait, .. } => wait,
            _ => None,
        }
    }

    /// Whether it points to a fault in the game, not to a rule that the designer wrote.
    pub(crate) fn is_mistake(&self) -> bool {
        !matches!(
            self,
            Self::Cooling { .. }
                | Self::Blocked { .. }
                | Self::Insufficient { .. }
                | Self::LacksPool(_)
                | Self::LacksLink(_)
                | Self::ConditionFalse(_)
        )
    }
}
