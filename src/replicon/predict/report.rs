//! What the server tells a client of its own actor.

use std::time::Duration;

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{PredictedBy, client::Pending};
use crate::{
    cooldown::Cooldowns,
    effect::{Effect, Effects},
    engine::stat::SentStats,
    pool::Pools,
    replicon::{drift::mark_changed, sight::Sight, ties::Tie, wire::SentEffect},
    stat::Stats,
};

/// The whole actor at one instant, without its random stream and what is hidden from the client. Its entities are the
/// server's, and its times are by the server's `Time<Real>`.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(in crate::replicon) struct Report {
    pub(super) at: Duration,
    pub(super) handled: Handled,
    pub(super) stats: Option<SentStats>,
    pub(super) pools: Option<Pools>,
    pub(super) cooldowns: Option<Cooldowns>,
    pub(super) effects: Vec<(Entity, SentEffect, Vec<Tie>)>,
}

impl Report {
    pub(super) fn covers(&self, pending: &Pending) -> bool {
        pending.request.number <= self.handled.number
    }
}

/// The last request for an actor that has been decided on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Handled {
    pub(super) number: u32,
    pub(super) arrived: Duration,
}

/// On the server's actor, while it is predicted.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(in crate::replicon) struct Reported {
    client: Entity,
    handled: Handled,
    /// What the last report has named.
    named: Option<Vec<Entity>>,
}

impl Reported {
    /// It makes a new report due.
    pub(super) fn with(client: Entity, handled: Handled) -> Self {
        Self {
            client,
            handled,
            named: None,
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::replicon) struct Actor {
    entity: Entity,
    owner: Option<&'static PredictedBy>,
    reported: Option<&'static Reported>,
    stats: Option<&'static mut Stats>,
    pools: Option<&'static mut Pools>,
    cooldowns: Option<&'static mut Cooldowns>,
    effects: Option<&'static Effects>,
}

type IsConcerned = (
    Or<(With<PredictedBy>, With<Reported>)>,
    With<Replicated>,
    Allow<Disabled>,
);

pub(in crate::replicon) fn send_reports(
    actors: Query<Actor, IsConcerned>,
    effects: Query<(Entity, Ref<Effect>), Allow<Disabled>>,
    time: Res<Time<Real>>,
    mut sight: Sight,
    mut commands: Commands,
) {
    let (clients, bits) = (sight.clients(), *sight.bits);
    for actor in actors {
        let (entity, owner) = (actor.entity, actor.owner.map(|owner| owner.0));
        for &client in &clients {
            sight.show(
                client,
                entity,
                bits.report,
                owner.is_none_or(|owner| owner == client),
            );
            sight.show(client, entity, bits.reported, owner != Some(client));
        }
        let last = actor.reported.filter(|last| owner == Some(last.client));
        if let Some(client) = owner {
            let mut seen = Vec::new();
            let mut named = Vec::from_iter(sight.sees(client, entity).then_some(entity));
            for (instance, effect) in effects.iter_many(actor.effects.into_iter().flatten()) {
                if sight.sees(client, instance) {
                    let ties = Vec::from_iter(
                        Tie::of_effect(&effect).filter(|tie| tie.is_seen(client, &mut sight)),
                    );
                    named.extend(ties.iter().map(|tie| tie.other).chain([instance]));
                    seen.push((instance, effect, ties));
                }
            }
            let has_changed = actor.stats.as_ref().is_some_and(Mut::is_changed)
                || actor.pools.as_ref().is_some_and(Mut::is_changed)
                || actor.cooldowns.as_ref().is_some_and(Mut::is_changed)
                || seen.iter().any(|(_, effect, _)| effect.is_changed());
            if has_changed || last.is_none_or(|last| last.named.as_ref() != Some(&named)) {
                let handled = last.map(|last| last.handled).unwrap_or_default();
                let report = Report {
                    at: time.elapsed(),
                    handled,
                    stats: actor.stats.as_deref().map(Stats::to_sent),
                    pools: actor.pools.as_deref().cloned(),
                    cooldowns: actor.cooldowns.as_deref().cloned(),
                    effects: seen
                        .into_iter()
                        .map(|(instance, effect, ties)| (instance, (&*effect).into(), ties))
                        .collect(),
                };
                // An insertion is sent once, and with the tick's events. A change is sent in each tick of a round trip.
                commands.entity(entity).remove::<Report>().insert((
                    report,
                    Reported {
                        client,
                        handled,
                        named: Some(named),
                    },
                ));
            }
        } else {
            commands.entity(entity).remove::<(Report, Reported)>();
        }
        // The client that had it needs the usual updates again.
        if last.is_none() {
            mark_changed(actor.stats);
            mark_changed(actor.pools);
            mark_changed(actor.cooldowns);
        }
    }
}
