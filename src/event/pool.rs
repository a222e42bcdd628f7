//! The events of pools.

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::definition::{CooldownId, EffectId, PoolId, RuleId};

/// Something has added to a pool or taken from it. Regeneration and a new `max` do not send it.
///
/// Within one step, the ticks of one instance come as one event for each pool. So does what one rule
/// does for one source.
///
/// The costs of a cooldown that is held, or used by rules, are summed too.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct PoolChanged {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The pool.
    pub id: PoolId,
    /// How far it moved: above zero for a gain, and below for a drain or a cost.
    pub amount: f64,
    /// What did not fit, with the same sign: overhealing, overkill, or what spilled to another pool.
    pub excess: f64,
    /// What it held afterwards.
    pub value: f64,
    /// Who caused it, if that is known.
    #[entities]
    pub source: Option<Entity>,
    /// What caused it.
    #[entities]
    pub cause: PoolCause,
}

/// What has changed a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize, MapEntities)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum PoolCause {
    /// The game's own gain, drain, spending or setting.
    Game,
    /// The cost of using this cooldown.
    Cost(CooldownId),
    /// The ticks of an effect.
    #[non_exhaustive]
    Tick {
        /// The effect.
        id: EffectId,
        /// The entity of the instance, which may be gone.
        #[entities]
        instance: Entity,
    },
    /// A rule, or the `do` of a cooldown.
    Rule(RuleId),
}

/// A drain, a cost or regeneration has brought a pool to zero. A new `max` does not send it.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct PoolEmptied {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The pool.
    pub id: PoolId,
    /// Who caused it the first time, if that is known.
    #[entities]
    pub source: Option<Entity>,
    /// How many times it happened in the step.
    pub count: u64,
}

/// A gain or regeneration has brought a pool to its `max`. A new `max` does not send it.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct PoolFilled {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The pool.
    pub id: PoolId,
    /// Who caused it the first time, if that is known.
    #[entities]
    pub source: Option<Entity>,
    /// How many times it happened in the step.
    pub count: u64,
}
