//! The event of a hit that has landed.

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use super::PoolCause;
use crate::definition::{HitId, Tags, round_significant};

/// A hit has landed, even if nothing was left of it: for damage numbers, a combat log and a kill feed.
///
/// Each hit is an event of its own. The ticks of one instance within one step are summed, as far as their dealer and
/// their tags are the same. So are the hits of one rule, once a step has had 100,000 hits and `Emit`s.
#[derive(
    Message,
    EntityEvent,
    Clone,
    Copy,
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
pub struct HitLanded {
    /// The victim.
    #[entities]
    pub entity: Entity,
    /// Who dealt it, if that is known.
    #[entities]
    pub dealer: Option<Entity>,
    /// Its kind.
    pub kind: HitId,
    /// Its tags, with those that rules have added.
    pub tags: Tags,
    /// Whether it came from the game, a tick, a rule or a use.
    #[entities]
    pub cause: PoolCause,
    /// How many hits it sums.
    pub count: u64,
    /// What was left of it after the kind's `amount` and all rules.
    pub amount: f64,
    /// What `Absorb` took before that.
    pub absorbed: f64,
    /// What the pools really lost or gained: `amount` without overkill or overhealing.
    pub moved: f64,
    /// Whether it took the last of the last pool that it can spill to.
    pub emptied: bool,
}

impl HitLanded {
    /// Its overkill, or its overhealing.
    pub fn excess(&self) -> f64 {
        // A pool counts in billionths, so each hit may have been rounded by less than one.
        Some(self.amount - self.moved)
            .filter(|&excess| excess >= 1e-9 * self.count as f64)
            .map_or(0.0, round_significant)
    }
}
