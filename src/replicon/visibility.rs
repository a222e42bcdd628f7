//! Hiding an actor's effects and delayed actions from the clients that do not see the actor.
//!
//! Replicon keeps a mask for each client and entity, with a bit for each filter that fails. Before each
//! tick is sent, an actor's bits are copied to what it owns. Bits that the game has set on an effect
//! itself are left alone.

use std::mem;

use bevy::{
    ecs::entity_disabling::Disabled,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_replicon::{
    prelude::*,
    server::visibility::{
        client_visibility::ClientVisibility,
        filters_mask::{FilterBit, FiltersMask},
        registry::FilterRegistry,
    },
    shared::replication::{registry::ReplicationRegistry, visibility::ScopeLifetime},
};

use super::forward::Batch;
use crate::{
    effect::{Effect, EffectOf},
    timer::DelayedActionOf,
};

/// Set on what an actor owns while the actor lacks `Replicated`. Clients keep what they have.
#[derive(Resource)]
pub(super) struct UnreplicatedBit(FilterBit);

type Owner = AnyOf<(&'static EffectOf, &'static DelayedActionOf)>;

pub(super) fn register(app: &mut App) {
    let world = app.world_mut();
    // An app that can only be a client has no filters.
    world.try_resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        let bit = world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            let lifetime = ScopeLifetime::AfterFirstVisibility;
            filters.register_scope::<Entity>(world, &mut registry, lifetime)
        });
        world.insert_resource(UnreplicatedBit(bit));
        world.add_observer(reveal_end);
    });
}

/// Replicon sends no despawn of a hidden entity, even to a client that still has it.
fn reveal_end(
    end: On<Despawn, (EffectOf, DelayedActionOf, Batch)>,
    clients: Query<&mut ClientVisibility>,
) {
    for mut client in clients {
        for bit in client.get(end.entity).iter() {
            client.set(end.entity, bit, true);
        }
    }
}

pub(super) fn hide_like(client: &mut ClientVisibility, actor: Entity, entity: Entity) {
    for bit in client.get(actor).iter() {
        client.set(entity, bit, false);
    }
}

/// Both go by client and entity.
#[derive(Default)]
pub(super) struct LastTick {
    /// The bits that were copied from an actor, and so are not the game's.
    copied: HashSet<(Entity, Entity, u8)>,
    hidden_sources: HashMap<(Entity, Entity), FiltersMask>,
}

pub(super) fn follow_actors(
    mut owned: Query<(Entity, Owner, Option<&mut Effect>), (With<Replicated>, Allow<Disabled>)>,
    replicated: Query<(), (With<Replicated>, Allow<Disabled>)>,
    clients: Query<(Entity, &mut ClientVisibility)>,
    unreplicated: Res<UnreplicatedBit>,
    mut now: Local<LastTick>,
) {
    let before = mem::take(&mut *now);
    for (client, mut visibility) in clients {
        for (entity, (effect_of, action_of), effect) in &mut owned {
            let Some(actor) = effect_of.map(|of| of.0).or(action_of.map(|of| of.0)) else {
                continue;
            };
            let (own, actors) = (visibility.get(entity), visibility.get(actor));
            let was_copied = |bit: &FilterBit| before.copied.contains(&(client, entity, **bit));
            for bit in own
                .iter()
                .filter(|bit| was_copied(bit) && !actors.contains(*bit))
            {
                visibility.set(entity, bit, true);
            }
            for bit in actors
                .iter()
                .filter(|bit| was_copied(bit) || !own.contains(*bit))
            {
                visibility.set(entity, bit, false);
                now.copied.insert((client, entity, *bit));
            }
            visibility.set(entity, unreplicated.0, replicated.contains(actor));
            if let Some(mut effect) = effect
                && let Some(source) = effect.source()
            {
                let mask = visibility.get(source);
                // A source that comes back into view is a new entity on the client.
                if before
                    .hidden_sources
                    .get(&(client, source))
                    .is_some_and(|&old| old != mask)
                {
                    effect.set_changed();
                }
                now.hidden_sources
                    .extend((!mask.is_empty()).then_some(((client, source), mask)));
            }
        }
    }
}
