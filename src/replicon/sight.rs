//! What each client sees.
//!
//! Replicon keeps a mask for each client and entity, with a bit for each filter that fails. It does not say whether a bit
//! hides the whole entity or only some components, so each is tried out once.

use std::mem;

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    platform::collections::HashMap,
    prelude::*,
    state::app::StatesPlugin,
    time::TimePlugin,
};
use bevy_replicon::{
    prelude::*,
    server::visibility::{
        client_visibility::ClientVisibility,
        filters_mask::{FilterBit, FiltersMask},
        registry::FilterRegistry,
    },
    shared::replication::registry::ReplicationRegistry,
};

use super::predict::Report;
use crate::{cooldown::Cooldowns, pool::Pools, stat::Stats};

/// The plugin's own bits.
#[derive(Resource, Clone, Copy)]
pub(super) struct Bits {
    /// Stops an entity's updates. A client that has it keeps it.
    pub(super) stale: FilterBit,
    /// Takes an entity away.
    pub(super) withheld: FilterBit,
    /// Hides an actor's [`Report`].
    pub(super) report: FilterBit,
    /// Stops the updates of the components that a report stands in for.
    pub(super) reported: FilterBit,
}

impl FromWorld for Bits {
    fn from_world(world: &mut World) -> Self {
        use ScopeLifetime::{AfterFirstVisibility, WhileVisible};
        world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
            world.resource_scope(|world, mut all: Mut<ReplicationRegistry>| Self {
                stale: filters.register_scope::<Entity>(world, &mut all, AfterFirstVisibility),
                withheld: filters.register_scope::<Entity>(world, &mut all, WhileVisible),
                report: filters.register_scope::<SingleComponent<Report>>(
                    world,
                    &mut all,
                    WhileVisible,
                ),
                reported: filters.register_scope::<(Stats, Pools, Cooldowns)>(
                    world,
                    &mut all,
                    AfterFirstVisibility,
                ),
            })
        })
    }
}

impl Bits {
    /// Those of a mask that are the game's.
    pub(super) fn of_game(self, mask: FiltersMask) -> impl Iterator<Item = FilterBit> {
        mask.iter().filter(move |bit| {
            ![self.stale, self.withheld, self.report, self.reported].contains(bit)
        })
    }
}

#[derive(Resource, Default)]
pub(super) struct Masks {
    /// By client and entity: those of the entities that have been despawned since the last tick.
    pub(super) of_despawned: HashMap<(Entity, Entity), FiltersMask>,
    hides_entity: HashMap<u8, bool>,
}

#[derive(SystemParam)]
pub(super) struct Sight<'w, 's> {
    pub(super) bits: Res<'w, Bits>,
    pub(super) masks: ResMut<'w, Masks>,
    filters: ResMut<'w, FilterRegistry>,
    clients: Query<'w, 's, (Entity, &'static mut ClientVisibility)>,
    replicated: Query<'w, 's, (), (With<Replicated>, Allow<Disabled>)>,
}

impl Sight<'_, '_> {
    pub(super) fn clients(&self) -> Vec<Entity> {
        self.clients.iter().map(|(client, _)| client).collect()
    }

    pub(super) fn mask(&self, client: Entity, entity: Entity) -> FiltersMask {
        let last = self.masks.of_despawned.get(&(client, entity)).copied();
        last.or_else(|| Some(self.clients.get(client).ok()?.1.get(entity)))
            .unwrap_or_default()
    }

    pub(super) fn show(&mut self, client: Entity, entity: Entity, bit: FilterBit, is_shown: bool) {
        if let Ok((_, mut visibility)) = self.clients.get_mut(client) {
            visibility.set(entity, bit, is_shown);
        }
    }

    /// Whether a filter of the game's hides the whole entity. That may have just been despawned.
    pub(super) fn is_hidden(&mut self, client: Entity, entity: Entity) -> bool {
        self.bits.of_game(self.mask(client, entity)).any(|bit| {
            *self
                .masks
                .hides_entity
                .entry(*bit)
                .or_insert_with(|| hides_entity(&mut self.filters, bit))
        })
    }

    pub(super) fn sees(&mut self, client: Entity, entity: Entity) -> bool {
        self.replicated.contains(entity)
            && self.clients.contains(client)
            && !self.is_hidden(client, entity)
    }

    /// Whether no filter hides any component of it.
    pub(super) fn sees_all_of(&self, client: Entity, entity: Entity) -> bool {
        self.replicated.contains(entity)
            && self
                .bits
                .of_game(self.mask(client, entity))
                .next()
                .is_none()
    }

    /// Gives an entity of the plugin's the game's bits of another.
    pub(super) fn hide_like(&mut self, client: Entity, entity: Entity, other: Entity) {
        let (own, others) = (self.mask(client, entity), self.mask(client, other));
        for bit in self.bits.of_game(own).chain(self.bits.of_game(others)) {
            self.show(client, entity, bit, !others.contains(bit));
        }
    }
}

/// Asks a server that is connected to nothing. It sends no despawn of an entity that has always been
/// hidden as a whole.
fn hides_entity(filters: &mut FilterRegistry, bit: FilterBit) -> bool {
    let mut server = App::new();
    let shared = RepliconSharedPlugin {
        auth_method: AuthMethod::None,
    };
    server
        .add_plugins((
            TimePlugin,
            StatesPlugin,
            shared,
            ServerPlugin::new(PostUpdate),
        ))
        .finish();
    server.insert_resource(NextState::Pending(ServerState::Running));
    let world = server.world_mut();
    mem::swap(filters, &mut *world.resource_mut());
    let client = world.spawn(ConnectedClient { max_size: 1200 }).id();
    server.update();
    let world = server.world_mut();
    let entity = world.spawn(Replicated).id();
    if let Some(mut visibility) = world.get_mut::<ClientVisibility>(client) {
        visibility.set(entity, bit, false);
    }
    server.update();
    let world = server.world_mut();
    world
        .resource_mut::<ServerMessages>()
        .retain_sent(|_| false);
    world.despawn(entity);
    server.update();
    mem::swap(filters, &mut *server.world_mut().resource_mut());
    server
        .world()
        .resource::<ServerMessages>()
        .iter_sent()
        .len()
        == 0
}
