//! Actors whose `Effects` the game has overwritten: by an assignment, a clone or a load in place.
//! The new list decides, so instances that are not on it end.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use crate::{
    actor::{CacheVersion, ChangedRows},
    effect::{
        Effect, EffectOf, Effects,
        instance::{relationship::instances, state::Status},
    },
};

#[derive(FromWorld)]
pub(crate) struct ReplacedLists {
    changed: ChangedRows<Effects>,
    instances: QueryState<(Entity, &'static Effect, &'static EffectOf)>,
    actors: EntityHashSet,
}

impl ReplacedLists {
    /// Call it each frame, or changes are missed.
    pub(crate) fn find(&mut self, world: &World) {
        self.changed
            .for_each(world, world.last_change_tick(), |row| {
                if !row.value.0.built.is_current(row.version) {
                    self.actors.insert(row.entity);
                }
            });
    }

    /// Returns the actors that were found, which must then be rebuilt.
    pub(crate) fn end_unlisted(&mut self, world: &mut World) -> Vec<Entity> {
        if self.actors.is_empty() {
            return Vec::new();
        }
        let listed = self
            .actors
            .iter()
            .flat_map(|&actor| instances(world, actor));
        let listed = EntityHashSet::from_iter(listed.copied());
        let unlisted = self.instances.iter(world).filter(|(instance, effect, of)| {
            self.actors.contains(&of.actor()) && !listed.contains(instance) && !effect.is_ended()
        });
        let mut unlisted =
            Vec::from_iter(unlisted.map(|(it, effect, _)| (effect.state.serial, it)));
        unlisted.sort_by_key(|&(serial, _)| serial);
        for (_, instance) in unlisted {
            // The load has undone it, so its end fires no rule.
            if let Some(mut effect) = world.get_mut::<Effect>(instance) {
                effect.state.status = Status::Unbound;
            }
            _ = world.try_despawn(instance);
        }
        for &actor in &self.actors {
            let built = CacheVersion::<Effects>::renew(world.get_mut(actor));
            if let Some(mut list) = world.get_mut::<Effects>(actor) {
                list.0.built = built;
            }
        }
        self.actors.drain().collect()
    }
}
