//! Telling actors when the source of one of their effects or modifiers, or the end of a link, is despawned.
//!
//! Each source has the set of actors that it has affected. The set may hold too many, never too
//! few: a notified actor looks for what it has from that source. It is a cache, rebuilt after a load.

use std::mem;

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        lifecycle::HookContext,
        world::DeferredWorld,
    },
    prelude::*,
};
use smallvec::SmallVec;

use super::{bridge::walk, spawn_order::sort_by_spawn_order};
use crate::{
    ecs::reaction::{ReactionQueue, defer, deliver},
    engine::{Debt, effect::is_awaited, stat::Stats},
    event::EventTime,
};

/// For each actor, the sources that it has yet to hear of. Those of one step come together, so that
/// their effects end in order of age.
#[derive(Resource, Default)]
pub(super) struct GoneSources(EntityHashMap<SmallVec<[Entity; 2]>>);

/// On a source: the actors to notify when it is despawned.
#[derive(Component, Default)]
#[component(on_remove = notify_actors, clone_behavior = Ignore)]
pub(crate) struct AffectedActors {
    pub(super) actors: EntityHashSet,
    /// Despawned actors are removed when the set reaches this size, which bounds its growth.
    sweep_at: usize,
}

/// On an actor that may act on another within a step, or be acted on. All such actors share one timeline, and
/// each of the rest is walked alone, which is faster. It is never taken off.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Tied;

/// What [`AffectedActors`] is, for each stand-in of a key that no entity has.
#[derive(Resource, Default)]
pub(crate) struct AwaitedSources {
    pub(crate) actors: EntityHashMap<EntityHashSet>,
    /// Those that have got an actor since `BuffSystems::Restore` last looked.
    pub(crate) new: EntityHashSet,
}

/// How the layer that knows the keys keeps what their actors are owed.
#[derive(Resource)]
pub(crate) struct Absent {
    pub(crate) keep_debt: fn(&mut World, Debt),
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

/// On an entity that counts as despawned, and is there only so that a rollback can bring it back.
#[derive(Component)]
pub(crate) struct Gone;

#[inline]
pub(crate) fn is_alive(world: &World, entity: Entity) -> bool {
    match cfg!(feature = "ggrs") {
        true => world
            .get_entity(entity)
            .is_ok_and(|entity| !entity.contains::<Gone>()),
        false => world.entities().contains_spawned(entity),
    }
}

/// Arranges for `actor` to hear when `source` is despawned.
pub(crate) fn watch_source(world: &mut World, source: Entity, actor: Entity) {
    if is_awaited(source) {
        let mut awaited = world.resource_mut::<AwaitedSources>();
        awaited.new.insert(source);
        awaited.actors.entry(source).or_default().insert(actor);
        return;
    }
    let Some(mut entity) = world
        .get_entity_mut(source)
        .ok()
        .filter(|entity| source != actor && !(cfg!(feature = "ggrs") && entity.contains::<Gone>()))
    else {
        return;
    };
    let Some(mut affected) = entity.get_mut::<AffectedActors>() else {
        entity.insert(AffectedActors {
            actors: EntityHashSet::from_iter([actor]),
            sweep_at: 64,
        });
        return;
    };
    affected.actors.insert(actor);
    if affected.actors.len() >= affected.sweep_at {
        let mut swept = mem::take(&mut *affected);
        swept
            .actors
            .retain(|&actor| is_alive(entity.world(), actor));
        swept.sweep_at = swept.actors.len() * 2 + 64;
        entity.insert(swept);
    }
}

fn notify_actors(mut world: DeferredWorld, HookContext { entity: source, .. }: HookContext) {
    let actors = affected_actors(&world, source);
    // Queued, because the source still exists while its hooks run.
    defer(&mut world.commands(), move |world| {
        if is_alive(world, source) {
            // The game has only cleared the source's components, and may despawn it later.
            return actors
                .iter()
                .for_each(|&actor| watch_source(world, source, actor));
        }
        if world.contains_resource::<ReactionQueue>() {
            actors
                .into_iter()
                .for_each(|actor| report_gone(world, source, actor));
        }
        deliver(world);
    });
}

/// Queues the loss of an actor's gear and effects from a source that has been despawned.
fn report_gone(world: &mut World, source: Entity, actor: Entity) {
    world
        .get_resource_or_init::<GoneSources>()
        .0
        .entry(actor)
        .or_default()
        .push(source);
    world
        .resource_mut::<ReactionQueue>()
        .run(EventTime::NOW, move |world| {
            let Some(mut sources) = world.resource_mut::<GoneSources>().0.remove(&actor) else {
                return;
            };
            if let Some(mut stats) = world.get_mut::<Stats>(actor) {
                for &source in &sources {
                    if stats.has_gear_from(source) {
                        stats.remove_modifiers(source);
                    }
                }
            }
            sources.retain(|&mut source| is_source_gone(world, source));
            walk(world, actor, |walk| walk.lose_sources(&sources));
        });
}
