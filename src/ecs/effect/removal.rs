//! Ending an instance when the game despawns it or its actor, or removes one of its components.

use bevy::ecs::relationship::RelationshipSourceCollection;
use bevy::{
    ecs::{lifecycle::HookContext, relationship::RelationshipHookMode, world::DeferredWorld},
    prelude::*,
};

use super::{
    component::Effect,
    relationship::{EffectOf, Effects},
};
use crate::{
    definition::Key,
    ecs::{
        Replica, Simulated, is_alive, log_error_once,
        reaction::{ReactionQueue, after_work, defer, defer_first, post},
        with_engine,
    },
    engine::effect::Status,
    event::{EffectEnded, EndReason, EventTime},
};

/// The hook for the removal of an `Effect`, which includes its despawn.
#[inline]
pub(super) fn end_on_removal(world: DeferredWorld, context: HookContext) {
    let instance = world.entity(context.entity);
    // Its event may be on its way from a system, whose commands have then despawned its actor first.
    let is_told = || {
        world
            .get_resource()
            .and_then(ReactionQueue::unwritten)
            .is_some_and(|ended| ended.contains(&context.entity))
    };
    if let Some(effect) = instance
        .get::<Effect>()
        .filter(|effect| !effect.is_ended() && !is_told())
        && let Some(&EffectOf(actor)) = instance.get()
    {
        let ended = EffectEnded {
            instance: context.entity,
            ..effect.0.ended(actor, EndReason::Removed)
        };
        let (is_bound, is_replica) = (effect.is_bound(), instance.contains::<Replica>());
        defer_first(world, move |world| {
            match is_replica && !is_alive(world, actor) {
                true => {}
                false => end_removed(world, actor, ended, is_bound || is_replica),
            }
        });
    }
}

/// Ends an instance that the game has taken away. The engine sends its event if it has it. One that
/// `is_bound` and that the engine no longer has, has had its event.
pub(super) fn end_removed(
    world: &mut World,
    actor: Entity,
    mut ended: EffectEnded,
    is_bound: bool,
) {
    let instance = ended.instance;
    detach(world.into(), actor, instance);
    after_work(world, move |world| {
        if owns(world, actor, instance) {
            with_engine(world, |bridge| bridge.end_despawned(actor, instance));
            return;
        }
        if world.get::<Simulated>(actor).is_none() {
            ended.reason = if is_alive(world, actor) {
                EndReason::Removed
            } else {
                EndReason::ActorDespawned
            };
        } else if is_bound {
            return;
        }
        if let Some(mut effect) = world.get_mut::<Effect>(instance) {
            effect.0.status = Status::Ended;
        }
        post(world, &[(EventTime::NOW, ended.into())]);
    });
}

fn owns(world: &World, actor: Entity, instance: Entity) -> bool {
    (world.get::<Simulated>(actor))
        .is_some_and(|own| own.0.find(Key::Instance(instance)).next().is_some())
}

/// The hook for the discarding of an `EffectOf`. It cannot tell a removal from a replacement, so a command
/// looks afterwards.
#[inline]
pub(super) fn handle_removal_or_move(mut world: DeferredWorld, context: HookContext) {
    let (instance, entity) = (context.entity, world.entity(context.entity));
    let effect = entity.get::<Effect>();
    let is_load = !matches!(context.relationship_hook_mode, RelationshipHookMode::Run);
    if effect.is_some_and(Effect::is_ended)
        || is_load && effect.is_none_or(|effect| !effect.is_bound())
    {
        return;
    }
    if let Some(&EffectOf(actor)) = entity.get() {
        defer(&mut world.commands(), move |world| {
            let Some(effect) = world
                .get::<Effect>(instance)
                .filter(|effect| !effect.is_ended())
            else {
                return detach(world.into(), actor, instance);
            };
            let (id, is_bound) = (effect.id(), effect.is_bound());
            let ended = EffectEnded {
                instance,
                ..effect.0.ended(actor, EndReason::Removed)
            };
            match world.get(instance).map(EffectOf::actor) {
                None => end_removed(world, actor, ended, is_bound),
                Some(other) if other == actor => {}
                Some(other) if owns(world, actor, instance) => {
                    let fix = "remove it, and apply it to the other actor";
                    log_error_once(world, format_args!("\"{id}\" cannot be moved: {fix}"));
                    detach(world.into(), other, instance);
                    world.entity_mut(instance).insert(EffectOf(actor));
                }
                Some(_) => detach(world.into(), actor, instance),
            }
        });
    }
}

fn detach(mut world: DeferredWorld, actor: Entity, instance: Entity) {
    if let Some(mut list) = world.get_mut::<Effects>(actor) {
        list.0.remove(instance);
    }
}
