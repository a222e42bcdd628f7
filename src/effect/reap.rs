use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{Bearer, Effect, EffectEnded, EffectOf, EndReason, relationship::detach};
use crate::{
    actor::{Agenda, Moment, Replica, deliver, is_alive, is_observed, work},
    stat::Stats,
    time::{Passage, Span},
};

/// Has the reaper despawn instances that ended at one moment, and tell the game.
pub(crate) fn reap<Ends>(agenda: &mut Agenda, at: Moment, ends: Ends)
where
    Ends: AsRef<[EffectEnded]> + IntoIterator<Item = EffectEnded> + Send + Sync + 'static,
{
    agenda.run(at, move |world| {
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
pub(super) fn end_on_removal(world: DeferredWorld, context: HookContext) {
    if !world.get(context.entity).is_some_and(Effect::is_ended) {
        end_unforeseen(world, context.entity);
    }
}

#[cold]
fn end_unforeseen(mut world: DeferredWorld, instance: Entity) {
    let replica = world.get::<Replica>(instance).is_some();
    let Some(&EffectOf(actor)) = world.get(instance) else {
        return;
    };
    let effect = world.get_mut::<Effect>(instance);
    let ended = effect.map(|mut effect| effect.state.end(actor, instance, EndReason::Removed));
    world.commands().queue(move |world: &mut World| {
        detach(world, actor, instance);
        if let Some(mut stats) = world.get_mut::<Stats>(actor) {
            stats.revoke(instance);
            stats.recompute();
        }
        let actor_lives = is_alive(world, actor);
        let (Some(mut ended), Some(mut agenda)) = (ended, world.get_resource_mut::<Agenda>())
        else {
            return;
        };
        if actor_lives {
            // In the middle of a step the actor may stand at any instant, so the rest waits.
            agenda.visit(actor, Moment::NOW, close_ranks);
        } else {
            ended.reason = EndReason::ActorDespawned;
        }
        if !replica {
            reap(&mut agenda, Moment::NOW, [ended]);
        }
        deliver(world);
    });
}

fn close_ranks(world: &mut World, actor: Entity) {
    work(world, |world| {
        Bearer::during(world, actor, Passage::Played, Span::ZERO, |bearer| {
            bearer.elect();
            bearer.tags_changed = true;
        });
    });
}
