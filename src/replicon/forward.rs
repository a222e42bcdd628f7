//! Sending events to the clients that see their actor.
//!
//! Each actor's events travel on an entity of their own, which has the actor's mask and lives for one tick. Clients that
//! may not know of the same entities get one each.

use std::mem;

use bevy::{
    ecs::{
        entity::{EntityHashMap, MapEntities},
        entity_disabling::Disabled,
    },
    platform::collections::HashMap,
    prelude::*,
};
use bevy_replicon::{prelude::*, shared::server_entity_map::ServerEntityMap};
use serde::{Deserialize, Serialize};

use super::{predict::Prediction, sight::Sight};
use crate::{
    definition::{EffectId, RuleId},
    ecs::reaction::{Announced, announce, defer},
    effect::{Effect, EffectApplied, EffectEnded, EffectTicked, Effects},
    hit::HitLanded,
    pool::PoolCause,
    rule::Emitted,
};

/// An event that [`BuffsRepliconPlugin::forward`](crate::replicon::BuffsRepliconPlugin::forward) can send to clients.
///
/// Its entities are the client's own. A `source`, `other`, `dealer` or `ended_by` that the client does not have is
/// `None`. An `instance` that it never had, such as an instant effect's, is `Entity::PLACEHOLDER`. A rule of
/// something that it does not see is that of a cooldown with an empty id.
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
    /// [`HitLanded`], to those who see the victim.
    Hit,
}

/// Its entities are the server's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Forwarded {
    Applied(EffectApplied),
    Ticked(EffectTicked),
    Ended(EffectEnded),
    Emitted(Emitted),
    Hit(HitLanded),
}

impl Forwarded {
    /// The entities that it names, beside its actor and its instance.
    fn others(&mut self) -> Vec<&mut Option<Entity>> {
        match self {
            Self::Applied(EffectApplied { source, .. })
            | Self::Ticked(EffectTicked { source, .. }) => vec![source],
            Self::Ended(event) => vec![&mut event.source, &mut event.ended_by],
            Self::Emitted(event) => vec![&mut event.source, &mut event.other],
            Self::Hit(event) => vec![&mut event.dealer],
        }
    }

    /// As one client may know of it.
    fn seen_by(
        mut self,
        client: Entity,
        sight: &mut Sight,
        instances: impl Fn(Entity, EffectId) -> Vec<Entity>,
    ) -> Option<Self> {
        if let Self::Applied(EffectApplied { instance, .. })
        | Self::Ticked(EffectTicked { instance, .. })
        | Self::Ended(EffectEnded { instance, .. })
        | Self::Hit(HitLanded {
            cause: PoolCause::Tick { instance, .. },
            ..
        }) = self
            && sight.is_hidden(client, instance)
        {
            return None;
        }
        if let Self::Emitted(Emitted {
            entity,
            source,
            rule,
            ..
        })
        | Self::Hit(HitLanded {
            entity,
            dealer: source,
            cause: PoolCause::Rule(rule),
            ..
        }) = &mut self
        {
            // `None` if the rule is not of one of that actor's effects.
            let mut sees_rule_on = |actor| match *rule {
                RuleId::Effect { id, .. } => instances(actor, id)
                    .into_iter()
                    .map(|own| !sight.is_hidden(client, own))
                    .max(),
                RuleId::Cooldown(_) => None,
            };
            let (own, of_source) = (sees_rule_on(*entity), source.and_then(sees_rule_on));
            if !own.unwrap_or_else(|| {
                of_source != Some(false) && source.is_none_or(|source| sight.sees(client, source))
            }) {
                *rule = RuleId::Cooldown("".into());
                if own.is_some() && matches!(self, Self::Emitted(_)) {
                    return None;
                }
            }
        }
        for other in self.others() {
            other.take_if(|other| !sight.sees(client, *other));
        }
        Some(self)
    }
}

/// Each event has its place among those of all actors.
#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Batch(Vec<(u64, Forwarded)>);

#[derive(Resource, Default)]
pub(super) struct Outbox {
    by_actor: EntityHashMap<Batch>,
    count: u64,
    /// By actor and effect. Their rules may have fired as they ended.
    ended: HashMap<(Entity, EffectId), Vec<Entity>>,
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
    if events.contains(&Forward::Emitted) || events.contains(&Forward::Hit) {
        app.add_observer(
            |end: On<EffectEnded>, state: Res<State<ServerState>>, mut outbox: ResMut<Outbox>| {
                if *state == ServerState::Running {
                    outbox
                        .ended
                        .entry((end.entity, end.id))
                        .or_default()
                        .push(end.instance);
                }
            },
        );
    }
    if events.contains(&Forward::Hit) {
        collect(app, Forwarded::Hit);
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
    (lists, effects): (
        Query<&Effects, Allow<Disabled>>,
        Query<&Effect, Allow<Disabled>>,
    ),
    mut sight: Sight,
    mut commands: Commands,
) {
    for batch in sent {
        commands.entity(batch).despawn();
    }
    let (clients, withheld) = (sight.clients(), sight.bits.withheld);
    let ended = mem::take(&mut outbox.ended);
    let instances = |actor, id| {
        let living = lists
            .get(actor)
            .into_iter()
            .flatten()
            .filter(|&&own| effects.get(own).is_ok_and(|own| own.id() == id));
        living
            .chain(ended.get(&(actor, id)).into_iter().flatten())
            .copied()
            .collect()
    };
    for (actor, Batch(events)) in outbox.by_actor.drain() {
        let mut spawned: Vec<(Batch, Entity)> = Vec::new();
        for &client in &clients {
            let seen = events.iter().filter_map(|(place, event)| {
                Some((
                    *place,
                    event.clone().seen_by(client, &mut sight, instances)?,
                ))
            });
            let batch = Batch(seen.collect());
            if batch.0.is_empty() || sight.is_hidden(client, actor) {
                continue;
            }
            let known = spawned
                .iter()
                .find(|(other, _)| *other == batch)
                .map(|&(_, entity)| entity);
            let entity = known.unwrap_or_else(|| {
                let entity = commands.spawn((batch.clone(), Replicated)).id();
                clients
                    .iter()
                    .for_each(|&client| sight.show(client, entity, withheld, false));
                spawned.push_mut((batch, entity)).1
            });
            sight.show(client, entity, withheld, true);
            sight.hide_like(client, entity, actor);
        }
    }
    sight.masks.of_despawned.clear();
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
    predictions: Query<&Prediction>,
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
        others: gone.collect(),
    };
    if !inbox.0.0.is_empty() {
        entities
            .others
            .extend(predictions.iter().flat_map(Prediction::instances));
    }
    let Batch(mut events) = mem::take(&mut inbox.0);
    events.sort_by_key(|&(place, _)| place);
    for (_, mut event) in events {
        // One may have left the client's sight since.
        for other in event.others() {
            other.take_if(|other| !entities.present.contains_key(other));
        }
        match event {
            Forwarded::Applied(event) => entities.deliver(event, &mut commands),
            Forwarded::Ticked(event) => entities.deliver(event, &mut commands),
            Forwarded::Ended(event) => entities.deliver(event, &mut commands),
            Forwarded::Emitted(event) => entities.deliver(event, &mut commands),
            Forwarded::Hit(event) => entities.deliver(event, &mut commands),
        }
    }
}

/// The client's entities, by the server's.
struct OwnEntities<'a> {
    present: &'a EntityHashMap<Entity>,
    /// Those that it has just despawned, and the instances of its predicted actors.
    others: EntityHashMap<Entity>,
}

impl OwnEntities<'_> {
    fn deliver<E: Announced + EntityEvent + MapEntities>(
        &mut self,
        mut event: E,
        commands: &mut Commands,
    ) {
        event.map_entities(self);
        if event.event_target() != Entity::PLACEHOLDER {
            defer(commands, move |world| announce(world, event));
        }
    }
}

impl EntityMapper for OwnEntities<'_> {
    fn get_mapped(&mut self, on_server: Entity) -> Entity {
        let own = self.present.get(&on_server).or(self.others.get(&on_server));
        own.copied().unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, on_server: Entity, own: Entity) {
        self.others.insert(on_server, own);
    }
}
