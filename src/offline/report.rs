use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::event::{Payout, PoolReport, TimeChange};

/// What an absence did to an actor: sent after each restore, and each suspension.
///
/// The last one stays on the actor as a component, and is not saved.
#[derive(
    Component,
    Message,
    EntityEvent,
    Clone,
    Debug,
    PartialEq,
    Reflect,
    Serialize,
    Deserialize,
    MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct AwayReport {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// The time away by the wall clock, less what the first frame back plays.
    pub away: Duration,
    /// How much of that it was aged by: less after its cap, or if some had been
    /// [counted before](crate::BuffsPlugin::count_time_once).
    pub applied: Duration,
    /// Whether its cap cut the absence short.
    pub capped: bool,
    /// Whether the clock now reads earlier than the stamp. That ages nothing.
    pub clock_went_back: bool,
    /// What became of each thing that was running.
    #[entities]
    pub changes: Vec<TimeChange>,
    /// Each of its pools, before and after.
    pub pools: Vec<PoolReport>,
    /// What each effect with `offline: Run` paid, for a "you earned" screen.
    pub payouts: Vec<Payout>,
    /// Whether the absence sent the game something that it must not be sent twice.
    pub(crate) paid_out: bool,
}

/// An entity with [`OfflineDecay`](crate::offline::OfflineDecay), and so any with a
/// [`SaveKey`](crate::save::SaveKey), has been restored and aged, or found to be new.
///
/// It comes again after each later restore.
#[derive(
    Message, EntityEvent, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub struct ActorReady {
    /// The actor.
    #[entities]
    pub entity: Entity,
    /// Whether it came from a save, or is a clone. If not, this is the time for its starting effects.
    pub restored: bool,
}
