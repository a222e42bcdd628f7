//! Showing in an actor's stats the instances that are about to be bound to it.

use bevy::prelude::*;

use super::{rebuild::bind, unbound::Unbound};
use crate::{
    actor::{is_replica, kind_of},
    definition::Definitions,
    effect::{
        Effect,
        status::suppression::{Candidate, decide_statuses},
    },
    format::v1::Bases,
    stat::Stats,
    time::Span,
};

/// Shows in an actor's stats the instances that a load has written for it so far.
pub(crate) fn preview_loaded(world: &mut World, actor: Entity) {
    // A client rebuilds what it receives in the same schedule.
    if let Some(loaded) = world.resource::<Unbound>().complete.get(&actor)
        && world
            .get::<Stats>(actor)
            .is_some_and(|stats| !stats.is_built())
        && !is_replica(world, actor)
    {
        let effects = loaded.iter().filter_map(|&instance| world.get(instance));
        preview_stats(world, actor, None, effects.cloned().collect());
    }
}

/// Shows in an actor's stats what these bases and unbound instances will make of them.
pub(crate) fn preview_stats(
    world: &mut World,
    actor: Entity,
    bases: Option<Bases>,
    effects: Vec<Effect>,
) {
    let definitions = world.resource::<Definitions>().share();
    let kind = kind_of(world, actor).cloned();
    if let Some(mut stats) = world.get_mut::<Stats>(actor)
        && definitions.is_loaded()
    {
        let mut effects = Vec::from_iter(effects.into_iter().map(|effect| (effect, ())));
        bind_together(&mut effects, &definitions);
        let acting = effects.iter().filter_map(|(effect, ())| {
            let owner = effect.state.owner(Entity::PLACEHOLDER);
            Some((effect.state.acting()?.modifiers(), owner))
        });
        stats.preview(&definitions, kind, bases, acting);
    }
}

/// Sorts one actor's unbound instances by age, and gives each its definition and its status.
pub(crate) fn bind_together<T>(effects: &mut [(Effect, T)], definitions: &Definitions) {
    effects.sort_by_key(|(effect, _)| effect.state.serial);
    for (effect, _) in &mut *effects {
        effect.catch_up(Span::ZERO, |state, _| bind(state, definitions));
    }
    let candidates = effects.iter().enumerate();
    let candidates = candidates.filter_map(|(at, it)| Some((at, Candidate::of(&it.0.state)?)));
    let (places, candidates): (Vec<_>, Vec<_>) = candidates.unzip();
    for (at, status) in places.into_iter().zip(decide_statuses(&candidates)) {
        effects[at].0.state.status = status;
    }
}
