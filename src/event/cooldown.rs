//! The events of cooldowns.

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::definition::{CooldownId, PoolId};

/// A cooldown has regained charges. Those of one step come as one event.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct CooldownReady {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// How many charges came back.
    pub count: u32,
    /// How many there are to spend now. It is 0 while more are spent than `charges` now gives.
    pub charges: u32,
}

/// A cooldown that is [held](crate::actor::ActorCommandsExt::hold_cooldown) has been used. Each use is an
/// event of its own.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct HeldCooldownUsed {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// The target that it is held on.
    #[entities]
    pub target: Option<Entity>,
    /// How long ago that was, in the actor's time. A bullet has flown that long already.
    pub late: Duration,
}

/// A cooldown has been [bought](crate::actor::ActorCommandsExt::buy), once or more.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct Purchased {
    /// The buyer.
    #[entities]
    pub entity: Entity,
    /// The cooldown.
    pub id: CooldownId,
    /// How many times it was used.
    pub count: u32,
    /// What all of that cost, by pool as the definition names it.
    pub paid: Vec<(PoolId, f64)>,
}
