use std::{iter::Copied, slice};

use bevy::{
    ecs::{entity::MapEntities, relationship::RelationshipSourceCollection},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::definition::{Clue, Sketch};

/// Most actors have no more effects than this, and then the list needs no allocation.
const INLINE: usize = 6;

/// The collection inside [`Effects`](crate::Effects): each instance, with a sketch of what it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Entity>", into = "Vec<Entity>")]
pub struct Roster {
    pub(super) instances: SmallVec<[Entity; INLINE]>,
    sketches: SmallVec<[Sketch; INLINE]>,
    /// The highest serial so far.
    pub(super) newest: u64,
}

impl Roster {
    #[inline]
    pub(super) fn enlist(&mut self, instance: Entity, sketch: Sketch, serial: u64) {
        self.instances.push(instance);
        self.sketches.push(sketch);
        self.newest = self.newest.max(serial);
    }

    /// The instances that may fit a clue, oldest first.
    #[inline]
    pub(super) fn suspects(&self, clue: Clue) -> impl DoubleEndedIterator<Item = Entity> {
        let all = self.iter().zip(&self.sketches);
        all.filter_map(move |(instance, sketch)| sketch.fits(clue).then_some(instance))
    }
}

impl RelationshipSourceCollection for Roster {
    type SourceIter<'a> = Copied<slice::Iter<'a, Entity>>;

    fn new() -> Self {
        Self::default()
    }

    fn with_capacity(capacity: usize) -> Self {
        let mut roster = Self::default();
        roster.reserve(capacity);
        roster
    }

    fn reserve(&mut self, additional: usize) {
        self.instances.reserve(additional);
        self.sketches.reserve(additional);
    }

    fn add(&mut self, instance: Entity) -> bool {
        self.enlist(instance, Sketch::default(), 0);
        true
    }

    #[inline]
    fn remove(&mut self, instance: Entity) -> bool {
        let found = self.iter().position(|other| other == instance);
        if let Some(at) = found {
            self.instances.remove(at);
            self.sketches.remove(at);
        }
        found.is_some()
    }

    #[inline]
    fn iter(&self) -> Self::SourceIter<'_> {
        self.instances.as_slice().iter().copied()
    }

    fn len(&self) -> usize {
        self.instances.len()
    }

    fn clear(&mut self) {
        self.instances.clear();
        self.sketches.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.instances.shrink_to_fit();
        self.sketches.shrink_to_fit();
    }

    fn extend_from_iter(&mut self, instances: impl IntoIterator<Item = Entity>) {
        for instance in instances {
            self.add(instance);
        }
    }
}

impl MapEntities for Roster {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.instances.map_entities(mapper);
    }
}

impl From<Vec<Entity>> for Roster {
    fn from(instances: Vec<Entity>) -> Self {
        let mut roster = Self::default();
        roster.extend_from_iter(instances);
        roster
    }
}

impl From<Roster> for Vec<Entity> {
    fn from(roster: Roster) -> Self {
        roster.instances.into_vec()
    }
}
