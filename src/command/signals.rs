use bevy::prelude::*;
use thiserror::Error;

use crate::{
    actor::Unavailable,
    definition::{SignalId, When},
    step::SignalPayload,
    timeline::edit_effects,
};

/// Something that has happened to an actor in the game, for its rules to answer. An id or a `&str`
/// converts into a plain one. Signals need no definition.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// # fn hit(mut commands: Commands, mage: Entity, ogre: Entity) {
/// commands.entity(mage).signal(Signal::new("hit").other(ogre).amount(20.0));
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Signal {
    pub(crate) id: SignalId,
    pub(crate) payload: SignalPayload,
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

impl Signal {
    /// With no other entity, and an amount of 0.
    pub fn new(id: impl Into<SignalId>) -> Self {
        Self {
            id: id.into(),
            payload: default(),
        }
    }

    /// Names the entity that `ToOther` reaches.
    pub fn other(mut self, other: impl Into<Option<Entity>>) -> Self {
        self.payload.other = other.into();
        self
    }

    /// Sets what `signal.amount` reads.
    pub fn amount(mut self, amount: f64) -> Self {
        self.payload.amount = amount;
        self
    }
}

impl<I: Into<SignalId>> From<I> for Signal {
    fn from(id: I) -> Self {
        Self::new(id)
    }
}

pub(super) fn send(
    world: &mut World,
    actor: Entity,
    Signal { id, payload }: Signal,
) -> Result<(), SignalError> {
    if !payload.amount.is_finite() {
        return Err(SignalError::InvalidAmount(payload.amount));
    }
    edit_effects(world, actor, |context| {
        context.queue_listeners([When::Signal(id)], payload, None)
    });
    Ok(())
}
