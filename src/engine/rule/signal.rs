//! A signal as the game sends it.

use bevy::ecs::entity::Entity;

use super::context::Cause;
use crate::definition::{SignalId, When};
use crate::engine::Walk;
use crate::error::SignalError;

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

/// What a signal carries.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SignalPayload {
    pub(crate) other: Option<Entity>,
    pub(crate) amount: f64,
}

impl Signal {
    /// With no other entity, and an amount of 0.
    pub fn new(id: impl Into<SignalId>) -> Self {
        Self {
            id: id.into(),
            payload: SignalPayload::default(),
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

impl Walk<'_> {
    pub(in crate::engine) fn signal(
        &mut self,
        Signal { id, payload }: Signal,
    ) -> Result<(), SignalError> {
        if !payload.amount.is_finite() {
            return Err(SignalError::InvalidAmount(payload.amount));
        }
        self.queue_listeners(
            [When::Signal(id)],
            &Cause {
                amount: payload.amount,
                ..Cause::about(payload.other)
            },
        );
        Ok(())
    }
}
