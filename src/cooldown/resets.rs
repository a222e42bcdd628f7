//! Cooldowns whose charges come back at instants of the wall clock.
//!
//! Such a recharge has a rate of zero, so no kind of game time moves it. Each frame its remaining time is
//! set from the wall clock. An actor keeps the latest reset that it has been granted, of any of its
//! cooldowns, and only a later one gives charges back.

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{CooldownReady, Cooldowns};
use crate::{
    actor::{EventTime, Held, Replica, SpawnOrder, announce_all},
    definition::{CooldownId, Definitions, ResetSchedule},
    format::v2,
    time::{Cycle, Rate, Span},
};

/// The latest of the `resets` that an actor's cooldowns have had. It is saved, so turning the clock back
/// earns no second one. The plugin keeps it; a save system that lists components must list it too.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v2::LatestReset", into = "v2::LatestReset")]
pub struct LatestReset(u64);

/// What `Cooldowns` knows of the wall clock. It is a cache, and all is since the Unix epoch.
#[derive(Clone, Debug)]
pub(super) struct ResetClock {
    now: Duration,
    granted: u64,
    /// The first reset after `granted`. Zero if that must be worked out again.
    pub(super) next: u64,
}

type Regained = SmallVec<[(CooldownId, u32); 2]>;

impl ResetClock {
    fn until_reset(&self, schedule: ResetSchedule) -> Span {
        let next = Duration::from_secs(schedule.next_after(self.granted));
        next.saturating_sub(self.now).into()
    }
}

impl Cooldowns {
    /// A recharge until the next reset. While the clock is unknown, it shows a whole period.
    pub(super) fn until_reset(&self, schedule: ResetSchedule) -> Cycle {
        let left = self
            .state
            .reset_clock
            .as_ref()
            .map(|clock| clock.until_reset(schedule));
        Cycle::new(left.unwrap_or(schedule.period().into()), Rate::ZERO)
    }

    /// Lets an absence move the clock, so that rules find each reset at its instant.
    pub(super) fn advance_resets(&mut self, span: Span) -> Regained {
        let now = self
            .state
            .reset_clock
            .as_ref()
            .map(|it| it.now.saturating_add(span.into()));
        now.map(|now| self.grant_resets(now)).unwrap_or_default()
    }

    fn grant_resets(&mut self, now: Duration) -> Regained {
        let mut regained = Regained::new();
        let state = &mut *self.state;
        let (Some(clock), Some(all)) = (&mut state.reset_clock, &state.definitions) else {
            return regained;
        };
        let (schedule_of, second) = (|id| all.cooldown(id)?.schedule, now.as_secs());
        if second >= clock.next {
            state.running.retain(|recharge| {
                let is_reset = schedule_of(recharge.id)
                    .is_some_and(|it| it.next_after(clock.granted) <= second);
                regained.extend(is_reset.then_some((recharge.id, recharge.spent)));
                !is_reset
            });
            let schedules = all.reset_schedules().iter();
            clock.granted = schedules
                .clone()
                .map(|it| it.latest_until(second))
                .fold(clock.granted, u64::max);
            clock.next = schedules
                .map(|it| it.next_after(clock.granted))
                .min()
                .unwrap_or(u64::MAX);
        }
        regained.sort_unstable();
        self.show_resets(now);
        regained
    }

    fn show_resets(&mut self, now: Duration) {
        let state = &mut *self.state;
        let (Some(clock), Some(all)) = (&mut state.reset_clock, &state.definitions) else {
            return;
        };
        clock.now = now;
        for recharge in state
            .running
            .iter_mut()
            .filter(|it| it.cycle.rate == Rate::ZERO)
        {
            if let Some(schedule) = all.cooldown(recharge.id).and_then(|it| it.schedule) {
                (recharge.total, recharge.cycle.left) =
                    (schedule.period().into(), clock.until_reset(schedule));
            }
        }
    }

    /// With no saved reset, it has had all up to `since`.
    fn start_reset_clock(&mut self, saved: Option<&LatestReset>, since: Duration) {
        if self.state.reset_clock.is_none() {
            let schedules = self
                .state
                .definitions
                .iter()
                .flat_map(Definitions::reset_schedules);
            let latest = || schedules.map(|it| it.latest_until(since.as_secs())).max();
            let granted = saved.map(|it| it.0).or_else(latest);
            self.state.reset_clock = granted.map(|granted| {
                Box::new(ResetClock {
                    now: since,
                    granted,
                    next: 0,
                })
            });
        }
    }
}

/// Puts an actor's cooldowns at `start`, from which an absence is about to be walked.
pub(crate) fn rewind_resets(
    world: &mut World,
    actor: Entity,
    last_seen: Duration,
    start: Duration,
) {
    if !world.resource::<Definitions>().reset_schedules().is_empty()
        && let Ok(mut actor) = world.get_entity_mut(actor)
        && let Ok((mut cooldowns, saved)) =
            actor.get_components_mut::<(&mut Cooldowns, Option<&LatestReset>)>()
    {
        cooldowns.start_reset_clock(saved, last_seen);
        cooldowns.show_resets(start);
    }
}

type Actor = (
    Entity,
    &'static mut Cooldowns,
    Option<&'static LatestReset>,
    Has<Replica>,
    &'static SpawnOrder,
);

/// One frame of all resets.
#[derive(FromWorld)]
pub(crate) struct ResetPass {
    actors: QueryState<Actor, Without<Held>>,
    previous: Option<Duration>,
}

impl ResetPass {
    pub(crate) fn run(&mut self, world: &mut World, now: Duration) {
        let since = self.previous.replace(now).unwrap_or(now);
        if world.resource::<Definitions>().reset_schedules().is_empty() {
            return;
        }
        let (mut ready, mut latest) = (Vec::<(_, CooldownReady)>::new(), Vec::new());
        for (actor, mut cooldowns, saved, is_replica, &order) in self.actors.iter_mut(world) {
            let quiet = cooldowns.bypass_change_detection();
            quiet.start_reset_clock(saved, since);
            // A client waits at zero for the server.
            if is_replica {
                quiet.show_resets(now);
                continue;
            }
            for (id, count) in quiet.grant_resets(now) {
                cooldowns.set_changed();
                ready.extend(cooldowns.ready(actor, id, count).map(|it| (order, it)));
            }
            let granted = cooldowns
                .state
                .reset_clock
                .as_ref()
                .map(|it| LatestReset(it.granted));
            latest.extend(granted.filter(|it| Some(it) != saved).map(|it| (actor, it)));
        }
        _ = world.try_insert_batch(latest);
        ready.sort_by_key(|&(order, _)| order);
        announce_all(
            world,
            EventTime::NOW,
            ready.into_iter().map(|(_, ready)| ready),
        );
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
