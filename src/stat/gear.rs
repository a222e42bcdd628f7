//! Modifiers that the game adds under a source entity: equipment, talents.

use bevy::prelude::*;

use super::{ModifierOwner, Origin, StatError, Stats};
use crate::{
    actor::{is_alive, watch_source},
    definition::Modifier,
    format::v1,
};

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

impl Stats {
    /// Adds a modifier that lasts until it is removed by its source, or the source is despawned.
    /// Adding it twice counts twice. It is the game's: a [`Snapshot`](crate::Snapshot) neither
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
        self.gear.push(gear);
        self.newest = serial;
        self.new_gear = true;
        Ok(())
    }

    /// Removes every modifier added under this source, and returns how many there were.
    pub fn remove_modifiers(&mut self, source: Entity) -> usize {
        let before = self.gear.len();
        self.gear.retain(|gear| gear.source != source);
        if let Some(cache) = &mut self.cache {
            cache.remove(Origin::Source(source));
            cache.recompute();
        }
        before - self.gear.len()
    }

    pub(crate) fn has_new_gear(&self) -> bool {
        self.new_gear && !self.gear.is_empty()
    }
}

/// Takes off the gear whose source is gone, and watches the sources of the rest.
pub(crate) fn check_gear_sources(world: &mut World, actor: Entity) {
    let Some(mut stats) = world.get_mut::<Stats>(actor) else {
        return;
    };
    stats.bypass_change_detection().new_gear = false;
    for source in Vec::from_iter(stats.gear.iter().map(|gear| gear.source)) {
        if is_alive(world, source) {
            watch_source(world, source, actor);
        } else if let Some(mut stats) = world.get_mut::<Stats>(actor) {
            stats.remove_modifiers(source);
        }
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
