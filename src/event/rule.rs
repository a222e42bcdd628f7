//! The events of rules.

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::definition::{CooldownId, EffectId, EmittedId, PoolId, RuleId};

/// A rule, or the use of a cooldown, has done its `Emit`. Each one is an event of its own, unless one
/// step has very many: see `count`.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct Emitted {
    /// The actor. With `ToOther` and its like, it is that entity.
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
    /// 1, until a step has had 100,000 of these. Its further ones are summed, if all else in them is equal.
    pub count: u64,
}

/// The sum of what a long step did over and over, in place of an event for each.
///
/// A step tells of 10,000 applications one by one, and of 16 more for each actor. After that, an instance
/// that starts and ends within the step gets no entity and no events of its own. Its ticks are sent with
/// [`Entity::PLACEHOLDER`] as their instance.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct EffectRepeated {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The effect.
    pub id: EffectId,
    /// How many instances started and ended.
    pub instances: u64,
    /// How many applications stacked on an instance.
    pub reapplied: u64,
    /// How many were refused.
    pub refused: u64,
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

/// An actor had too much to do at one instant or in one step. Its rules and levels rested and its
/// ticks were summed for the rest of that step. It is also logged.
///
/// See [`BuffsPlugin::max_step_work`](crate::BuffsPlugin::max_step_work).
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct WorkLimitReached {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// What it was doing when it reached the limit.
    pub cause: WorkCause,
    /// How much of its time was left in the step, and passed without rules and levels.
    pub left_out: Duration,
}

/// What an actor was doing when it reached a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum WorkCause {
    /// Entering or leaving a level.
    #[non_exhaustive]
    Level {
        /// The pool.
        pool: PoolId,
        /// The level's effect.
        effect: EffectId,
    },
    /// Ticks of this effect into a pool, which could not be summed.
    Ticks(EffectId),
    /// Losing the stacks of this effect, one by one.
    Stacks(EffectId),
    /// Setting off this rule.
    Rule(RuleId),
    /// Using this cooldown, which the game held down. It has been released.
    Hold(CooldownId),
}
