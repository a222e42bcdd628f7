//! Hiding an actor's effects and delayed actions from the clients that do not see the actor.
//!
//! Replicon keeps a mask for each client and entity, with a bit for each filter that fails. Before each
//! tick is sent, an actor's bits are copied to what it owns. Bits that the game has set on an effect
//! itself are left alone.

use std::mem;

use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashMap, prelude::*};
use bevy_replicon::{
    prelude::*,
    server::visibility::{
        client_visibility::ClientVisibility,
        filters_mask::{FilterBit, FiltersMask},
        registry::FilterRegistry,
    },
    shared::replication::{registry::ReplicationRegistry, visibility::ScopeLifetime},
};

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
    end: On<Despawn, (EffectOf, DelayedActionOf)>,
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

/// The masks that are not empty, by client and by actor or source.
type Masks = HashMap<(Entity, Entity), FiltersMask>;

pub(super) fn follow_actors(
    mut owned: Query<(Entity, Owner, Option<&mut Effect>), (With<Replicated>, Allow<Disabled>)>,
    replicated: Query<(), (With<Replicated>, Allow<Disabled>)>,
    clients: Query<(Entity, &mut ClientVisibility)>,
    unreplicated: Res<UnreplicatedBit>,
    mut masks: Local<Masks>,
) {
    let before = mem::take(&mut *masks);
    for (client, mut visibility) in clients {
        // The bits that an entity has lost since the last tick.
        let mut lifted = |visibility: &ClientVisibility, entity| {
            let now = visibility.get(entity);
            if !now.is_empty() {
                masks.insert((client, entity), now);
            }
            let before = before.get(&(client, entity)).copied().unwrap_or_default();
            before.iter().filter(move |&bit| !now.contains(bit))
        };
        for (entity, (effect_of, action_of), effect) in &mut owned {
            let Some(actor) = effect_of.map(|of| of.0).or(action_of.map(|of| of.0)) else {
                continue;
            };
            for bit in lifted(&visibility, actor) {
                visibility.set(entity, bit, true);
            }
            hide_like(&mut visibility, actor, entity);
            visibility.set(entity, unreplicated.0, replicated.contains(actor));
            // A source that comes back into view is a new entity on the client.
            if let Some(mut effect) = effect
                && let Some(source) = effect.source()
                && lifted(&visibility, source).next().is_some()
            {
                effect.set_changed();
            }
        }
    }
}
