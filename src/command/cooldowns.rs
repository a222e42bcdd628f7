use std::time::Duration;

use bevy::prelude::*;

use super::Operation;
use crate::{
    actor::{EventTime, announce, operate, sealed::Sealed, submit},
    cooldown::{
        CooldownError, CooldownOperation, CooldownUser, LeftToDo, hold, log_cooldown_mistake,
        release,
    },
    definition::CooldownId,
    step::{Consequence, Use},
    timeline::{follow_edits, follow_pool_edits, use_held},
};

/// Operations on an actor's cooldowns, as commands. They wait until the actor is ready, and
/// mistakes are logged once. For an answer within a system, use [`CooldownsMut`](crate::CooldownsMut).
pub trait CooldownCommandsExt: Sealed {
    /// Spends a charge of the cooldown and of each that it shares, if it can be used.
    fn use_cooldown(&mut self, id: impl Into<CooldownId>) -> &mut Self;

    /// As [`use_cooldown`](Self::use_cooldown), with a target for `ToOther`.
    fn use_cooldown_on(&mut self, id: impl Into<CooldownId>, target: Entity) -> &mut Self;

    /// Holds a cooldown down, as a player holds a button. From now on it is used at each instant at which
    /// it can be, with its costs and rules, and each use sends [`HeldCooldownUsed`](crate::HeldCooldownUsed).
    /// The count is the same at any frame rate. Holding it again changes only the target.
    ///
    /// A hold is not saved, and uses nothing in an absence or in `age`.
    fn hold_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> &mut Self;

    /// Ends a hold, if there is one.
    fn release_cooldown(&mut self, id: impl Into<CooldownId>) -> &mut Self;

    /// Starts a cooldown without a use, as [`CooldownsMut::start`](crate::CooldownsMut::start) does.
    fn start_cooldown(&mut self, id: impl Into<CooldownId>) -> &mut Self;

    /// Gives every charge back.
    fn reset_cooldown(&mut self, id: impl Into<CooldownId>) -> &mut Self;

    /// Takes time off, before the rate.
    fn shorten_cooldown(&mut self, id: impl Into<CooldownId>, by: Duration) -> &mut Self;
}

impl CooldownCommandsExt for EntityCommands<'_> {
    fn use_cooldown(&mut self, id: impl Into<CooldownId>) -> &mut Self {
        Operation::Cooldown(id.into(), CooldownOperation::Use(None)).submit(self)
    }

    fn use_cooldown_on(&mut self, id: impl Into<CooldownId>, target: Entity) -> &mut Self {
        Operation::Cooldown(id.into(), CooldownOperation::Use(Some(target))).submit(self)
    }

    fn hold_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> &mut Self {
        let held = Use {
            id: id.into(),
            target: target.into(),
        };
        submit(self, move |world, actor| {
            if let Err(error) = press(world, actor, held) {
                log_cooldown_mistake(world, actor, error);
            }
        });
        self
    }

    fn release_cooldown(&mut self, id: impl Into<CooldownId>) -> &mut Self {
        let id = id.into();
        submit(self, move |world, actor| release(world, actor, id));
        self
    }

    fn start_cooldown(&mut self, id: impl Into<CooldownId>) -> &mut Self {
        Operation::Cooldown(id.into(), CooldownOperation::Start).submit(self)
    }

    fn reset_cooldown(&mut self, id: impl Into<CooldownId>) -> &mut Self {
        Operation::Cooldown(id.into(), CooldownOperation::Reset).submit(self)
    }

    fn shorten_cooldown(&mut self, id: impl Into<CooldownId>, by: Duration) -> &mut Self {
        Operation::Cooldown(id.into(), CooldownOperation::Shorten(by)).submit(self)
    }
}

/// The operations of [`CooldownCommandsExt`], done at once and with their results.
pub trait CooldownWorldExt: Sealed {
    /// Spends a charge of the cooldown and of each that it shares.
    ///
    /// # Errors
    ///
    /// With why not, and how long to wait.
    fn use_cooldown(&mut self, id: impl Into<CooldownId>) -> Result<(), CooldownError>;

    /// As [`use_cooldown`](Self::use_cooldown), with a target for `ToOther`.
    ///
    /// # Errors
    ///
    /// With why not, and how long to wait.
    fn use_cooldown_on(
        &mut self,
        id: impl Into<CooldownId>,
        target: Entity,
    ) -> Result<(), CooldownError>;

    /// Does [`CooldownCommandsExt::hold_cooldown`].
    ///
    /// # Errors
    ///
    /// If the cooldown is not defined, or the actor is unavailable or has no `Cooldowns`.
    fn hold_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> Result<(), CooldownError>;

    /// Ends a hold, if there is one.
    ///
    /// # Errors
    ///
    /// If the actor is unavailable.
    fn release_cooldown(&mut self, id: impl Into<CooldownId>) -> Result<(), CooldownError>;

    /// Starts a cooldown without a use, as [`CooldownsMut::start`](crate::CooldownsMut::start) does.
    ///
    /// # Errors
    ///
    /// If the cooldown is not defined, or the actor is unavailable or has no `Cooldowns`.
    fn start_cooldown(&mut self, id: impl Into<CooldownId>) -> Result<(), CooldownError>;

    /// Gives every charge back.
    ///
    /// # Errors
    ///
    /// If the cooldown is not defined, or the actor is unavailable or has no `Cooldowns`.
    fn reset_cooldown(&mut self, id: impl Into<CooldownId>) -> Result<(), CooldownError>;

    /// Takes time off, before the rate.
    ///
    /// # Errors
    ///
    /// If the cooldown is not defined, or the actor is unavailable or has no `Cooldowns`.
    fn shorten_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
        by: Duration,
    ) -> Result<(), CooldownError>;
}

impl CooldownWorldExt for EntityWorldMut<'_> {
    fn use_cooldown(&mut self, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        operate(self, |world, actor| {
            change(world, actor, id.into(), CooldownOperation::Use(None))
        })
    }

    fn use_cooldown_on(
        &mut self,
        id: impl Into<CooldownId>,
        target: Entity,
    ) -> Result<(), CooldownError> {
        operate(self, |world, actor| {
            change(
                world,
                actor,
                id.into(),
                CooldownOperation::Use(Some(target)),
            )
        })
    }

    fn hold_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> Result<(), CooldownError> {
        let held = Use {
            id: id.into(),
            target: target.into(),
        };
        operate(self, |world, actor| press(world, actor, held))
    }

    fn release_cooldown(&mut self, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        operate(self, |world, actor| {
            release(world, actor, id.into());
            Ok(())
        })
    }

    fn start_cooldown(&mut self, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        operate(self, |world, actor| {
            change(world, actor, id.into(), CooldownOperation::Start)
        })
    }

    fn reset_cooldown(&mut self, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        operate(self, |world, actor| {
            change(world, actor, id.into(), CooldownOperation::Reset)
        })
    }

    fn shorten_cooldown(
        &mut self,
        id: impl Into<CooldownId>,
        by: Duration,
    ) -> Result<(), CooldownError> {
        operate(self, |world, actor| {
            change(world, actor, id.into(), CooldownOperation::Shorten(by))
        })
    }
}

pub(super) fn change(
    world: &mut World,
    actor: Entity,
    id: CooldownId,
    operation: CooldownOperation,
) -> Result<(), CooldownError> {
    let mut entity = world.entity_mut(actor);
    let mut user =
        (entity.get_components_mut::<CooldownUser>()).or(Err(CooldownError::NoCooldowns))?;
    match user.operate(actor, id, operation)? {
        Some(LeftToDo::Used(used)) => follow_edits(world, actor, Some(Consequence::Used(used))),
        Some(LeftToDo::Ready(ready)) => announce(world, EventTime::NOW, ready),
        None if user.has_paid() => follow_pool_edits(world, actor),
        None => {}
    }
    Ok(())
}

fn press(world: &mut World, actor: Entity, held: Use) -> Result<(), CooldownError> {
    hold(world, actor, held).map(|()| use_held(world, actor))
}
