use std::collections::BTreeSet;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

/// The newer instances of a long list by their sources, as for a boss that each of many minions bleeds.
#[derive(Clone, Debug)]
pub(super) struct SourceIndex {
    /// How many instances at the front of the list are not in the index.
    pub(super) skipped: usize,
    /// Each instance that has a source, with that and its serial.
    sorted: BTreeSet<(Entity, u64, Option<Entity>)>,
    keys: EntityHashMap<(Option<Entity>, u64)>,
}

impl SourceIndex {
    pub(super) fn new(skipped: usize) -> Self {
        Self {
            skipped,
            sorted: default(),
            keys: default(),
        }
    }

    pub(super) fn insert(&mut self, instance: Entity, source: Option<Entity>, serial: u64) {
        self.keys.insert(instance, (source, serial));
        if let Some(source) = source {
            self.sorted.insert((source, serial, Some(instance)));
        }
    }

    /// Returns its serial, if it was in the index.
    pub(super) fn remove(&mut self, instance: Entity) -> Option<u64> {
        let (source, serial) = self.keys.remove(&instance)?;
        if let Some(source) = source {
            self.sorted.remove(&(source, serial, Some(instance)));
        }
        Some(serial)
    }

    /// Finds an instance in the list, if it is in the index and the list is in the order of serials.
    pub(super) fn position(&self, list: &[Entity], instance: Entity) -> Option<usize> {
        let serial = |instance: &Entity| self.keys.get(instance).map(|&(_, serial)| serial);
        let wanted = serial(&instance)?;
        let at = list.partition_point(|other| serial(other) < Some(wanted));
        (list.get(at) == Some(&instance)).then_some(at)
    }

    /// Oldest first.
    pub(super) fn instances_from(&self, source: Entity) -> impl Iterator<Item = Entity> {
        let rest = self.sorted.range((source, 0, None)..);
        rest.map_while(move |&(other, _, instance)| instance.filter(|_| other == source))
    }
}
