//! Instances that arrive by a load or a clone, from their insertion until their actor is rebuilt.
//!
//! A load writes one component at a time, in any order, and skips relationship hooks. So each
//! instance is only noted here, and `BuffSystems::Restore` puts it on its actor's list.

use std::mem;

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        lifecycle::HookContext,
        relationship::RelationshipSourceCollection,
        world::DeferredWorld,
    },
    prelude::*,
};

use super::preview::preview_loaded;
use crate::{
    actor::is_alive,
    definition::Definitions,
    effect::{
        Effect, EffectOf, Effects,
        instance::{
            relationship::instances,
            state::{Binding, EffectState, Status},
        },
    },
};

#[derive(Resource, Default)]
pub(crate) struct Unbound {
    pub(crate) instances: EntityHashSet,
    /// Those that have both their `Effect` and their `EffectOf`, by actor.
    pub(super) complete: EntityHashMap<EntityHashSet>,
}

/// Runs before any observer, which can therefore read the definition as it does in play.
pub(crate) fn note_if_unbound(mut world: DeferredWorld, context: HookContext) {
    let effect = world.get::<Effect>(context.entity);
    if effect.is_some_and(|effect| effect.is_unbound() || effect.is_ended()) {
        note(&mut world, context.entity);
    }
}

#[cold]
fn note(world: &mut DeferredWorld, instance: Entity) {
    let Some(mut unbound) = world.get_resource_mut::<Unbound>() else {
        return;
    };
    unbound.instances.insert(instance);
    let definitions = world.resource::<Definitions>().share();
    if let Some(mut effect) = world.get_mut::<Effect>(instance) {
        effect.state.look_up_definition(&definitions);
    }
    note_if_complete(world, instance);
}

/// Previews the actor's stats as soon as the last of its instances has been written.
pub(crate) fn note_if_complete(world: &mut DeferredWorld, instance: Entity) {
    let Some(&EffectOf(actor)) = world.get(instance) else {
        return;
    };
    let listed = instances(world, actor).len();
    if world.get(instance).is_some_and(Effect::is_unbound)
        && let Some(mut unbound) = world.get_resource_mut::<Unbound>()
    {
        let complete = unbound.complete.entry(actor).or_default();
        if complete.insert(instance) && complete.len() == listed {
            (world.commands()).queue(move |world: &mut World| preview_loaded(world, actor));
        }
    }
}

/// Puts each unbound instance on its actor's list, and returns those actors. An instance with no
/// actor is despawned.
pub(crate) fn adopt_unbound(world: &mut World) -> Vec<Entity> {
    let unbound = mem::take(&mut *world.resource_mut::<Unbound>());
    let mut owned = Vec::new();
    for instance in unbound.instances {
        let Some(effect) = world.get::<Effect>(instance) else {
            continue;
        };
        match world.get(instance).map(EffectOf::actor) {
            Some(actor) if is_alive(world, actor) && !effect.is_ended() => {
                owned.push((actor, instance));
            }
            _ => discard(world, instance),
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

/// Despawns an instance that was never part of this game, with no event.
fn discard(world: &mut World, instance: Entity) {
    if let Some(mut effect) = world.get_mut::<Effect>(instance) {
        effect.state.status = Status::Ended;
        world.despawn(instance);
    }
}

impl EffectState {
    pub(crate) fn look_up_definition(&mut self, definitions: &Definitions) {
        let id = definitions.current_effect(self.id());
        let found = definitions.shared_effect(id).cloned();
        self.offline = found.as_ref().map_or(self.offline, |it| it.offline);
        self.binding = found.map_or(Binding::Undefined(id), Binding::Defined);
    }
}
