//! Instances that arrive by a load or a clone, from their insertion until their actor is rebuilt.
//!
//! A load writes one component at a time, in any order, and skips relationship hooks. So each
//! instance is only noted here, and `BuffSystems::Restore` puts it on its actor's list.

use bevy::ecs::relationship::RelationshipSourceCollection;
use std::mem;

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        lifecycle::HookContext,
        world::DeferredWorld,
    },
    prelude::*,
};

use super::{
    component::Effect,
    relationship::{EffectOf, Effects, instances},
};
use crate::{
    definition::Definitions,
    ecs::{Replica, is_alive, preview_stats, reaction::defer},
    engine::{effect::Status, stat::Stats},
};

#[derive(Resource, Default)]
pub(crate) struct Unbound {
    pub(crate) instances: EntityHashSet,
    /// Those that have both their `Effect` and their `EffectOf`, by actor.
    complete: EntityHashMap<EntityHashSet>,
}

/// Runs before any observer, which can therefore read the definition as it does in play.
pub(super) fn note_if_unbound(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world.get(entity).is_some_and(Effect::is_bound) {
        return;
    }
    if let Some(mut unbound) = world.get_resource_mut::<Unbound>() {
        unbound.instances.insert(entity);
        let definitions = world.resource::<Definitions>().share();
        if let Some(mut effect) = world.get_mut::<Effect>(entity) {
            effect.0.look_up_definition(&definitions);
        }
        note_if_complete(&mut world, entity);
    }
}

/// Previews the actor's stats as soon as the last of its instances has been written.
pub(super) fn note_if_complete(world: &mut DeferredWorld, instance: Entity) {
    let Some(&EffectOf(actor)) = world.get(instance) else {
        return;
    };
    let listed = instances(world, actor).len();
    if world
        .get::<Effect>(instance)
        .is_some_and(|effect| effect.0.status == Status::Unbound)
        && let Some(mut unbound) = world.get_resource_mut::<Unbound>()
    {
        let complete = unbound.complete.entry(actor).or_default();
        if complete.insert(instance) && complete.len() == listed {
            defer(&mut world.commands(), move |world| {
                world
                    .get_entity_mut(actor)
                    .iter_mut()
                    .for_each(preview_loaded)
            });
        }
    }
}

/// Shows in an actor's stats the instances that a load has written for it so far.
pub(crate) fn preview_loaded(actor: &mut EntityWorldMut) {
    // A client rebuilds what it receives in the same schedule.
    if let Some(loaded) = actor
        .get_resource::<Unbound>()
        .and_then(|all| all.complete.get(&actor.id()))
        && actor
            .get::<Stats>()
            .is_some_and(|stats| !stats.binding.is_bound())
        && !actor.contains::<Replica>()
    {
        let read =
            |&entity: &Entity| Some(actor.world().get::<Effect>(entity)?.to_instance(entity));
        let instances = loaded.iter().filter_map(read).collect();
        preview_stats(actor, None, instances);
    }
}

/// Puts each unbound instance on its actor's list, and returns those actors. An instance with no
/// actor is despawned.
pub(crate) fn adopt_unbound(world: &mut World) -> Vec<Entity> {
    let unbound = mem::take(&mut *world.resource_mut::<Unbound>());
    let mut owned = Vec::new();
    for instance in unbound.instances {
        let Some(effect) = world
            .get::<Effect>(instance)
            .filter(|effect| !effect.is_bound())
        else {
            continue;
        };
        match world.get(instance).map(EffectOf::actor) {
            Some(actor) if is_alive(world, actor) && !effect.is_ended() => {
                owned.push((actor, instance));
            }
            // It was never part of this game, so it gets no event.
            _ => {
                world
                    .get_mut::<Effect>(instance)
                    .into_iter()
                    .for_each(|mut effect| effect.0.status = Status::Ended);
                world.despawn(instance);
            }
        }
    }
    owned.sort_unstable();
    let adopt = |of_actor: &[(Entity, Entity)]| {
        let actor = of_actor[0].0;
        let mut entity = world.get_entity_mut(actor).ok()?;
        let mut effects = entity.entry::<Effects>().or_default();
        let listed = EntityHashSet::from_iter(effects.get().iter());
        let arrivals = of_actor.iter().map(|&(_, instance)| instance);
        let unlisted = arrivals.filter(|instance| !listed.contains(instance));
        effects.get_mut().0.extend_from_iter(unlisted);
        Some(actor)
    };
    owned
        .chunk_by(|a, b| a.0 == b.0)
        .filter_map(adopt)
        .collect()
}
