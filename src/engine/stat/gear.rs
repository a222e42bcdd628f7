//! Modifiers that the game adds under a source entity: equipment, talents.

use bevy::ecs::entity::{Entity, EntityHashMap};
use smallvec::SmallVec;

use super::{
    evaluate::{ModifierOwner, Origin},
    state::Stats,
};
use crate::definition::Modifier;
use crate::error::StatError;
use crate::format::v1;

#[derive(Clone, Debug)]
pub(super) struct Gear {
    pub(super) source: Entity,
    pub(super) modifier: Modifier,
    serial: u64,
}

impl Gear {
    pub(super) fn owner(&self) -> ModifierOwner {
        ModifierOwner {
            origin: Origin::Source(self.source),
            serial: self.serial,
            magnitude: 1.0,
            stacks: 1,
        }
    }
}

/// An actor's gear, by source.
#[derive(Clone, Debug, Default)]
pub(super) struct GearSet {
    by_source: EntityHashMap<SmallVec<[Gear; 1]>>,
    count: GearCount,
}

/// How many modifiers an actor's gear has.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GearCount {
    pub(crate) now: u32,
    pub(crate) most: u32,
}

impl GearSet {
    fn add(&mut self, gear: Gear) {
        self.by_source.entry(gear.source).or_default().push(gear);
        self.count.now += 1;
        self.count.most = self.count.most.max(self.count.now);
    }

    /// Oldest first.
    pub(super) fn to_vec(&self) -> Vec<Gear> {
        let mut all = Vec::from_iter(self.by_source.values().flatten().cloned());
        all.sort_by_key(|gear| gear.serial);
        all
    }

    /// Visits the oldest first.
    pub(super) fn edit_each(&mut self, mut edit: impl FnMut(&mut Gear)) {
        let all = self.to_vec();
        self.by_source.clear();
        self.count.now = 0;
        for mut gear in all {
            edit(&mut gear);
            self.add(gear);
        }
    }
}

impl FromIterator<Gear> for GearSet {
    fn from_iter<I: IntoIterator<Item = Gear>>(all: I) -> Self {
        let mut set = Self::default();
        all.into_iter().for_each(|gear| set.add(gear));
        set
    }
}

impl Stats {
    /// Adds a modifier that lasts until it is removed by its source, or the source is despawned.
    /// Adding it twice counts twice. It is the game's: a [`Snapshot`](crate::save::Snapshot) neither
    /// saves nor removes it.
    ///
    /// # Errors
    ///
    /// If the stat is not defined, or the value is not finite.
    pub fn add_modifier(&mut self, source: Entity, modifier: Modifier) -> Result<(), StatError> {
        let serial = self.newest.saturating_add(1);
        let gear = Gear {
            source,
            modifier,
            serial,
        };
        if let Some((cache, stat)) = self.check_change(modifier.stat, modifier.op.split().1)? {
            cache.add_at(stat, &modifier, gear.owner());
            cache.recompute();
        }
        self.gear.add(gear);
        self.newest = serial;
        self.new_gear = true;
        Ok(())
    }

    /// Removes every modifier added under this source, and returns how many there were.
    pub fn remove_modifiers(&mut self, source: Entity) -> usize {
        let removed = self.gear.by_source.remove(&source).map_or(0, |it| it.len());
        self.gear.count.now -= removed as u32;
        if let Some(cache) = &mut self.cache {
            cache.remove(Origin::Source(source));
            cache.recompute();
        }
        removed
    }

    pub(crate) fn saved_gear(&self) -> impl Iterator<Item = v1::Gear> {
        self.gear.to_vec().into_iter().map(Into::into)
    }

    pub(crate) fn gear_count(&self) -> GearCount {
        self.gear.count
    }

    pub(crate) fn has_gear_from(&self, source: Entity) -> bool {
        self.gear.by_source.contains_key(&source)
    }

    pub(crate) fn gear_sources(&self) -> impl Iterator<Item = Entity> {
        self.gear.by_source.keys().copied()
    }

    pub(crate) fn has_new_gear(&self) -> bool {
        self.new_gear && !self.gear.by_source.is_empty()
    }
}

impl From<Gear> for v1::Gear {
    fn from(live: Gear) -> Self {
        Self {
            source: live.source,
            modifier: live.modifier.into(),
            serial: live.serial,
        }
    }
}

impl From<v1::Gear> for Gear {
    fn from(saved: v1::Gear) -> Self {
        Self {
            source: saved.source,
            modifier: saved.modifier.into(),
            serial: saved.serial,
        }
    }
}
