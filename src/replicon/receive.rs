//! Taking in the components that a client receives.

use bevy::prelude::*;
use bevy_replicon::{
    bytes::Bytes,
    prelude::*,
    shared::replication::{
        deferred_entity::DeferredEntity,
        registry::{ctx::WriteCtx, rule_fns::DeserializeFn},
    },
};

use crate::{
    cooldown::Cooldowns,
    ecs::{
        Replica, bind_cooldowns, bind_pools,
        effect::{Unbound, insert_received_data},
        reaction::defer,
        rebuild_actor,
    },
    effect::Effect,
    pool::Pools,
    stat::Stats,
};

pub(super) fn write_effect(
    context: &mut WriteCtx,
    rules: &RuleFns<Effect>,
    instance: &mut DeferredEntity,
    message: &mut Bytes,
) -> Result {
    if let Some(mut effect) = instance.get_mut::<Effect>() {
        return rules.deserialize_in_place(context, &mut effect, message);
    }
    let effect = rules.deserialize(context, message)?;
    insert_received_data(instance, &effect);
    instance.insert(effect);
    Ok(())
}

/// Keeps the announced values, so that a client's `StatChanged` is only for real changes.
pub(super) fn update_stats(
    deserialize: DeserializeFn<Stats>,
    context: &mut WriteCtx,
    stats: &mut Stats,
    message: &mut Bytes,
) -> Result {
    stats.take_over(deserialize(context, message)?);
    Ok(())
}

/// An update overwrites a component in place, which runs no hook.
pub(super) fn note_updates(
    effects: Query<(Entity, &Effect), (Changed<Effect>, With<Replica>)>,
    cooldowns: Query<(Entity, &Cooldowns), (Changed<Cooldowns>, With<Replica>)>,
    pools: Query<(Entity, &Pools), (Changed<Pools>, With<Replica>)>,
    mut unbound: ResMut<Unbound>,
    mut commands: Commands,
) {
    let updated = effects.iter().filter(|(_, effect)| !effect.is_bound());
    unbound
        .instances
        .extend(updated.map(|(instance, _)| instance));
    for (actor, _) in cooldowns
        .iter()
        .filter(|(_, own)| !own.0.binding().is_bound())
    {
        commands
            .entity(actor)
            .queue_silenced(|mut actor: EntityWorldMut| bind_cooldowns(&mut actor));
    }
    for (actor, _) in pools.iter().filter(|(_, own)| !own.0.binding().is_bound()) {
        commands
            .entity(actor)
            .queue_silenced(|mut actor: EntityWorldMut| bind_pools(&mut actor));
    }
}

/// A client that becomes the host removes `Remote`, and from then on the actors are its own.
pub(super) fn take_authority(mut adopted: RemovedComponents<Remote>, mut commands: Commands) {
    let adopted = Vec::from_iter(adopted.read());
    for &entity in &adopted {
        commands.entity(entity).try_remove::<Replica>();
    }
    for actor in adopted {
        defer(&mut commands, move |world| {
            rebuild_actor(world, actor, Vec::new())
        });
    }
}
