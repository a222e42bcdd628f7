//! Rebuilding an actor's caches: after a load, a clone, or new definitions.

use bevy::prelude::*;

use super::{edit_effects, instant::at_instant, patch::follow_patch, settle::settle};
use crate::{
    actor::{
        ActorKind, EventTime, Held, MissingDefinition, SourcesGone, WithDisabled, after_reactions,
        announce, deliver, log_error_once, report_missing, sort_by_spawn_order, work,
    },
    cooldown::Cooldowns,
    definition::{
        CheckedDefinitions, Definitions, DefinitionsChanged, DefinitionsInstalled, log_new_warnings,
    },
    effect::{Effects, Markers, ReplacedLists, adopt_unbound},
    pool::Pools,
    stat::{Stats, check_gear_source, rebuild_stats},
    step::TimedKind,
};

type IsActor = Or<(With<Effects>, With<Stats>, With<Cooldowns>, With<Pools>)>;

/// The definitions that actors were last rebuilt with.
#[derive(Resource, Default)]
pub(crate) struct FollowedDefinitions(Option<CheckedDefinitions>);

/// Rebuilds the actors whose effects have come from outside the plugin, and all of them when the
/// definitions are new.
pub(crate) fn rebuild_stale_actors(
    world: &mut World,
    mut replaced_lists: Local<WithDisabled<ReplacedLists>>,
) {
    replaced_lists.find(world);
    if world.resource::<Definitions>().is_loaded() {
        work(world, |world| {
            let mut stale = adopt_unbound(world);
            stale.extend(replaced_lists.end_unlisted(world));
            rebuild_actors(world, stale);
        });
    }
}

pub(crate) fn follow_installed_definitions(_: On<DefinitionsInstalled>, mut commands: Commands) {
    commands.queue(|world: &mut World| {
        after_reactions(world, |world| {
            work(world, |world| rebuild_actors(world, Vec::new()));
            deliver(world);
        });
    });
}

fn rebuild_actors(world: &mut World, mut stale: Vec<Entity>) {
    let definitions = world.resource::<Definitions>().share();
    let mut followed = world.resource_mut::<FollowedDefinitions>();
    let old = followed.0.replace(definitions.clone());
    if !old.as_ref().is_some_and(|old| old.is(&definitions)) {
        log_new_warnings(old.as_deref(), &definitions);
        warn_of_unused_markers(world, &definitions);
        announce(world, EventTime::NOW, DefinitionsChanged);
        let mut actors = WithDisabled::<QueryState<Entity, IsActor>>::from_world(world);
        stale = actors.iter(world).collect();
        stale.retain(|&actor| !previews_saved_state(world.entity(actor)));
    }
    sort_by_spawn_order(world, &mut stale, |&actor| actor);
    stale.dedup();
    for actor in stale {
        rebuild_actor(world, actor);
    }
}

/// Such an actor is rebuilt when it gets that state. Doing so earlier would end the preview.
pub(super) fn previews_saved_state(actor: EntityRef) -> bool {
    actor.get() == Some(&Held::ForState) && actor.get::<Stats>().is_some_and(|it| it.restored)
}

/// The one way in which an actor's caches are rebuilt. It does nothing until the definitions have
/// loaded.
pub(crate) fn rebuild_actor(world: &mut World, actor: Entity) {
    let definitions = world.resource::<Definitions>().share();
    if definitions.is_loaded() {
        if let Some(id) = world
            .get(actor)
            .map(ActorKind::id)
            .filter(|&id| definitions.shared_kind(id).is_none())
        {
            report_missing(world, MissingDefinition::Kind(id));
        }
        rebuild_stats(world, actor, &definitions);
        at_instant(world, actor, |walk| {
            walk.kinds.rebuild(walk.world, &mut walk.step, &definitions);
        });
        follow_patch(world, actor);
    }
}

pub(crate) fn forget_source(gone: On<SourcesGone>, mut commands: Commands) {
    let (actor, sources) = (gone.entity, gone.sources.clone());
    commands.queue(move |world: &mut World| {
        work(world, |world| {
            for &source in &sources {
                check_gear_source(world, actor, source);
            }
            edit_effects(world, actor, |context| context.check_some_sources(&sources));
            settle(world, actor);
        });
        deliver(world);
    });
}

/// Not an error, since a file with the tag may be added later, but most often a misspelling.
fn warn_of_unused_markers(world: &mut World, definitions: &Definitions) {
    /// Finding the nearest tag reads them all.
    const MOST: usize = 20;
    let markers = world.get_resource::<Markers>().into_iter();
    let of_markers = markers.flat_map(Markers::tags).filter_map(|tag| {
        Some(format!(
            "a marker is never given: {}",
            definitions.unknown_tag(tag)?
        ))
    });
    for line in Vec::from_iter(of_markers.take(MOST)) {
        log_error_once(world, line);
    }
}
