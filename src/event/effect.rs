//! The events of effects.

use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{definition::EffectId, error::EffectError};

/// An effect was applied, as a new instance or onto a live one. A restore does not send it.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct EffectApplied {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The entity of the [`Effect`](crate::effect::Effect).
    #[entities]
    pub instance: Entity,
    /// The effect.
    pub id: EffectId,
    /// Who applied it.
    #[entities]
    pub source: Option<Entity>,
    /// Its stacks now.
    pub stacks: u32,
    /// Its magnitude now.
    pub magnitude: f64,
    /// Whether the instance was there already.
    pub reapplied: bool,
    /// How long ago that was, in the actor's time, if a follow-up, a level or a rule applied it within a step.
    pub late: Duration,
}

/// An application was refused, and changed nothing.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct EffectRefused {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The effect.
    pub id: EffectId,
    /// Who tried to apply it.
    #[entities]
    pub source: Option<Entity>,
    /// The stacks that it would have added.
    pub stacks: u32,
    /// The magnitude that it would have had.
    pub magnitude: f64,
    /// What refused it.
    pub error: EffectError,
}

/// An effect ticked. The ticks of one instance within one step come as one event.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct EffectTicked {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The entity of the [`Effect`](crate::effect::Effect), which may be gone when a message is read.
    #[entities]
    pub instance: Entity,
    /// The effect.
    pub id: EffectId,
    /// Who applied it.
    #[entities]
    pub source: Option<Entity>,
    /// Its stacks at the last of the ticks.
    pub stacks: u32,
    /// Its magnitude at the last of the ticks.
    pub magnitude: f64,
    /// How many ticks this stands for.
    pub count: u64,
    /// What they are worth together, with stacks and magnitude counted in.
    pub amount: f64,
}

/// An instance ended. Each gets exactly one of these, whatever the cause.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct EffectEnded {
    /// The actor, which may itself be gone.
    #[entities]
    pub entity: Entity,
    /// The entity that the [`Effect`](crate::effect::Effect) was on, now despawned.
    #[entities]
    pub instance: Entity,
    /// The effect.
    pub id: EffectId,
    /// Who applied it.
    #[entities]
    pub source: Option<Entity>,
    /// Its stacks at the end.
    pub stacks: u32,
    /// Its magnitude at the end.
    pub magnitude: f64,
    /// Why it ended.
    pub reason: EndReason,
    /// Who ended it, if that is known: the source of the application that removed or displaced it, who
    /// stands behind a rule, or whom the game has named.
    #[entities]
    pub ended_by: Option<Entity>,
    /// How long ago it ended, in the actor's time: the rest of the frame, the skip or the absence.
    pub late: Duration,
}

/// Why an instance ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum EndReason {
    /// Its time ran out in play, or in `advance`.
    Expired,
    /// Its time ran out while away, or in `age`.
    AgedOut,
    /// The game, a rule or a level removed it, or the game despawned its entity.
    Removed,
    /// The game or a rule dispelled one of its tags, or another effect `removes` one.
    Dispelled,
    /// It was replaced by a newer `Separate` instance, at `max_stacks`.
    Displaced,
    /// It has `ends_with_source`, and the source is gone.
    SourceGone,
    /// It has `offline: Drop`, and there was a restore or an absence.
    Dropped,
    /// A snapshot replaced the actor's state, or new definitions have no room for the instance.
    Replaced,
    /// The actor was despawned.
    ActorDespawned,
}
