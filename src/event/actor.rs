//! Events about an actor as a whole.

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::definition::{CooldownId, EffectId, KindId, LinkId, PoolId, StatId};

/// A stat's final value has changed.
///
/// It is sent after [`BuffSystems::Reap`](crate::time::BuffSystems::Reap) and again in [`PostUpdate`],
/// once for the net change since the last one. Swapping a buff for an equal one sends none, and
/// nor do the values that an actor is spawned with.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct StatChanged {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The stat.
    pub id: StatId,
    /// Its value before.
    pub old: f64,
    /// Its value now.
    pub new: f64,
    /// Whether the change is saved state coming back, with what the absence did to it, or the
    /// reset for another save slot. Do not show it as a gain or a loss.
    pub restored: bool,
}

/// Saved or live state names something that is not defined. It is sent and logged once for each
/// id. The state is kept, does nothing, and goes into later saves.
#[derive(Message, Event, Clone, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum MissingDefinition {
    /// An actor has a base or a modifier for this stat.
    Stat(StatId),
    /// An actor has this effect, which goes on counting down.
    Effect(EffectId),
    /// An actor has this cooldown running, which goes on counting down.
    Cooldown(CooldownId),
    /// A delayed action was saved under this name, and no registered type can read its event.
    DelayedAction(String),
    /// An actor has this pool, which stands still.
    Pool(PoolId),
    /// An actor is of this kind.
    Kind(KindId),
    /// An actor has a link of this name.
    Link(LinkId),
    /// A resource or a component was saved under this name, and no registered type can read it.
    SavedValue(String),
}

/// Observers of this crate's events kept setting each other off, and the loop was stopped at this
/// actor. Its commands were dropped until the loop had died down. It is also logged.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct LoopStopped {
    /// The actor.
    #[entities]
    pub entity: Entity,
}
