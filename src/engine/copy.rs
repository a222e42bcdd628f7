//! Exact copies of an actor's state.

use bevy::ecs::entity::{Entity, EntityMapper, MapEntities};

use crate::engine::{
    Actor,
    cooldown::{Cooldowns, Holds},
    effect::{Instances, known},
    link::Links,
    pool::Pools,
    rule::RandomStream,
    stat::Stats,
    timer::PeriodicSpawner,
};

/// A clone is taken for one of the game's, and is rebuilt. This goes on just as the original does.
pub(crate) trait ExactCopy {
    fn exact_copy(&self) -> Self;
}

impl ExactCopy for Stats {
    fn exact_copy(&self) -> Self {
        let mut copy = self.clone();
        copy.binding = self.binding.share();
        copy
    }
}

impl ExactCopy for Pools {
    fn exact_copy(&self) -> Self {
        Self(self.0.exact_copy())
    }
}

impl ExactCopy for Cooldowns {
    fn exact_copy(&self) -> Self {
        Self(self.0.exact_copy())
    }
}

/// Between two walks.
impl ExactCopy for Actor {
    fn exact_copy(&self) -> Self {
        Self {
            effects: self.effects.exact_copy(),
            stats: self.stats.as_ref().map(Stats::exact_copy),
            pools: self.pools.as_ref().map(Pools::exact_copy),
            cooldowns: self.cooldowns.as_ref().map(Cooldowns::exact_copy),
            holds: self.holds.clone(),
            links: self.links.clone(),
            spawner: self.spawner.clone(),
            random: self.random.clone(),
            countdowns: Vec::new(),
            ..*self
        }
    }
}

/// What the engine knows of one entity.
#[derive(Default)]
pub(crate) struct ActorState {
    pub(crate) effects: Option<Instances>,
    pub(crate) stats: Option<Stats>,
    pub(crate) pools: Option<Pools>,
    pub(crate) cooldowns: Option<Cooldowns>,
    pub(crate) holds: Option<Holds>,
    pub(crate) links: Option<Links>,
    /// With whether it is paused.
    pub(crate) spawner: Option<(PeriodicSpawner, bool)>,
    pub(crate) random: Option<RandomStream>,
}

impl ExactCopy for ActorState {
    fn exact_copy(&self) -> Self {
        Self {
            effects: self.effects.as_ref().map(Instances::exact_copy),
            stats: self.stats.as_ref().map(Stats::exact_copy),
            pools: self.pools.as_ref().map(Pools::exact_copy),
            cooldowns: self.cooldowns.as_ref().map(Cooldowns::exact_copy),
            holds: self.holds.clone(),
            links: self.links.clone(),
            spawner: self.spawner.clone(),
            random: self.random.clone(),
        }
    }
}

impl ActorState {
    /// The sources and targets of its effects, the sources of its gear, and the ends of its links.
    pub(crate) fn others(&self) -> impl Iterator<Item = Entity> {
        let instances = self.effects.iter().flat_map(|all| all.alive());
        let of_effects = instances
            .flat_map(|(_, instance)| [instance.source, instance.target()])
            .filter_map(known);
        let ends = self.links.iter().flat_map(Links::iter).map(|(_, end)| end);
        of_effects
            .chain(self.stats.iter().flat_map(Stats::gear_sources))
            .chain(ends)
    }

    /// Gives entities other ids. Its caches are keyed by those, so it is rebuilt if any has changed.
    pub(crate) fn follow_moved(&mut self, moved: &mut impl EntityMapper) {
        self.holds
            .iter_mut()
            .for_each(|holds| holds.map_entities(moved));
        let instances = self
            .effects
            .iter()
            .flat_map(|all| all.alive())
            .map(|(_, instance)| instance.entity);
        if self
            .others()
            .chain(instances)
            .all(|entity| moved.get_mapped(entity) == entity)
        {
            return;
        }
        self.stats
            .iter_mut()
            .for_each(|stats| stats.map_entities(moved));
        self.links
            .iter_mut()
            .for_each(|links| links.map_entities(moved));
        if let Some(effects) = &mut self.effects {
            effects.map_entities(moved);
            effects.unbind();
        }
    }
}
