//! Sending events to the clients that see their actor.
//!
//! Replicon does not say whether a mask hides a whole entity or only some components. So each actor's
//! events travel on an entity of their own, which has the actor's mask and lives for one tick.

use std::mem;

use bevy::{
    ecs::{
        entity::{EntityHashMap, MapEntities},
        entity_disabling::Disabled,
    },
    prelude::*,
};
use bevy_replicon::{
    prelude::*, server::visibility::client_visibility::ClientVisibility,
    shared::server_entity_map::ServerEntityMap,
};
use serde::{Deserialize, Serialize};

use super::visibility::hide_like;
use crate::{
    ecs::reaction::{Announced, announce, defer},
    effect::{EffectApplied, EffectEnded, EffectTicked},
    rule::Emitted,
};

/// An event that [`BuffsRepliconPlugin::forward`](crate::replicon::BuffsRepliconPlugin::forward) can send to clients.
///
/// Its entities are the client's own. A `source`, `other` or `ended_by` that the client does not have is
/// `None`. An `instance` that it never had, such as an instant effect's, is `Entity::PLACEHOLDER`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Forward {
    /// [`EffectApplied`].
    Applied,
    /// [`EffectTicked`]. It sends data for each tick.
    Ticked,
    /// [`EffectEnded`], unless the actor is gone by then.
    Ended,
    /// [`Emitted`].
    Emitted,
}

/// Its entities are the server's.
#[derive(Clone, Serialize, Deserialize)]
enum Forwarded {
    Applied(EffectApplied),
    Ticked(EffectTicked),
    Ended(EffectEnded),
    Emitted(Emitted),
}

/// Each event has its place among those of all actors.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub(super) struct Batch(Vec<(u64, Forwarded)>);

#[derive(Resource, Default)]
pub(super) struct Outbox {
    by_actor: EntityHashMap<Batch>,
    count: u64,
}

#[derive(Resource, Default)]
pub(super) struct Inbox(Batch);

pub(super) fn register(app: &mut App, events: &[Forward]) {
    app.init_resource::<Outbox>()
        .init_resource::<Inbox>()
        .replicate::<Batch>()
        .add_observer(receive_batch);
    if events.contains(&Forward::Applied) {
        collect(app, Forwarded::Applied);
    }
    if events.contains(&Forward::Ticked) {
        collect(app, Forwarded::Ticked);
    }
    if events.contains(&Forward::Ended) {
        collect(app, Forwarded::Ended);
    }
    if events.contains(&Forward::Emitted) {
        collect(app, Forwarded::Emitted);
    }
}

fn collect<E: EntityEvent + Clone>(app: &mut App, wrap: fn(E) -> Forwarded) {
    app.add_observer(
        move |event: On<E>,
              state: Res<State<ServerState>>,
              replicated: Query<(), (With<Replicated>, Allow<Disabled>)>,
              mut outbox: ResMut<Outbox>| {
            let actor = event.event_target();
            if *state == ServerState::Running && replicated.contains(actor) {
                outbox.count += 1;
                let entry = (outbox.count, wrap(event.event().clone()));
                outbox.by_actor.entry(actor).or_default().0.push(entry);
            }
        },
    );
}

pub(super) fn send_events(
    mut outbox: ResMut<Outbox>,
    sent: Query<Entity, With<Batch>>,
    mut clients: Query<&mut ClientVisibility>,
    mut commands: Commands,
) {
    for batch in sent {
        commands.entity(batch).despawn();
    }
    for (actor, batch) in outbox.by_actor.drain() {
        let batch = commands.spawn((batch, Replicated)).id();
        for mut client in &mut clients {
            hide_like(&mut client, actor, batch);
        }
    }
}

/// Not a system, since a batch may come and go within one frame of the client.
fn receive_batch(
    insert: On<Insert, Batch>,
    mut batches: Query<&mut Batch, With<Remote>>,
    mut inbox: ResMut<Inbox>,
) {
    if let Ok(mut batch) = batches.get_mut(insert.entity) {
        inbox.0.0.append(&mut batch.0);
    }
}

/// `on_server` remembers what replicon forgets at a despawn, so that an end can name its instance.
pub(super) fn deliver_events(
    mut inbox: ResMut<Inbox>,
    map: If<Res<ServerEntityMap>>,
    arrived: Query<Entity, Added<Remote>>,
    mut left: RemovedComponents<Remote>,
    mut on_server: Local<EntityHashMap<Entity>>,
    mut commands: Commands,
) {
    on_server.extend(
        arrived
            .iter()
            .filter_map(|own| Some((own, *map.to_server().get(&own)?))),
    );
    let gone = left
        .read()
        .filter_map(|own| Some((on_server.remove(&own)?, own)));
    let mut entities = OwnEntities {
        present: map.to_client(),
        gone: gone.collect(),
    };
    let Batch(mut events) = mem::take(&mut inbox.0);
    events.sort_by_key(|&(place, _)| place);
    for (_, event) in events {
        let commands = &mut commands;
        match event {
            Forwarded::Applied(it) => entities.deliver(it, |it| [&mut it.source], commands),
            Forwarded::Ticked(it) => entities.deliver(it, |it| [&mut it.source], commands),
            Forwarded::Ended(it) => {
                entities.deliver(it, |it| [&mut it.source, &mut it.ended_by], commands);
            }
            Forwarded::Emitted(it) => {
                entities.deliver(it, |it| [&mut it.source, &mut it.other], commands);
            }
        }
    }
}

/// The client's entities, by the server's.
struct OwnEntities<'a> {
    present: &'a EntityHashMap<Entity>,
    gone: EntityHashMap<Entity>,
}

impl OwnEntities<'_> {
    fn deliver<E: Announced + EntityEvent + MapEntities, const N: usize>(
        &mut self,
        mut event: E,
        optional: fn(&mut E) -> [&mut Option<Entity>; N],
        commands: &mut Commands,
    ) {
        event.map_entities(self);

        if event.event_target() != Entity::PLACEHOLDER {
            defer(commands, move |world| {
                // Replicon maps an entity that it has not sent to an empty one.
                for entity in optional(&mut event) {
                    entity.take_if(|entity| world.get::<Remote>(*entity).is_none());
                }
                announce(world, event);
            });
        }
    }
}

impl EntityMapper for OwnEntities<'_> {
    fn get_mapped(&mut self, on_server: Entity) -> Entity {
        let own = self.present.get(&on_server).or(self.gone.get(&on_server));
        own.copied().unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, on_server: Entity, own: Entity) {
        self.gone.insert(on_server, own);
    }
}
