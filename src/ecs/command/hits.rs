//! The system param that deals hits at once.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::perform::queue_rest;
use crate::{
    ecs::direct::DirectWalks,
    engine::{Done, Operation, Refusal, hit::Hit},
    error::HitError,
    event::HitLanded,
};

/// Deals hits, with the answer inside the calling system. All the rules and levels that a hit sets off have run when
/// [`deal`](Self::deal) returns. Events, markers and [`Effect`](crate::effect::Effect) components follow when the
/// system's commands are applied.
///
/// A hit can change any actor's [`Stats`](crate::stat::Stats), [`Pools`](crate::pool::Pools) and
/// [`Cooldowns`](crate::cooldown::Cooldowns). A system that reads those too needs a [`ParamSet`].
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn impact(In((archer, ogre)): In<(Entity, Entity)>, mut hits: Hits, mut commands: Commands) -> Result {
///     if hits.deal(ogre, Hit::new("damage", 12.0).dealer(archer))?.emptied {
///         commands.entity(ogre).despawn();
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct Hits<'w, 's> {
    walks: DirectWalks<'w, 's>,
    commands: Commands<'w, 's>,
}

impl Hits<'_, '_> {
    /// Deals a hit, and returns what its event will say.
    ///
    /// # Errors
    ///
    /// If its kind is not defined or its amount is impossible, or if the victim is unavailable or has no pools.
    pub fn deal(&mut self, victim: Entity, hit: Hit) -> Result<HitLanded, HitError> {
        let operation = Operation::Hit(hit);
        let error = match self.walks.perform(victim, operation, &mut self.commands) {
            Some(Ok(Done::Hit(landed))) => return Ok(landed),
            Some(Err(Refusal::Hit(error))) => error,
            Some(Err(Refusal::Unavailable(why))) => why.into(),
            _ => HitError::NoPools,
        };
        queue_rest(&mut self.commands, (victim, operation), Err(error.into()));
        Err(error)
    }
}
