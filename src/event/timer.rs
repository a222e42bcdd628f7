//! The events of countdowns and spawners.

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

/// A [`Countdown`](crate::timer::Countdown) has run out.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct CountdownFinished {
    /// The entity that has it.
    #[entities]
    pub entity: Entity,
    /// How many times it wrapped in this step: 1 for a one-shot, 0 if
    /// [`Offline::Drop`](crate::time::Offline::Drop) ended it.
    pub count: u64,
    /// How long ago it finished or last wrapped, in its own time: the rest of the frame, the skip or the
    /// absence. Give that to [`with_elapsed`](crate::timer::Countdown::with_elapsed) of the one that follows.
    pub late: Duration,
}

/// A [`PeriodicSpawner`](crate::timer::PeriodicSpawner) has spawns due. Those of one step come as
/// one event.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct SpawnDue {
    /// The spawner.
    #[entities]
    pub entity: Entity,
    /// How many to spawn.
    pub count: u64,
    /// How many more were due, but over the burst. They are not owed.
    pub skipped: u64,
}
