//! Rebuilding an actor's caches: after a load, a clone, or new definitions.
//!
//! Whatever has replaced one of an actor's parts, its [`Binding`] no longer matches, and the actor is rebuilt
//! when it is next lent. Timed parts are then due at once, and the others trip change detection.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    bind::{bind_cooldowns, bind_pools},
    bridge::{Bridge, Simulated, walk, with_engine},
    clocks::{Replica, is_replica},
    disabled::{QueryAll, WithDisabled},
    host::{Given, Terms, WorldHost},
    kind::{ActorKind, is_behind_kind, kind_of},
    log::{log_error_once, report_missing},
    parts::Stale,
    source::{is_source_gone, watch_source},
    spawn_order::{SpawnCount, SpawnOrder, sort_by_spawn_order},
    stats::check_gear_sources,
};
use crate::{
    definition::{
        CheckedDefinitions, Definitions, DefinitionsChanged, DefinitionsInstalled, log_new_warnings,
    },
    ecs::{
        effect::{
            DataComponents, Effect, EffectOf, Effects, Markers, adopt_unbound, instances,
            refresh_data, remove_saved_data,
        },
        reaction::{Task, after_reactions, announce, defer, deliver, submit, work},
    },
    engine::{Rebuild, effect::Instance, link::Links},
    event::MissingDefinition,
    time::Binding,
};

/// The definitions that actors were last rebuilt with.
#[derive(Resource, Default)]
pub(crate) struct FollowedDefinitions(Option<CheckedDefinitions>);

/// What the write-back has yet to do for an actor that has been rebuilt.
pub(super) struct Rebuilt {
    actor: Entity,
    /// The instances that have come by a load.
    loaded: Vec<Entity>,
    /// The sources of its gear, which must be watched.
    gear: Vec<Entity>,
    is_whole: bool,
}

impl WorldHost<'_, '_> {
    /// Binds what is stale. For the whole actor, it gathers what the engine needs for that.
    #[cold]
    pub(super) fn prepare(&mut self, id: Entity, stale: Stale) -> Option<Box<Rebuild>> {
        let mut actor = self.world.get_entity_mut(id).ok()?;
        let has_gear = stale.gear || stale.whole && !actor.contains::<Replica>();
        let gear = if has_gear {
            check_gear_sources(&mut actor)
        } else {
            Vec::new()
        };
        let mut record = Rebuilt {
            actor: id,
            loaded: Vec::new(),
            gear,
            is_whole: stale.whole,
        };
        if !stale.whole {
            self.loans.rebuilt.push(record);
            if stale.pools {
                bind_pools(&mut actor);
            }
            if stale.cooldowns {
                bind_cooldowns(&mut actor);
            }
            return None;
        }
        let (mut rebuild, listed) = read_instances(actor.world(), id);
        rebuild.binding = Binding::new();
        if let Some(mut list) = actor.get_mut::<Effects>() {
            list.0 = listed.into();
            list.0.binding = rebuild.binding.share();
        }
        record.loaded = rebuild
            .adopted
            .iter()
            .map(|instance| instance.entity)
            .collect();
        self.loans.rebuilt.push(record);
        if let Terms::Instant(given) = &mut self.terms {
            rebuild.kept.extend(given.despawned.take());
            rebuild.adopted.append(&mut given.restored);
        }
        // A load may have written it in place.
        let order = actor.get::<SpawnOrder>().copied()?;
        actor.resource_mut::<SpawnCount>().note(order);
        let (world, kept) = (actor.world(), actor.get::<Simulated>()?.0.alive());
        let instances = kept.map(|(_, instance)| instance).chain(&rebuild.adopted);
        let sources = instances.filter_map(|instance| instance.source);
        let ends = actor
            .get::<Links>()
            .into_iter()
            .flat_map(|links| links.ends.iter().filter_map(|&(_, end)| end));
        rebuild.gone = sources
            .chain(ends)
            .filter(|&source| is_source_gone(world, source))
            .collect();
        rebuild.gone.sort_unstable();
        rebuild.gone.dedup();
        rebuild.kind = kind_of(world, id).cloned();
        Some(Box::new(rebuild))
    }
}

impl Bridge<'_> {
    /// Ends an instance that the game has taken away. A rebuild on the way would end it without its rules.
    pub(super) fn end_despawned(&mut self, actor: Entity, instance: Entity) -> Option<()> {
        let given = Given {
            despawned: Some(instance),
            ..Given::default()
        };
        self.walk_on(actor, Terms::Instant(given), |walk| {
            _ = walk.remove(instance.into(), None)
        })
    }

    pub(super) fn finish_rebuilds(&mut self) {
        let world = &mut *self.world;
        let behind_patch =
            EntityHashSet::from_iter(self.runtime.engine.outbox.behind_patch.drain(..));
        for Rebuilt {
            actor,
            loaded,
            gear,
            is_whole,
        } in self.runtime.loans.rebuilt.drain(..)
        {
            gear.into_iter()
                .for_each(|source| watch_source(world, source, actor));
            if !is_whole {
                continue;
            }
            if let Some(unknown) = world
                .get::<ActorKind>(actor)
                .filter(|_| kind_of(world, actor).is_none())
            {
                report_missing(world, MissingDefinition::Kind(unknown.id()));
            }
            if world.contains_resource::<DataComponents>() {
                for instance in instances(world, actor).to_vec() {
                    if let Ok(mut instance) = world.get_entity_mut(instance) {
                        refresh_data(&mut instance);
                    }
                }
                for instance in loaded {
                    world
                        .get_entity_mut(instance)
                        .into_iter()
                        .for_each(remove_saved_data);
                }
            }
            // It waits until the actor is ready, so that what a patch brings starts after the absence.
            if (behind_patch.contains(&actor) || is_behind_kind(world, actor))
                && !is_replica(world, actor)
            {
                submit(
                    world,
                    actor,
                    Task::job(|bridge, actor| {
                        bridge.walk(actor, |walk| walk.follow_patch());
                        bridge.follow_kind_effects(actor);
                    }),
                );
            }
        }
    }
}

/// Sorts those on an actor's list into the engine's own and the newcomers. It also returns them all,
/// oldest first.
fn read_instances(world: &World, actor: Entity) -> (Rebuild, Vec<Entity>) {
    let simulated = world.get::<Simulated>(actor).into_iter();
    let known = EntityHashSet::from_iter(
        simulated
            .flat_map(|own| own.0.alive())
            .map(|(_, own)| own.entity),
    );
    let is_own = |entity| world.get(entity) == Some(&EffectOf(actor));
    let read = |&entity: &Entity| {
        Some((
            entity,
            world.get::<Effect>(entity).filter(|_| is_own(entity))?,
        ))
    };
    let mut listed = Vec::from_iter(instances(world, actor).iter().filter_map(read));
    if listed.len() < instances(world, actor).len() {
        let fix = "an actor was loaded without the entities of its effects: give your save \
                   crate's marker component to `BuffsPlugin::inherit`";
        log_error_once(world, fix);
    }
    listed.retain(|(_, effect)| !effect.is_ended());
    listed.sort_unstable_by_key(|&(entity, effect)| (effect.0.serial, entity));
    listed.dedup_by_key(|&mut (entity, _)| entity);
    let mut rebuild = Rebuild::default();
    for &(entity, effect) in &listed {
        if effect.is_bound() && known.contains(&entity) {
            rebuild.kept.insert(entity);
        } else {
            rebuild.adopted.push(effect.to_instance(entity));
        }
    }
    (
        rebuild,
        listed.into_iter().map(|(entity, _)| entity).collect(),
    )
}

/// Rebuilds an actor now, with these instances of a snapshot. It does nothing until the definitions have
/// loaded.
pub(crate) fn rebuild_actor(world: &mut World, actor: Entity, restored: Vec<Instance>) {
    if let Some(mut simulated) = world.get_mut::<Simulated>(actor) {
        simulated.0.unbind();
        with_engine(world, |bridge| {
            let given = Given {
                restored,
                despawned: None,
            };
            bridge.walk_on(actor, Terms::Instant(given), |walk| walk.check_levels())
        });
    }
}

/// Rebuilds the actors whose effects have come from outside the plugin, and all of them when the
/// definitions are new.
pub(crate) fn rebuild_stale_actors(
    world: &mut World,
    mut lists: QueryAll<(Entity, &Effects, &Simulated), Changed<Effects>>,
) {
    if world.resource::<Definitions>().is_loaded() {
        let replaced = lists
            .iter(world)
            .filter(|(_, list, own)| !list.0.binding.matches(own.0.binding()));
        let mut stale = Vec::from_iter(replaced.map(|(actor, ..)| actor));
        work(world, |world| {
            stale.extend(adopt_unbound(world));
            rebuild_actors(world, stale);
        });
    }
}

pub(crate) fn follow_installed_definitions(_: On<DefinitionsInstalled>, mut commands: Commands) {
    defer(&mut commands, |world| {
        after_reactions(world, |world| {
            work(world, |world| rebuild_actors(world, Vec::new()));
            deliver(world);
        });
    });
}

fn rebuild_actors(world: &mut World, mut stale: Vec<Entity>) {
    let definitions = world.resource::<Definitions>().share();
    let old = world
        .resource_mut::<FollowedDefinitions>()
        .0
        .replace(definitions.clone());
    if !old.as_ref().is_some_and(|old| old.is(&definitions)) {
        log_new_warnings(old.as_deref(), &definitions);
        warn_of_unused_markers(world, &definitions);
        announce(world, DefinitionsChanged);
        let mut actors = WithDisabled::<QueryState<Entity, With<Simulated>>>::from_world(world);
        stale = actors.iter(world).collect();
    }
    sort_by_spawn_order(world, &mut stale, |&actor| actor);
    stale.dedup();
    rebuild_together(world, &stale);
}

/// One of them that another reads through a link is rebuilt first.
pub(super) fn rebuild_together(world: &mut World, actors: &[Entity]) {
    for &actor in actors {
        world
            .get_mut::<Simulated>(actor)
            .into_iter()
            .for_each(|mut own| own.0.unbind());
    }
    for &actor in actors {
        if world.get::<Simulated>(actor).is_some() {
            walk(world, actor, |walk| walk.check_levels());
        }
    }
}

/// Not an error, since a file with the tag may be added later, but most often a misspelling.
fn warn_of_unused_markers(world: &World, definitions: &Definitions) {
    /// Finding the nearest tag reads them all.
    const MOST: usize = 20;
    let tags = world
        .get_resource::<Markers>()
        .into_iter()
        .flat_map(Markers::tags);
    for unknown in tags
        .filter_map(|tag| definitions.unknown_tag(tag))
        .take(MOST)
    {
        log_error_once(world, format_args!("a marker is never given: {unknown}"));
    }
}
