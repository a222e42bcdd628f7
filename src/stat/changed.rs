use std::mem;

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use super::Stats;
use crate::{
    definition::{Readers, StatId},
    engine::stat::StatCache,
};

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

/// The events for what has changed since the last call.
pub(crate) fn collect_changes(entity: Entity, stats: &mut Stats, events: &mut Vec<StatChanged>) {
    let restored = mem::take(&mut stats.restored);
    let changes = stats.cache.iter_mut().flat_map(StatCache::take_changes);
    events.extend(changes.map(|(id, old, new)| StatChanged {
        entity,
        id,
        old,
        new,
        restored,
    }));
}

impl Stats {
    /// The readers of the stats that have changed, who have yet to hear of it.
    #[inline]
    pub(crate) fn changed_readers(&self) -> Readers {
        (self.cache.as_ref()).map_or(Readers::NONE, |cache| cache.dirty.readers)
    }

    /// Whether a stat that has one of these readers has changed, and they have yet to hear of it.
    #[inline]
    pub(crate) fn has_changed_for(&self, readers: Readers) -> bool {
        self.changed_readers().has_any(readers)
    }

    /// As [`has_changed_for`](Self::has_changed_for), and they now count as having heard.
    #[inline]
    pub(crate) fn take_changed_for(&mut self, readers: Readers) -> bool {
        (self.cache.as_mut()).is_some_and(|cache| cache.dirty.readers.take(readers))
    }

    #[inline]
    pub(crate) fn has_unannounced_changes(&self) -> bool {
        self.restored || self.cache.as_ref().is_some_and(|cache| cache.dirty.values)
    }
}
