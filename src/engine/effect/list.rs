//! An actor's instances, oldest first.
//!
//! One that ends keeps its slot until the list is next compacted, so slots hold within an instant. A short
//! list is searched, and a long one has an index, as for a boss that each of many minions bleeds.

use std::hash::BuildHasher;
use std::{
    collections::BTreeSet,
    mem,
    ops::{Deref, DerefMut},
};

use bevy::ecs::entity::EntityMapper;
use bevy::platform::hash::FixedHasher;
use smallvec::SmallVec;

use super::instance::{Instance, Status};
use crate::definition::Key;
use crate::engine::Slot;
use crate::time::Clocked;

pub(crate) type Instances = Clocked<InstanceList>;

pub(super) type Slots = SmallVec<[Slot; 8]>;

/// The most instances that are searched without an index.
const SHORT: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct InstanceList {
    slots: Vec<Instance>,
    living: u32,
    /// The hash of each key of each living instance, with its slot.
    index: Option<Box<Index>>,
}

#[derive(Clone, Default)]
struct Index(BTreeSet<(u64, Slot)>);

impl Instance {
    #[inline]
    fn has(&self, key: &Key) -> bool {
        !self.is_ended()
            && match *key {
                Key::Instance(entity) => self.entity == entity,
                Key::Source(source) => self.source == Some(source),
                Key::Target(target) => self.target() == Some(target),
                Key::Id(id) => self.id() == id,
                _ => self
                    .definition()
                    .is_some_and(|own| own.derived.keys.contains(key)),
            }
    }

    fn key_hashes(&self) -> impl Iterator<Item = u64> {
        let shared = self
            .definition()
            .into_iter()
            .flat_map(|own| own.derived.keys.iter().copied());
        let own = [Key::Instance(self.entity), Key::Id(self.id())].into_iter();
        let keys = own
            .chain(self.source.map(Key::Source))
            .chain(self.target().map(Key::Target))
            .chain(shared);
        keys.map(|key| FixedHasher.hash_one(key))
    }
}

impl InstanceList {
    pub(crate) fn living(&self) -> usize {
        self.living as usize
    }

    /// The instances that have not ended, oldest first.
    pub(crate) fn alive(&self) -> impl Iterator<Item = (Slot, &Instance)> {
        self.slots
            .iter()
            .enumerate()
            .filter(|(_, instance)| !instance.is_ended())
    }

    /// Those of them that have a key.
    #[inline]
    pub(crate) fn find(&self, key: Key) -> impl DoubleEndedIterator<Item = (Slot, &Instance)> {
        let indexed = self.index.as_ref().map(|index| {
            let hash = FixedHasher.hash_one(key);
            index
                .0
                .range((hash, 0)..=(hash, Slot::MAX))
                .map(|&(_, slot)| slot)
        });
        let searched = 0..if indexed.is_some() {
            0
        } else {
            self.slots.len()
        };
        let slots = searched.chain(indexed.into_iter().flatten());
        slots
            .map(|slot| (slot, &self.slots[slot]))
            .filter(move |(_, instance)| instance.has(&key))
    }

    #[inline]
    pub(in crate::engine) fn slots(&self, key: Key) -> Slots {
        self.find(key).map(|(slot, _)| slot).collect()
    }

    pub(super) fn slots_where(&self, wanted: impl Fn(&Instance) -> bool) -> Slots {
        self.alive()
            .filter_map(|(slot, instance)| wanted(instance).then_some(slot))
            .collect()
    }

    /// Those that have any of these keys, each once.
    pub(in crate::engine) fn slots_of_any(&self, keys: impl Iterator<Item = Key>) -> Slots {
        let mut slots = Slots::from_iter(keys.flat_map(|key| self.find(key)).map(|(slot, _)| slot));
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    pub(crate) fn has_acting(&self, key: Key) -> bool {
        self.find(key)
            .any(|(_, instance)| instance.status == Status::Acting)
    }

    #[inline]
    pub(super) fn push(&mut self, instance: Instance) -> Slot {
        let slot = self.slots.len();
        // Most actors have a handful, and there are many actors.
        if slot == self.slots.capacity() {
            self.slots.reserve_exact(slot / 8 + 1);
        }
        self.slots.push(instance);
        self.living += 1;
        match self.index {
            None => self.build_index(),
            Some(_) => self.add_to_index(slot),
        }
        slot
    }

    #[inline]
    pub(super) fn mark_ended(&mut self, slot: Slot) {
        debug_assert!(!self.slots[slot].is_ended(), "each instance ends once");
        self.remove_from_index(slot);
        self.slots[slot].status = Status::Ended;
        self.living -= 1;
    }

    /// For a change to an instance's source or target.
    pub(super) fn rekey(&mut self, slot: Slot, change: impl FnOnce(&mut Instance)) {
        self.remove_from_index(slot);
        change(&mut self.slots[slot]);
        self.add_to_index(slot);
    }

    /// Whether compacting is worth its cost.
    #[inline]
    pub(super) fn has_waste(&self) -> bool {
        self.slots.len() > self.living() * if self.index.is_some() { 2 } else { 1 }
    }

    /// Drops the instances that have ended. The others get new slots.
    pub(super) fn compact(&mut self) {
        self.slots.retain(|instance| !instance.is_ended());
        self.build_index();
    }

    pub(in crate::engine) fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        for instance in &mut self.slots {
            instance.entity = mapper.get_mapped(instance.entity);
            instance.source = instance.source.map(|source| mapper.get_mapped(source));
            instance.set_target(instance.target().map(|target| mapper.get_mapped(target)));
        }
        self.build_index();
    }

    /// Takes them all out, for a change that may reach their keys or their order.
    pub(super) fn take(&mut self) -> Vec<Instance> {
        mem::take(self).slots
    }

    #[inline]
    fn build_index(&mut self) {
        let entries = |(slot, instance): (Slot, &'_ Instance)| {
            Vec::from_iter(instance.key_hashes().map(move |hash| (hash, slot)))
        };
        let is_long = self.slots.len() > SHORT;
        self.index = is_long.then(|| Box::new(Index(self.alive().flat_map(entries).collect())));
    }

    fn add_to_index(&mut self, slot: Slot) {
        if let Some(index) = &mut self.index {
            index
                .0
                .extend(self.slots[slot].key_hashes().map(|hash| (hash, slot)));
        }
    }

    #[inline]
    fn remove_from_index(&mut self, slot: Slot) {
        if let Some(index) = &mut self.index {
            (self.slots[slot].key_hashes()).for_each(|hash| _ = index.0.remove(&(hash, slot)));
        }
    }
}

impl From<Vec<Instance>> for InstanceList {
    fn from(mut slots: Vec<Instance>) -> Self {
        slots.sort_by_key(|instance| instance.serial);
        let living = slots.iter().filter(|instance| !instance.is_ended()).count() as u32;
        let mut list = Self {
            slots,
            living,
            index: None,
        };
        list.build_index();
        list
    }
}

impl Deref for InstanceList {
    type Target = [Instance];

    #[inline]
    fn deref(&self) -> &[Instance] {
        &self.slots
    }
}

/// A key must not be changed in place.
impl DerefMut for InstanceList {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Instance] {
        &mut self.slots
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::Rig;
    use crate::engine::{Done, Operation};

    #[test]
    fn a_list_finds_the_same_as_it_outgrows_its_search_and_shrinks_again() {
        let mut rig = Rig::new(
            r#"(effects: {"bleed": (duration: 10, stacking: Separate, tags: ["wound"]), "burn": (duration: 99, max_stacks: 999)})"#,
        );
        for count in 1..=2 * super::SHORT {
            rig.apply_all("hero", &["bleed", "burn"]);
            assert_eq!(rig.effect("hero", "burn").stacks as usize, count);
        }
        let all = rig.instances("hero");
        for left in (2..all.len()).rev() {
            let newest = Operation::Dispel("wound".into(), 1, None);
            assert_eq!(rig.perform("hero", newest), Ok(Done::Count(1)));
            assert_eq!(rig.instances("hero"), all[..left]);
        }
        assert_eq!(rig.remove("hero", "bleed"), Done::Count(1));
    }
}
