use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use crate::{
    actor::{EventTime, ReactionQueue, Replica, deliver, is_alive, is_observed, work},
    effect::{
        Effect, EffectContext, EffectEnded, EffectOf, EndReason, instance::relationship::detach,
    },
    stat::Stats,
    time::{Span, TimeMode},
};

/// Has the reaper despawn instances that ended at one moment, and tell the game.
pub(crate) fn reap<Ends>(queue: &mut ReactionQueue, at: EventTime, ends: Ends)
where
    Ends: AsRef<[EffectEnded]> + IntoIterator<Item = EffectEnded> + Send + Sync + 'static,
{
    queue.run(at, move |world| {
        if is_observed::<EffectEnded>(world) {
            for ended in ends {
                _ = world.try_despawn(ended.instance);
                world.write_message(ended.clone());
                world.trigger(ended);
                world.flush();
            }
        } else {
            // Newest first, which spares the table most of its swaps.
            for ended in ends.as_ref().iter().rev() {
                _ = world.try_despawn(ended.instance);
            }
            world.write_message_batch(ends);
        }
    });
}

/// Gives an instance its end when the game despawns it or its actor, or takes it apart.
#[inline]
pub(crate) fn end_on_removal(world: DeferredWorld, context: HookContext) {
    if !world.get(context.entity).is_some_and(Effect::is_ended) {
        end_removed_instance(world, context.entity);
    }
}

#[cold]
fn end_removed_instance(mut world: DeferredWorld, instance: Entity) {
    let replica = world.get::<Replica>(instance).is_some();
    let Some(&EffectOf(actor)) = world.get(instance) else {
        return;
    };
    let effect = world.get_mut::<Effect>(instance);
    let ended = effect.map(|mut effect| effect.state.end(actor, instance, EndReason::Removed));
    world.commands().queue(move |world: &mut World| {
        detach(world, actor, instance);
        if let Some(mut stats) = world.get_mut::<Stats>(actor) {
            stats.remove_effect_modifiers(instance);
            stats.recompute();
        }
        let actor_lives = is_alive(world, actor);
        let (Some(mut ended), Some(mut queue)) = (ended, world.get_resource_mut::<ReactionQueue>())
        else {
            return;
        };
        if actor_lives {
            // In the middle of a step the actor may stand at any instant, so the rest waits.
            queue.visit(actor, EventTime::NOW, update_after_removal);
        } else {
            ended.reason = EndReason::ActorDespawned;
        }
        if !replica {
            reap(&mut queue, EventTime::NOW, [ended]);
        }
        deliver(world);
    });
}

fn update_after_removal(world: &mut World, actor: Entity) {
    work(world, |world| {
        EffectContext::during(world, actor, TimeMode::Played, Span::ZERO, |context| {
            context.update_suppression();
            context.tags_changed = true;
        });
    });
}
