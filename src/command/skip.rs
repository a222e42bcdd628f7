use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::Operation;
use crate::{
    actor::{
        EventTime, Unavailable, announce, is_disabled, operate, sealed::Sealed, work_in_time_order,
    },
    step::{PoolReport, TimeChange},
    time::TimeMode,
    timeline::{Jump, jump},
};

/// What `age` or `advance` did to an actor.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct TimeSkipped {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The time that was skipped.
    pub duration: Duration,
    /// What became of each thing that was running.
    #[entities]
    pub changes: Vec<TimeChange>,
    /// Each of its pools, before and after.
    pub pools: Vec<PoolReport>,
}

/// Why time was not skipped.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipError {
    /// What belongs to a disabled actor stands still.
    #[error("the actor is disabled, and stands still")]
    Disabled,
    /// The actor cannot be acted on.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

/// In-game skips of one actor's time, as commands. They send [`TimeSkipped`], and ignore
/// [`TimeScale`](crate::TimeScale), offline policies and the cap.
pub trait SkipCommandsExt: Sealed {
    /// Passes time without ticks, wraps or spawns: a rest, fast travel.
    fn age(&mut self, duration: Duration) -> &mut Self;

    /// Passes time as if it were played: a turn.
    fn advance(&mut self, duration: Duration) -> &mut Self;
}

impl SkipCommandsExt for EntityCommands<'_> {
    fn age(&mut self, duration: Duration) -> &mut Self {
        Operation::Skip(duration, TimeMode::Aged).submit(self)
    }

    fn advance(&mut self, duration: Duration) -> &mut Self {
        Operation::Skip(duration, TimeMode::Advanced).submit(self)
    }
}

/// The operations of [`SkipCommandsExt`], done at once and with their results.
pub trait SkipWorldExt: Sealed {
    /// Passes time without ticks, wraps or spawns: a rest, fast travel.
    ///
    /// # Errors
    ///
    /// If the actor is disabled or unavailable.
    fn age(&mut self, duration: Duration) -> Result<TimeSkipped, SkipError>;

    /// Passes time as if it were played: a turn.
    ///
    /// # Errors
    ///
    /// If the actor is disabled or unavailable.
    fn advance(&mut self, duration: Duration) -> Result<TimeSkipped, SkipError>;
}

impl SkipWorldExt for EntityWorldMut<'_> {
    fn age(&mut self, duration: Duration) -> Result<TimeSkipped, SkipError> {
        operate(self, |world, actor| {
            skip(world, actor, duration, TimeMode::Aged)
        })
    }

    fn advance(&mut self, duration: Duration) -> Result<TimeSkipped, SkipError> {
        operate(self, |world, actor| {
            skip(world, actor, duration, TimeMode::Advanced)
        })
    }
}

pub(super) fn skip(
    world: &mut World,
    entity: Entity,
    duration: Duration,
    mode: TimeMode,
) -> Result<TimeSkipped, SkipError> {
    if is_disabled(world, entity) {
        return Err(SkipError::Disabled);
    }
    let Jump { changes, pools, .. } = work_in_time_order(world, |world| {
        jump(world, entity, duration.into(), Some(mode))
    });
    let skipped = TimeSkipped {
        entity,
        duration,
        changes,
        pools,
    };
    announce(world, EventTime::NOW, skipped.clone());
    Ok(skipped)
}
