use std::time::Duration;

use thiserror::Error;

use crate::{
    actor::Unavailable,
    definition::{CooldownId, UnknownId},
};

/// Why a cooldown cannot be used, read or changed. Nothing was spent.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum CooldownError {
    /// It has no charge, or one that it shares has none.
    #[error("\"{id}\" is cooling down{}", wait.map(|wait| format!(" for {wait:?}")).unwrap_or_default())]
    #[non_exhaustive]
    Cooling {
        /// The one that will be ready last.
        id: CooldownId,
        /// How long that takes at its current rate. `None` while the rate is 0.
        wait: Option<Duration>,
    },
    /// No cooldown has this id.
    #[error(transparent)]
    Unknown(#[from] UnknownId<CooldownId>),
    /// The entity is gone, or has no [`Cooldowns`](crate::Cooldowns).
    #[error("the actor has no cooldowns: add `Cooldowns::default()` to it")]
    NoCooldowns,
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}
