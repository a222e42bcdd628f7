//! An actor's list of the entities of its instances.

use std::mem;
use std::{iter::Copied, slice};

use bevy::{
    ecs::{
        entity::{EntityHashSet, MapEntities},
        relationship::RelationshipSourceCollection,
    },
    prelude::*,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::time::Binding;

/// The collection inside [`Effects`](crate::effect::Effects).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Entity>", into = "Vec<Entity>")]
pub struct EffectList {
    /// Most actors have so few that this needs no allocation.
    pub(super) entities: SmallVec<[Entity; 6]>,
    /// How many places at the front are unused. A gap is closed from its nearer end.
    start: u32,
    /// It is bound while it is known to list the engine's instances.
    pub(crate) binding: Binding,
}

impl EffectList {
    #[inline]
    pub(super) fn as_slice(&self) -> &[Entity] {
        &self.entities[self.start as usize..]
    }

    #[inline]
    pub(super) fn remove_each(&mut self, instances: impl Iterator<Item = Entity> + Clone) {
        const FEW: usize = 8;
        if instances.clone().nth(FEW).is_none() {
            return instances.for_each(|instance| _ = self.remove(instance));
        }
        let gone = EntityHashSet::from_iter(instances);
        self.entities.drain(..mem::take(&mut self.start) as usize);
        self.entities.retain(|instance| !gone.contains(instance));
    }
}

impl RelationshipSourceCollection for EffectList {
    type SourceIter<'a> = Copied<slice::Iter<'a, Entity>>;

    fn with_capacity(capacity: usize) -> Self {
        let mut list = Self::default();
        list.reserve(capacity);
        list
    }

    #[inline]
    fn iter(&self) -> Self::SourceIter<'_> {
        self.as_slice().iter().copied()
    }

    fn new() -> Self {
        Self::default()
    }

    fn reserve(&mut self, additional: usize) {
        self.entities.reserve(additional);
    }

    /// The engine learns of it when the actor is rebuilt.
    fn add(&mut self, instance: Entity) -> bool {
        self.entities.push(instance);
        self.binding = Binding::default();
        true
    }

    #[inline]
    fn remove(&mut self, instance: Entity) -> bool {
        let (start, found) = (
            self.start as usize,
            self.iter().position(|other| other == instance),
        );
        match found {
            Some(at) if self.entities.spilled() && at < self.len() / 2 => {
                self.entities.copy_within(start..start + at, start + 1);
                self.start += 1;
            }
            Some(at) => _ = self.entities.remove(start + at),
            None => {}
        }
        if self.start as usize > self.len() {
            self.entities.drain(..mem::take(&mut self.start) as usize);
        }
        found.is_some()
    }

    #[inline]
    fn len(&self) -> usize {
        self.as_slice().len()
    }

    fn clear(&mut self) {
        self.entities.clear();
        self.start = 0;
    }

    fn shrink_to_fit(&mut self) {
        self.entities.shrink_to_fit();
    }

    fn extend_from_iter(&mut self, instances: impl IntoIterator<Item = Entity>) {
        for instance in instances {
            self.add(instance);
        }
    }
}

impl MapEntities for EffectList {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.entities[self.start as usize..]
            .iter_mut()
            .for_each(|entity| entity.map_entities(mapper));
    }
}

impl From<Vec<Entity>> for EffectList {
    fn from(instances: Vec<Entity>) -> Self {
        Self {
            entities: instances[..].into(),
            ..Self::default()
        }
    }
}

impl From<EffectList> for Vec<Entity> {
    fn from(list: EffectList) -> Self {
        list.as_slice().into()
    }
}
