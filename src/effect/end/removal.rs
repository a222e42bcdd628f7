//! Ending an instance when the game despawns it or its actor, or removes one of its components.

use bevy::{
    ecs::{lifecycle::HookContext, relationship::RelationshipHookMode, world::DeferredWorld},
    prelude::*,
};

use super::retire::{EndCause, Undo, remove_from_actors, retire};
use crate::{
    actor::{EventTime, ReactionQueue, deliver, is_alive, is_replica, log_error_once, work},
    effect::{Effect, EffectOf, EffectWalk, EndReason, instance::relationship::detach},
    step::{ConsequencesPending, RuleOwner, Step, TimedKind},
    time::Span,
};

/// The hook for the removal of an `Effect`, which includes its despawn.
#[inline]
pub(crate) fn end_on_removal(world: DeferredWorld, context: HookContext) {
    if !world.get(context.entity).is_some_and(Effect::is_ended)
        && let Some(&EffectOf(actor)) = world.get(context.entity)
    {
        end_removed_instance(world, actor, context.entity);
    }
}

/// The hook for the discarding of an `EffectOf`.
#[inline]
pub(crate) fn handle_removal_or_move(world: DeferredWorld, context: HookContext) {
    if !world.get(context.entity).is_some_and(Effect::is_ended) {
        check_when_discarded(world, context);
    }
}

/// A hook cannot tell a removal from a replacement, so a command looks afterwards.
#[cold]
fn check_when_discarded(mut world: DeferredWorld, context: HookContext) {
    let instance = context.entity;
    let Some(&EffectOf(actor)) = world.get(instance) else {
        return;
    };
    let is_load = !matches!(context.relationship_hook_mode, RelationshipHookMode::Run);
    match world.get_mut::<Effect>(instance) {
        Some(effect) if effect.state.is_being_moved || is_load && effect.is_unbound() => {}
        Some(mut effect) => {
            effect.bypass_change_detection().state.is_being_moved = true;
            (world.commands()).queue(move |world: &mut World| keep_or_end(world, actor, instance));
        }
        None if is_load => {}
        None => (world.commands()).queue(move |world: &mut World| detach(world, actor, instance)),
    }
}

fn keep_or_end(world: &mut World, actor: Entity, instance: Entity) {
    let Some(id) = (world.get::<Effect>(instance))
        .filter(|it| !it.is_ended())
        .map(Effect::id)
    else {
        return;
    };
    match world.get(instance).map(EffectOf::actor) {
        None => end_removed_instance(world.into(), actor, instance),
        Some(other) if other != actor => {
            let fix = "remove it, and apply it to the other actor";
            log_error_once(world, format_args!("\"{id}\" cannot be moved: {fix}"));
            detach(world, other, instance);
            world.entity_mut(instance).insert(EffectOf(actor));
        }
        Some(_) => {}
    }
    if let Some(mut effect) = world.get_mut::<Effect>(instance) {
        effect.bypass_change_detection().state.is_being_moved = false;
    }
}

#[cold]
fn end_removed_instance(mut world: DeferredWorld, actor: Entity, instance: Entity) {
    let is_replica = is_replica(&world, instance);
    let Some(mut effect) = world.get_mut::<Effect>(instance) else {
        return;
    };
    let owner = effect.state.before_end(instance).filter(|_| !is_replica);
    let ended = effect.state.end(actor, instance);
    world.commands().queue(move |world: &mut World| {
        let mut cause = EndCause {
            reason: EndReason::Removed,
            by: None,
            late: Span::ZERO,
        };
        if !is_alive(world, actor) {
            cause.reason = EndReason::ActorDespawned;
        } else if let Some(mut queue) = world.get_resource_mut::<ReactionQueue>() {
            // Queued, because the actor may be in the middle of a walk.
            queue.run(EventTime::NOW, move |world| {
                finish_removal(world, actor, ended.undo, owner)
            });
        }
        if is_replica {
            remove_from_actors(world, &[ended]);
        } else {
            retire(world, EventTime::NOW, cause, [ended]);
        }
        deliver(world);
    });
}

fn finish_removal(world: &mut World, entity: Entity, undo: Undo, owner: Option<RuleOwner>) {
    let (mut walk, mut step) = (EffectWalk::default(), Step::instant(entity));
    work(world, |world| {
        let mut context = walk.context(world, &mut step);
        context.after_end(undo);
        owner
            .iter()
            .for_each(|it| context.queue_ended(it, EndReason::Removed));
        walk.announce(world, &mut step);
    });
    if !step.consequences.is_empty() {
        world.trigger(ConsequencesPending {
            entity,
            consequences: step.consequences.into(),
        });
    }
}
