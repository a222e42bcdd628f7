//! Rebuilding an actor's caches: after a load, a clone, or new definitions.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, relationship::Relationship},
    prelude::*,
};

use super::settle::settle;
use crate::{
    actor::{Replica, SourceGone, deliver, warn_once, work},
    cooldown::{Cooldowns, link_cooldowns},
    definition::Definitions,
    effect::{Bearer, Effects, Markers, take_unlinked_actors},
    stat::{Stats, bind_stats, link_gear},
    time::{Passage, Span},
    timer::DelayedActions,
};

/// A run condition: the [`Definitions`] have loaded, so stats can be read.
pub fn definitions_loaded(definitions: Option<Res<Definitions>>) -> bool {
    definitions.is_some_and(|definitions| definitions.is_loaded())
}

type IsActor = Or<(With<Effects>, With<Stats>, With<Cooldowns>)>;

/// Links every actor when the definitions are new, and otherwise those whose effects are.
pub(crate) fn link_arrivals(
    world: &mut World,
    actors: &mut QueryState<Entity, (IsActor, Allow<Disabled>)>,
    mut in_force: Local<Option<Definitions>>,
) {
    let definitions = world.resource::<Definitions>().clone();
    if !definitions.is_loaded() {
        return;
    }
    work(world, |world| {
        let mut arrivals = take_unlinked_actors(world);
        if !in_force.as_ref().is_some_and(|old| old.is(&definitions)) {
            warn_of_idle_tags(world, &definitions);
            *in_force = Some(definitions);
            arrivals = actors.iter(world).collect();
        }
        for actor in arrivals {
            link_actor(world, actor);
        }
    });
}

/// Does nothing until the definitions have loaded.
pub(crate) fn link_actor(world: &mut World, actor: Entity) {
    let definitions = world.resource::<Definitions>().clone();
    if !definitions.is_loaded() {
        return;
    }
    // A client leaves it to the server to say that a source is gone, or an effect over.
    let owned_here = world.get::<Replica>(actor).is_none();
    bind_stats(world, actor, &definitions);
    if owned_here {
        link_gear(world, actor);
    }
    Bearer::during(world, actor, Passage::Played, Span::ZERO, |bearer| {
        bearer.link(&definitions);
        if owned_here {
            bearer.link_sources();
            bearer.resolve(Span::ZERO);
        }
    });
    link_cooldowns(world, actor);
}

/// A load that overwrites actors in place replaces their lists, and so disowns what they have
/// gained since the save.
pub(crate) fn despawn_strays(world: &mut World, overwritten: &EntityHashSet) {
    if !overwritten.is_empty() {
        despawn_unlisted::<Effects>(world, overwritten);
        despawn_unlisted::<DelayedActions>(world, overwritten);
    }
}

fn despawn_unlisted<List: RelationshipTarget>(world: &mut World, owners: &EntityHashSet) {
    let mut owned = world.query_filtered::<(Entity, &List::Relationship), Allow<Disabled>>();
    let lists = owners.iter().filter_map(|&owner| world.get::<List>(owner));
    let listed: EntityHashSet = lists.flat_map(List::iter).collect();
    let strays = owned.iter(world).filter_map(|(entity, of)| {
        (owners.contains(&of.get()) && !listed.contains(&entity)).then_some(entity)
    });
    for stray in Vec::from_iter(strays) {
        _ = world.try_despawn(stray);
    }
}

pub(crate) fn forget_source(gone: On<SourceGone>, mut commands: Commands) {
    let actor = gone.entity;
    commands.queue(move |world: &mut World| {
        work(world, |world| {
            link_gear(world, actor);
            Bearer::now(world, actor, Bearer::link_sources);
            settle(world, actor);
        });
        deliver(world);
    });
}

/// Not an error, since a file with the tag may be added later, but most often a misspelling.
fn warn_of_idle_tags(world: &mut World, definitions: &Definitions) {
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
            Some(id) => warn_once(
                world,
                format_args!("\"{id}\" blocks or removes nothing: {unknown}"),
            ),
            None => warn_once(world, format_args!("a marker is never given: {unknown}")),
        }
    }
}
