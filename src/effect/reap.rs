use std::mem;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    Bearer, Effect, EffectEnded, EffectOf, EndReason, relationship::detach, state::Standing,
};
use crate::{
    actor::{Agenda, Moment, Replica, announce, announce_now, deliver, is_alive, work},
    stat::Stats,
};

impl Effect {
    /// The event for its end, which only the first caller gets.
    fn take_ending(&mut self, actor: Entity, instance: Entity) -> Option<EffectEnded> {
        let reason = match mem::replace(&mut self.state.standing, Standing::Reaped) {
            Standing::Reaped => return None,
            Standing::Ended(reason) => reason,
            _ => EndReason::Removed,
        };
        Some(EffectEnded {
            entity: actor,
            instance,
            id: self.id(),
            source: self.source(),
            stacks: self.stacks(),
            magnitude: self.magnitude(),
            reason,
        })
    }
}

/// Despawns an instance that has ended, and tells the game.
pub(super) fn reap(world: &mut World, instance: Entity) {
    let Ok(mut entity) = world.get_entity_mut(instance) else {
        return;
    };
    let actor = entity.get().map(EffectOf::actor);
    let ended = actor.and_then(|actor| entity.get_mut::<Effect>()?.take_ending(actor, instance));
    entity.despawn();
    if let Some(ended) = ended {
        announce_now(world, ended);
    }
}

/// Gives an instance its end when the game despawns it or its actor, or takes it apart.
pub(super) fn end_on_removal(mut world: DeferredWorld, context: HookContext) {
    let instance = context.entity;
    let Some(effect) = world.get::<Effect>(instance) else {
        return;
    };
    if effect.state.standing == Standing::Reaped {
        return;
    }
    let was_live = !effect.is_ended();
    let actor = world.get(instance).map(EffectOf::actor);
    let replica = world.get::<Replica>(instance).is_some();
    let ending = |actor| {
        world
            .get_mut::<Effect>(instance)?
            .take_ending(actor, instance)
    };
    let Some(mut ended) = actor.and_then(ending) else {
        return;
    };
    world.commands().queue(move |world: &mut World| {
        if !world.contains_resource::<Agenda>() {
            return;
        }
        let actor = ended.entity;
        if was_live && is_alive(world, actor) {
            detach(world, actor, instance);
            if let Some(mut stats) = world.get_mut::<Stats>(actor) {
                stats.revoke(instance);
                stats.recompute();
            }
            // In the middle of a step the actor may stand at any instant, so the rest waits.
            (world.resource_mut::<Agenda>()).visit(actor, Moment::NOW, close_ranks);
        } else if was_live {
            ended.reason = EndReason::ActorDespawned;
        }
        if !replica {
            (world.resource_mut::<Agenda>()).visit(instance, Moment::NOW, reap);
            announce(world, Moment::NOW, [ended]);
        }
        deliver(world);
    });
}

fn close_ranks(world: &mut World, actor: Entity) {
    work(world, |world| {
        Bearer::now(world, actor, |bearer| {
            bearer.elect();
            bearer.tags_changed = true;
        });
    });
}
