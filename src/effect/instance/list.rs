use std::{iter::Copied, slice};

use bevy::{
    ecs::{entity::MapEntities, relationship::RelationshipSourceCollection},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::source_index::SourceIndex;
use crate::{
    actor::BuiltAs,
    definition::{EffectFilter, EffectMask, Interests},
};

/// Most actors have no more effects than this, and then the list needs no allocation.
const INLINE: usize = 6;

/// A list that is no longer than this is searched for a source without an index.
const SHORT: usize = 32;

/// The collection inside [`Effects`](crate::effect::Effects): each instance, with a mask for fast searches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Entity>", into = "Vec<Entity>")]
pub struct EffectList {
    instances: SmallVec<[Entity; INLINE]>,
    masks: SmallVec<[EffectMask; INLINE]>,
    /// How many places at the front of `instances` and `masks` are unused. A long list closes a gap from its nearer end.
    start: usize,
    /// The highest serial so far.
    pub(crate) newest: u64,
    /// Those of every instance that it has had since it was last rebuilt.
    pub(crate) interests: Interests,
    /// Set while the list is known to have all of its actor's instances.
    pub(crate) built: BuiltAs,
    by_source: Option<Box<SourceIndex>>,
}

/// What the list keeps of an instance.
pub(crate) struct ListEntry {
    pub(crate) source: Option<Entity>,
    pub(crate) mask: EffectMask,
    pub(crate) serial: u64,
    pub(crate) interests: Interests,
}

impl EffectList {
    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &[Entity] {
        &self.instances.as_slice()[self.start..]
    }

    fn remove_from_long(&mut self, instance: Entity) -> bool {
        // The oldest is the likeliest to end, and a scan finds it at once.
        let index = (self.by_source.as_ref()).filter(|_| self.iter().next() != Some(instance));
        let indexed = index.and_then(|index| index.position(self.as_slice(), instance));
        let Some(at) = indexed.or_else(|| self.iter().position(|other| other == instance)) else {
            return false;
        };
        let (is_near_front, at) = (at < self.len() / 2, self.start + at);
        if is_near_front {
            self.instances.copy_within(self.start..at, self.start + 1);
            self.masks.copy_within(self.start..at, self.start + 1);
            self.start += 1;
        } else {
            self.instances.remove(at);
            self.masks.remove(at);
        }
        if self.start > self.len() {
            self.instances.drain(..self.start);
            self.masks.drain(..self.start);
            self.start = 0;
        }
        if let Some(index) = &mut self.by_source
            && index.remove(instance).is_none()
        {
            index.skipped -= 1;
        }
        true
    }

    #[inline]
    pub(crate) fn remove_each(&mut self, instances: impl Iterator<Item = Entity> + Clone) {
        // When all end together, there are no gaps to close.
        if self.iter().eq(instances.clone()) {
            self.remove_all();
        } else {
            instances.for_each(|instance| _ = self.remove(instance));
        }
    }

    #[inline]
    fn remove_all(&mut self) {
        self.instances.clear();
        self.masks.clear();
        self.start = 0;
        self.by_source = None;
    }

    #[inline(always)]
    pub(crate) fn push_instance(&mut self, instance: Entity, entry: ListEntry) {
        let count = self.len();
        if count < SHORT {
            self.by_source = None;
        } else {
            let index = self
                .by_source
                .get_or_insert_with(|| Box::new(SourceIndex::new(count)));
            index.insert(instance, entry.source, entry.serial);
        }
        self.interests.add(entry.interests);
        self.instances.push(instance);
        self.masks.push(entry.mask);
        debug_assert_eq!(self.instances.len(), self.masks.len());
        self.newest = self.newest.max(entry.serial);
    }

    pub(crate) fn set_source(&mut self, instance: Entity, source: Option<Entity>) {
        if let Some(index) = &mut self.by_source
            && let Some(serial) = index.remove(instance)
        {
            index.insert(instance, source, serial);
        }
    }

    /// As [`candidates`](Self::candidates), without most of those that have another source.
    pub(crate) fn candidates_from(
        &self,
        source: Entity,
        filter: EffectFilter,
    ) -> impl Iterator<Item = Entity> {
        let skipped = self
            .by_source
            .as_ref()
            .map_or(self.len(), |index| index.skipped);
        let indexed = self
            .by_source
            .iter()
            .flat_map(move |index| index.instances_from(source));
        matching(&self.as_slice()[..skipped], self.masks(), filter).chain(indexed)
    }

    /// The instances that may match a filter, oldest first.
    #[inline(always)]
    pub(crate) fn candidates(
        &self,
        filter: EffectFilter,
    ) -> impl DoubleEndedIterator<Item = Entity> {
        Self::candidates_of(Some(self), filter)
    }

    /// As [`candidates`](Self::candidates), for an actor that may have no list.
    #[inline(always)]
    pub(crate) fn candidates_of(
        list: Option<&Self>,
        filter: EffectFilter,
    ) -> impl DoubleEndedIterator<Item = Entity> {
        let (instances, masks) = list
            .map(|it| (it.as_slice(), it.masks()))
            .unwrap_or_default();
        matching(instances, masks, filter)
    }

    #[inline(always)]
    fn masks(&self) -> &[EffectMask] {
        &self.masks.as_slice()[self.start..]
    }
}

#[inline(always)]
fn matching(
    instances: &[Entity],
    masks: &[EffectMask],
    filter: EffectFilter,
) -> impl DoubleEndedIterator<Item = Entity> {
    let all = instances.iter().zip(masks);
    all.filter_map(move |(&instance, mask)| mask.may_match(filter).then_some(instance))
}

impl RelationshipSourceCollection for EffectList {
    type SourceIter<'a> = Copied<slice::Iter<'a, Entity>>;

    fn new() -> Self {
        Self::default()
    }

    fn with_capacity(capacity: usize) -> Self {
        let mut list = Self::default();
        list.reserve(capacity);
        list
    }

    fn reserve(&mut self, additional: usize) {
        self.instances.reserve(additional);
        self.masks.reserve(additional);
    }

    fn add(&mut self, instance: Entity) -> bool {
        // Nothing is known of it until the list is rebuilt, so each search must read it.
        self.instances.push(instance);
        self.masks.push(EffectMask::default());
        self.by_source = None;
        true
    }

    #[inline]
    fn remove(&mut self, instance: Entity) -> bool {
        if self.instances.len() > SHORT || self.by_source.is_some() {
            return self.remove_from_long(instance);
        }
        let found = self.iter().position(|other| other == instance);
        if let Some(at) = found {
            self.instances.remove(self.start + at);
            self.masks.remove(self.start + at);
        }
        found.is_some()
    }

    #[inline]
    fn iter(&self) -> Self::SourceIter<'_> {
        self.as_slice().iter().copied()
    }

    #[inline]
    fn len(&self) -> usize {
        self.instances.len() - self.start
    }

    fn clear(&mut self) {
        self.remove_all();
        self.built = default();
    }

    fn shrink_to_fit(&mut self) {
        self.instances.shrink_to_fit();
        self.masks.shrink_to_fit();
    }

    fn extend_from_iter(&mut self, instances: impl IntoIterator<Item = Entity>) {
        for instance in instances {
            self.add(instance);
        }
    }
}

impl MapEntities for EffectList {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.instances[self.start..]
            .iter_mut()
            .for_each(|it| it.map_entities(mapper));
        self.by_source = None;
    }
}

impl From<Vec<Entity>> for EffectList {
    fn from(instances: Vec<Entity>) -> Self {
        let mut list = Self::default();
        list.extend_from_iter(instances);
        list
    }
}

impl From<EffectList> for Vec<Entity> {
    fn from(list: EffectList) -> Self {
        list.as_slice().into()
    }
}
