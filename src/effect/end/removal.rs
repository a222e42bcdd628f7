//! Ending an instance when the game despawns it or its actor, or removes one of its components.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::retire::{Undo, retire};
use crate::{
    actor::{EventTime, ReactionQueue, Replica, deliver, is_alive, work},
    effect::{Effect, EffectOf, EffectWalk, EndReason, instance::relationship::detach},
    step::{Step, TimedKind},
};

#[inline]
pub(crate) fn end_on_removal(world: DeferredWorld, context: HookContext) {
    if !world.get(context.entity).is_some_and(Effect::is_ended) {
        end_removed_instance(world, context.entity);
    }
}

#[cold]
fn end_removed_instance(mut world: DeferredWorld, instance: Entity) {
    let is_replica = world.get::<Replica>(instance).is_some();
    let Some(&EffectOf(actor)) = world.get(instance) else {
        return;
    };
    let Some(mut effect) = world.get_mut::<Effect>(instance) else {
        return (world.commands()).queue(move |world: &mut World| detach(world, actor, instance));
    };
    let mut ended = effect.state.end(actor, instance, EndReason::Removed);
    world.commands().queue(move |world: &mut World| {
        let undo = ended.undo;
        if !is_alive(world, actor) {
            ended.event.reason = EndReason::ActorDespawned;
        } else if let Some(mut queue) = world.get_resource_mut::<ReactionQueue>() {
            // Queued, because the actor may be in the middle of a walk.
            queue.run(EventTime::NOW, move |world| {
                finish_removal(world, actor, undo)
            });
        }
        if is_replica {
            ended.remove_from_actor(world);
        } else {
            retire(world, EventTime::NOW, [ended]);
        }
        deliver(world);
    });
}

fn finish_removal(world: &mut World, actor: Entity, undo: Undo) {
    work(world, |world| {
        let (mut walk, mut step) = (EffectWalk::default(), Step::instant(actor));
        walk.context(world, &mut step).after_end(undo);
        walk.announce(world, &mut step);
    });
}
