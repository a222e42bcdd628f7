//! Counting wall time only once, even if the clock is turned back.

use std::time::Duration;

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use serde::{Deserialize, Serialize};

use super::{OfflineDecay, WallTime, reading::ClockReading};
use crate::{ecs::reaction::Held, format::v2};

/// The game has asked for `BuffsPlugin::count_time_once`.
#[derive(Resource)]
pub(crate) struct CountsTimeOnce;

/// Under [`count_time_once`](crate::BuffsPlugin::count_time_once), on an actor that has seen a later time
/// than the clock now tells. No wall time counts for it until the clock is past that.
///
/// It is saved, and goes by itself. Remove it to forgive a player whose clock was wrong.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v2::CountedUntil", into = "v2::CountedUntil")]
pub struct CountedUntil(WallTime);

impl CountedUntil {
    /// The latest time that the actor has seen.
    pub fn get(&self) -> WallTime {
        self.0
    }

    /// How much is new to an actor of a span that ends `now`. A game that has stopped asking may still load
    /// the component from a save.
    pub(super) fn limit(
        world: &World,
        actor: Entity,
        now: Option<WallTime>,
        span: Duration,
    ) -> Duration {
        let counted = world
            .get_resource::<CountsTimeOnce>()
            .and_then(|_| world.get::<Self>(actor));
        let new =
            counted.map(|counted| now.and_then(|now| now.since(counted.0)).unwrap_or_default());
        new.map_or(span, |new| new.min(span))
    }
}

type Actor = (
    Entity,
    &'static OfflineDecay,
    Option<&'static CountedUntil>,
    Option<&'static Held>,
);

#[derive(FromWorld)]
pub(crate) struct Rewinds(QueryState<Actor>);

impl Rewinds {
    /// The actors that count time once, and have seen a later time than the clock tells.
    pub(super) fn ahead(&mut self, world: &World) -> EntityHashSet {
        let actors = world
            .get_resource::<CountsTimeOnce>()
            .map(|_| self.0.iter(world));
        actors
            .into_iter()
            .flatten()
            .filter_map(|(actor, _, counted, _)| counted.and(Some(actor)))
            .collect()
    }

    /// It must run before the actors get this frame's stamp.
    pub(super) fn note(&mut self, world: &mut World, reading: &ClockReading) {
        let Some(now) = reading
            .known
            .filter(|_| world.contains_resource::<CountsTimeOnce>())
        else {
            return;
        };
        let mut changes = Vec::new();
        for (actor, decay, counted, held) in self.0.iter(world) {
            match decay
                .last_seen()
                .filter(|_| !held.is_some_and(Held::awaits_state))
            {
                Some(stamp) if counted.is_some_and(|it| it.0 > stamp) => {}
                Some(stamp) if stamp > now => changes.push((actor, Some(CountedUntil(stamp)))),
                Some(_) if counted.is_some() => changes.push((actor, None)),
                _ => {}
            }
        }
        for (actor, counted) in changes {
            match (world.get_entity_mut(actor), counted) {
                (Ok(mut actor), Some(counted)) => _ = actor.insert(counted),
                (Ok(mut actor), None) => _ = actor.remove::<CountedUntil>(),
                (Err(_), _) => {}
            }
        }
    }
}

impl From<CountedUntil> for v2::CountedUntil {
    fn from(CountedUntil(time): CountedUntil) -> Self {
        Self {
            time: time.to_unix(),
        }
    }
}

impl From<v2::CountedUntil> for CountedUntil {
    fn from(saved: v2::CountedUntil) -> Self {
        Self(WallTime::from_unix(saved.time))
    }
}
