use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::{
    actor::{EventTime, Unavailable, announce, is_disabled, work_in_time_order},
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
