//! Following the wall clock with the cooldowns that have `resets`, and saving what they have had.

use std::time::Duration;

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    bridge::Bridge,
    clocks::{InMatch, Replica},
    spawn_order::SpawnOrder,
};
use crate::{
    ecs::reaction::Held,
    engine::{
        cooldown::{Cooldowns, SavedResets},
        stat::Stats,
    },
    event::EventTime,
    format::{v2, v3},
};

/// The latest of the `resets` that an actor's cooldowns have had. It is saved, so turning the clock back
/// earns no second one. The plugin keeps it; a save system that lists components must list it too.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v2::LatestReset", into = "v2::LatestReset")]
pub struct LatestReset(u64);

/// The latest reset of each cooldown with `resets` that an actor has used. Like [`LatestReset`], it is
/// the plugin's to keep, and is saved.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(transparent)]
pub struct UsedResets(pub(crate) v3::UsedResets);

impl LatestReset {
    pub(crate) fn with<'a>(
        latest: Option<&Self>,
        used: Option<&'a UsedResets>,
        may_heal: bool,
    ) -> SavedResets<'a> {
        SavedResets {
            granted: latest.map(|own| own.0),
            used: used.map(|own| &own.0),
            may_heal,
        }
    }
}

type Resetting = (
    Entity,
    &'static mut Cooldowns,
    (Option<&'static LatestReset>, Option<&'static UsedResets>),
    Option<&'static Stats>,
    Has<Replica>,
    &'static SpawnOrder,
);

/// One frame of all resets.
#[derive(FromWorld)]
pub(crate) struct ResetPass {
    actors: QueryState<Resetting, (Without<Held>, Without<InMatch>)>,
    previous: Option<Duration>,
}

impl ResetPass {
    /// The actors that are `ahead` keep a reset that lies far ahead of the clock.
    pub(crate) fn run(&mut self, bridge: &mut Bridge, now: Duration, ahead: &EntityHashSet) {
        let since = self.previous.replace(now).unwrap_or(now);
        if bridge.definitions().reset_schedules().is_empty() {
            return;
        }
        let (mut ready, mut latest, mut used) = (Vec::new(), Vec::new(), Vec::new());
        for (actor, mut cooldowns, saved, stats, is_replica, &order) in
            self.actors.iter_mut(bridge.world)
        {
            let quiet = cooldowns.bypass_change_detection();
            quiet.read_wall_clock(
                LatestReset::with(saved.0, saved.1, !ahead.contains(&actor)),
                since,
                now,
            );
            // A client waits at zero for the server.
            if is_replica {
                quiet.set_wall_time(now);
                continue;
            }
            for regained in quiet.grant_resets(now) {
                cooldowns.set_changed();
                ready.extend(
                    cooldowns
                        .ready(actor, regained, stats)
                        .map(|event| (order, event)),
                );
            }
            let Some(clock) = cooldowns.reset_clock() else {
                continue;
            };
            if saved.0 != Some(&LatestReset(clock.granted)) {
                latest.push((actor, LatestReset(clock.granted)));
            }
            if saved
                .1
                .map_or(!clock.used.0.is_empty(), |own| own.0 != clock.used)
            {
                used.push((actor, UsedResets(clock.used.clone())));
            }
        }
        _ = bridge.world.try_insert_batch(latest);
        _ = bridge.world.try_insert_batch(used);
        ready.sort_by_key(|&(order, _)| order);
        let events = ready
            .into_iter()
            .map(|(_, event)| (EventTime::NOW, event.into()));
        bridge.runtime.engine.outbox.events.extend(events);
    }
}

impl From<LatestReset> for v2::LatestReset {
    fn from(LatestReset(seconds): LatestReset) -> Self {
        Self { seconds }
    }
}

impl From<v2::LatestReset> for LatestReset {
    fn from(saved: v2::LatestReset) -> Self {
        Self(saved.seconds)
    }
}
