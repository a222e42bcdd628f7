//! Rebuilding an actor's caches: after a load, a clone, or new definitions.

use bevy::prelude::*;

use super::{edit_effects, settle::settle, walk::at_instant};
use crate::{
    actor::{
        EventTime, QueryAll, SourceGone, WithDisabled, announce, deliver, log_error_once,
        sort_by_spawn_order, work,
    },
    cooldown::Cooldowns,
    definition::{Definitions, DefinitionsChanged},
    effect::{Effects, Markers, ReplacedLists, adopt_unbound},
    stat::{Stats, check_gear_sources, rebuild_stats},
    step::TimedKind,
};

/// A run condition: the [`Definitions`] have loaded, so stats can be read.
pub fn definitions_loaded(definitions: Option<Res<Definitions>>) -> bool {
    definitions.is_some_and(|definitions| definitions.is_loaded())
}

type IsActor = Or<(With<Effects>, With<Stats>, With<Cooldowns>)>;

/// Rebuilds every actor when the definitions are new, and otherwise those whose effects have come
/// from outside the plugin.
pub(crate) fn rebuild_stale_actors(
    world: &mut World,
    mut actors: QueryAll<Entity, IsActor>,
    mut replaced_lists: Local<WithDisabled<ReplacedLists>>,
    mut in_force: Local<Option<Definitions>>,
) {
    replaced_lists.find(world);
    let definitions = world.resource::<Definitions>().clone();
    if !definitions.is_loaded() {
        return;
    }
    work(world, |world| {
        let mut stale = adopt_unbound(world);
        stale.extend(replaced_lists.end_unlisted(world));
        if !in_force.as_ref().is_some_and(|old| old.is(&definitions)) {
            warn_of_unused_tags(world, &definitions);
            *in_force = Some(definitions);
            stale = actors.iter(world).collect();
            announce(world, EventTime::NOW, [DefinitionsChanged]);
        }
        sort_by_spawn_order(world, &mut stale, |&actor| actor);
        stale.dedup();
        for actor in stale {
            rebuild_actor(world, actor);
        }
    });
}

/// The one way in which an actor's caches are rebuilt. It does nothing until the definitions have
/// loaded.
pub(crate) fn rebuild_actor(world: &mut World, actor: Entity) {
    let definitions = world.resource::<Definitions>().clone();
    if definitions.is_loaded() {
        rebuild_stats(world, actor, &definitions);
        at_instant(world, actor, |kinds, world, step| {
            kinds.rebuild(world, step, &definitions);
        });
    }
}

pub(crate) fn forget_source(gone: On<SourceGone>, mut commands: Commands) {
    let actor = gone.entity;
    commands.queue(move |world: &mut World| {
        work(world, |world| {
            check_gear_sources(world, actor);
            edit_effects(world, actor, |context| context.check_sources());
            settle(world, actor);
        });
        deliver(world);
    });
}

/// Not an error, since a file with the tag may be added later, but most often a misspelling.
fn warn_of_unused_tags(world: &mut World, definitions: &Definitions) {
    /// Finding the nearest tag reads them all.
    const MOST: usize = 20;
    let markers = world
        .get_resource::<Markers>()
        .into_iter()
        .flat_map(Markers::tags);
    let in_rules = definitions.effects().flat_map(|effect| {
        let tags = effect.blocks.iter().chain(&effect.removes);
        tags.map(|&tag| (Some(effect.id()), tag))
    });
    let named = markers.map(|tag| (None, tag)).chain(in_rules);
    let idle = named.filter_map(|(effect, tag)| Some((effect, definitions.unknown_tag(tag)?)));
    for (effect, unknown) in Vec::from_iter(idle.take(MOST)) {
        match effect {
            Some(id) => log_error_once(
                world,
                format_args!("\"{id}\" blocks or removes nothing: {unknown}"),
            ),
            None => log_error_once(world, format_args!("a marker is never given: {unknown}")),
        }
    }
}
