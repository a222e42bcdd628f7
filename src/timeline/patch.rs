//! Bringing an actor in line with definitions that have changed since it was saved or spawned.

use bevy::{platform::collections::HashSet, prelude::*};

use super::edit_effects;
use crate::{
    actor::{ActorKind, KindEffects, is_replica, kind_of, run_or_wait},
    definition::{Definitions, EffectId, KindId, Lifetime},
    effect::Applier,
    format::v3,
};

/// It waits until the actor is ready, so that what a patch brings starts after the absence.
pub(super) fn follow_patch(world: &mut World, actor: Entity) {
    let is_behind =
        is_behind_kind(world, actor) || edit_effects(world, actor, |it| it.is_behind_patch());
    if is_behind && !is_replica(world, actor) {
        run_or_wait(world, actor, |world, actor, available| {
            if available.is_ok() {
                edit_effects(world, actor, |context| context.follow_patch());
                follow_kind_effects(world, actor);
            }
        });
    }
}

/// It may say so of an actor that has had other kinds, and lacks nothing.
fn is_behind_kind(world: &World, actor: Entity) -> bool {
    let is_started = (world.get::<ActorKind>(actor)).is_some_and(|it| it.is_started);
    let Some(kind) = kind_of(world, actor).filter(|_| is_started) else {
        return false;
    };
    match world.get(actor) {
        Some(KindEffects(v3::KindEffects::Given(given))) => {
            !given.iter().copied().eq(kind.listed_effects())
        }
        _ => true,
    }
}

/// Applies the effects that an actor's kind lists and that it has never had from a kind, and takes
/// away the passives that the kind no longer lists.
pub(crate) fn follow_kind_effects(world: &mut World, actor: Entity) {
    let Some(kind) = (kind_of(world, actor).filter(|_| is_behind_kind(world, actor))).cloned()
    else {
        return;
    };
    let definitions = world.resource::<Definitions>();
    let rename = |&(kind, effect): &(KindId, EffectId)| {
        let kind = definitions.shared_kind(kind).map_or(kind, |it| it.id());
        (kind, definitions.current_effect(effect))
    };
    let had: Vec<_> = match world.get(actor) {
        Some(KindEffects(v3::KindEffects::Given(given))) => given.iter().map(rename).collect(),
        _ => kind.listed_effects().collect(),
    };
    let (mut from_this, mut given): (Vec<_>, Vec<_>) =
        had.iter().partition(|&&(from, _)| from == kind.id());
    let listed = HashSet::<_>::from_iter(kind.listed_effects());
    from_this.retain(|entry| !listed.contains(entry));
    // A passive that is taken away comes back if it is listed again. Anything else has been had.
    let is_passive = |id| {
        (definitions.effect(id)).is_some_and(|it| matches!(it.duration(), Lifetime::Permanent))
    };
    given.extend(from_this.iter().filter(|&&(_, id)| !is_passive(id)));
    given.extend(kind.listed_effects());
    world
        .entity_mut(actor)
        .insert(KindEffects(v3::KindEffects::Given(given)));

    let had = HashSet::<_>::from_iter(had.into_iter().map(|(_, effect)| effect));
    edit_effects(world, actor, |context| {
        for (_, dropped) in from_this {
            context.remove_passive(dropped);
        }
        for (_, added) in kind.listed_effects().filter(|(_, id)| !had.contains(id)) {
            // A refusal has its own event.
            _ = context.apply(Applier::Game, added.into());
        }
    });
}
