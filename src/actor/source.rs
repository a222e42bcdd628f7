//! Telling actors when the source of one of their effects or modifiers is despawned.
//!
//! Each source has the set of actors that it has affected. The set may hold too many, never too
//! few: a notified actor looks for what it has from that source. It is a cache, rebuilt after a load.

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        lifecycle::HookContext,
        world::DeferredWorld,
    },
    prelude::*,
};
use smallvec::SmallVec;

use super::{EventTime, ReactionQueue, deliver, sort_by_spawn_order};

/// Entities that gave this actor effects or modifiers have been despawned.
#[derive(EntityEvent)]
pub(crate) struct SourcesGone {
    pub(crate) entity: Entity,
    pub(crate) sources: Sources,
}

type Sources = SmallVec<[Entity; 2]>;

/// For each actor, the sources that it has yet to hear of. Those of one step come together, so that
/// their effects end in order of age.
#[derive(Resource, Default)]
struct GoneSources(EntityHashMap<Sources>);

/// On a source: the actors to notify when it is despawned.
#[derive(Component, Default)]
#[component(on_remove = notify_actors, clone_behavior = Ignore)]
struct AffectedActors {
    actors: EntityHashSet,
    /// Despawned actors are removed when the set reaches this size, which bounds its growth.
    sweep_at: usize,
}

/// Sources that were despawned with their state kept. They count as present until the next
/// `BuffSystems::Restore`, so the order in which a scene is despawned does not matter.
#[derive(Resource, Default)]
pub(crate) struct LeavingSources(pub(crate) EntityHashSet);

pub(crate) fn is_source_gone(world: &World, source: Entity) -> bool {
    !is_alive(world, source) && !world.resource::<LeavingSources>().0.contains(&source)
}

/// The actors to which a source may have given an effect or a modifier.
pub(crate) fn affected_actors(world: &World, source: Entity) -> Vec<Entity> {
    let affected = world.get::<AffectedActors>(source).into_iter();
    let mut actors = Vec::from_iter(affected.flat_map(|own| own.actors.iter().copied()));
    sort_by_spawn_order(world, &mut actors, |&actor| actor);
    actors
}

pub(crate) fn is_alive(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok()
}

/// Arranges for [`SourcesGone`] on `actor` when `source` is despawned.
pub(crate) fn watch_source(world: &mut World, source: Entity, actor: Entity) {
    if source == actor {
        return;
    }
    let Ok(mut entity) = world.get_entity_mut(source) else {
        return;
    };
    let Some(mut affected) = entity.get_mut::<AffectedActors>() else {
        let actors = EntityHashSet::from_iter([actor]);
        let sweep_at = 64;
        entity.insert(AffectedActors { actors, sweep_at });
        return;
    };
    affected.actors.insert(actor);
    if affected.actors.len() >= affected.sweep_at {
        let mut swept = std::mem::take(&mut *affected);
        swept.actors.retain(|&actor| is_alive(world, actor));
        swept.sweep_at = swept.actors.len() * 2 + 64;
        world.entity_mut(source).insert(swept);
    }
}

fn notify_actors(mut world: DeferredWorld, context: HookContext) {
    let actors = affected_actors(&world, context.entity);
    // Queued, because the source still exists while its hooks run.
    world.commands().queue(move |world: &mut World| {
        if is_alive(world, context.entity) {
            // The game has only cleared the source's components, and may despawn it later.
            return (actors.iter()).for_each(|&actor| watch_source(world, context.entity, actor));
        }
        if world.contains_resource::<ReactionQueue>() {
            for actor in actors {
                let mut gone = world.get_resource_or_init::<GoneSources>();
                gone.0.entry(actor).or_default().push(context.entity);
                (world.resource_mut::<ReactionQueue>()).visit(actor, EventTime::NOW, notify);
            }
        }
        deliver(world);
    });
}

fn notify(world: &mut World, entity: Entity) {
    if let Some(sources) = world.resource_mut::<GoneSources>().0.remove(&entity) {
        world.trigger(SourcesGone { entity, sources });
    }
}
