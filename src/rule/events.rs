use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::definition::{EmittedId, RuleId};

/// A rule, or the use of a cooldown, has done its `Emit`. Each one is an event of its own.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct Emitted {
    /// The actor. With `ToOther` or `ToSource` it is that entity.
    #[entities]
    pub entity: Entity,
    /// What was emitted.
    pub id: EmittedId,
    /// What emitted it.
    pub rule: RuleId,
    /// Who stands behind it: who would be the source of an effect that was applied in its place.
    #[entities]
    pub source: Option<Entity>,
    /// The other entity of the signal, or the target of the use.
    #[entities]
    pub other: Option<Entity>,
}

/// A rule has passed its checks, or a cooldown has done its `do`. The firings of one rule on one actor
/// within one step come as one event.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct RuleFired {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The rule.
    pub rule: RuleId,
    /// How many times it fired.
    pub count: u64,
}
