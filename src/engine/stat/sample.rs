//! An actor's stats for tests, by their names.

use bevy::ecs::entity::Entity;

use super::{ModifierOwner, Origin, cache::StatCache};
use crate::definition::{Definitions, Modifier, Op, StatIndex};

const STATS: &str = r#"(
    stats: {
        "rating": (from: {"str": 1, "power": 1}),
        "str": (base: 20),
        "power": (from: {"str": 2}),
        "armor": (base: 10, min: 0, max: 30),
    },
    kinds: {"ogre": (bases: {"str": 40, "armor": 25})},
)"#;

pub(super) struct Sample {
    pub(super) cache: StatCache,
    owners: u32,
}

impl Sample {
    pub(super) fn new() -> Self {
        let cache = StatCache::new(Definitions::from_ron(STATS).unwrap());
        Self { cache, owners: 0 }
    }

    pub(super) fn index(&self, stat: &str) -> StatIndex {
        self.cache.definitions.stat_index(stat.into()).unwrap()
    }

    pub(super) fn get(&self, stat: &str) -> f64 {
        self.cache.value(self.index(stat))
    }

    pub(super) fn set_base(&mut self, stat: &str, base: f64) {
        self.cache.set_base(self.index(stat), base);
        self.cache.recompute();
    }

    /// Modifies "str".
    pub(super) fn add(&mut self, op: Op) -> Origin {
        self.add_scaled(Modifier::new("str", op), 1.0, 1)
    }

    pub(super) fn add_scaled(&mut self, modifier: Modifier, magnitude: f64, stacks: u32) -> Origin {
        self.owners += 1;
        let origin = Origin::Effect(Entity::from_raw_u32(self.owners).unwrap());
        let owner = ModifierOwner {
            origin,
            serial: self.owners.into(),
            magnitude,
            stacks,
        };
        self.cache.add(&modifier, owner);
        self.cache.recompute();
        origin
    }

    pub(super) fn remove(&mut self, origin: Origin) {
        self.cache.remove(origin);
        self.cache.recompute();
    }
}
