//! Cooldowns whose charges come back at instants of the wall clock.
//!
//! Such a recharge has a rate of zero, so no kind of game time moves it. Each frame its remaining time is
//! set from the wall clock. An actor keeps the latest reset that it has been granted, of any of its
//! cooldowns, and only a later one gives charges back. A cooldown that it has used also keeps its own
//! latest reset, so that the next is a whole period later even if a patch has moved the time.

use std::{mem, ops::Range, time::Duration};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{CooldownReady, Cooldowns};
use crate::{
    actor::{EventTime, Held, Replica, SpawnOrder, announce_all},
    definition::{CooldownId, Definitions, ResetSchedule},
    format::{v2, v3},
    offline::{CountedUntil, CountsTimeOnce},
    stat::Stats,
    time::{Cycle, Rate, Span},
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

/// A reset that lies further ahead than this was granted by a wrong clock, and is forgotten. So the wait
/// for a daily one is never over two days.
const MOST_AHEAD: Duration = Duration::from_hours(24);

/// What `Cooldowns` knows of the wall clock. It is a cache, and all is since the Unix epoch.
#[derive(Clone, Debug)]
pub(super) struct ResetClock {
    now: Duration,
    granted: u64,
    used: v3::UsedResets,
    /// The first reset after `granted`. Zero if that must be worked out again.
    next: u64,
}

type Regained = SmallVec<[(CooldownId, u32); 2]>;

type Saved<'a> = (
    Option<&'a LatestReset>,
    Option<&'a UsedResets>,
    Option<&'a CountedUntil>,
);

impl ResetClock {
    fn next_reset(&self, id: CooldownId, schedule: ResetSchedule) -> u64 {
        let period_over = |latest: u64| latest.saturating_add(schedule.period().as_secs() - 1);
        let used = self.used.0.get(&id).filter(|&&it| it <= self.granted);
        schedule.next_after(self.granted.max(used.map_or(0, |&it| period_over(it))))
    }

    fn until_reset(&self, id: CooldownId, schedule: ResetSchedule) -> Span {
        let next = Duration::from_secs(self.next_reset(id, schedule));
        next.saturating_sub(self.now).into()
    }

    pub(super) fn follow(&mut self, definitions: &Definitions) {
        let used = mem::take(&mut self.used.0).into_iter();
        (self.used.0).extend(used.map(|(id, latest)| (definitions.current_cooldown(id), latest)));
        self.next = 0;
    }

    /// Counts all resets up to `second` as had.
    fn grant_until(&mut self, second: u64, all: &Definitions) {
        let schedules = all.reset_schedules().iter();
        let latest = schedules.clone().map(|it| it.latest_until(second));
        self.granted = latest.fold(self.granted, u64::max);
        let next = schedules.map(|it| it.next_after(self.granted)).min();
        self.next = next.unwrap_or(u64::MAX);
        for (&id, latest) in &mut self.used.0 {
            let reset = schedule_of(all, id).map(|it| it.latest_until(second));
            *latest = reset.into_iter().fold(*latest, u64::max);
        }
    }

    /// Forgets a reset that lies too far ahead. A cooldown that is spent keeps its own, so that a clock
    /// that comes back to it can be told from one that has run on.
    fn heal(&mut self, now: Duration, all: &Definitions, spent: impl Iterator<Item = CooldownId>) {
        let second = now.as_secs();
        let is_back = |(&id, &latest): (_, &u64)| {
            latest > self.granted
                && schedule_of(all, id).is_some_and(|it| it.latest_until(second) == latest)
        };
        if self.granted > now.saturating_add(MOST_AHEAD).as_secs() {
            let ahead = mem::take(&mut self.granted);
            let had = |id| Some((id, schedule_of(all, id)?.latest_until(ahead)));
            self.used.0.retain(|_, latest| *latest <= second);
            self.used.0.extend(spent.filter_map(had));
            self.grant_until(second, all);
        } else if self.used.0.iter().any(is_back) {
            self.grant_until(second, all);
        }
    }
}

fn schedule_of(all: &Definitions, id: CooldownId) -> Option<ResetSchedule> {
    all.cooldown(id)?.schedule
}

impl Cooldowns {
    /// A recharge until the next reset. While the clock is unknown, it shows a whole period.
    pub(super) fn until_reset(&self, id: CooldownId, schedule: ResetSchedule) -> Cycle {
        let left = self
            .state
            .reset_clock
            .as_ref()
            .map(|clock| clock.until_reset(id, schedule));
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
        let second = now.as_secs();
        if second >= clock.next {
            state.running.retain(|recharge| {
                let is_reset = schedule_of(all, recharge.id)
                    .is_some_and(|it| clock.next_reset(recharge.id, it) <= second);
                regained.extend(is_reset.then_some((recharge.id, recharge.spent)));
                !is_reset
            });
            for (id, _) in &regained {
                // One from a wrong clock must not stay ahead.
                clock.used.0.entry(*id).and_modify(|latest| *latest = 0);
            }
            clock.grant_until(second, all);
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
            if let Some(schedule) = schedule_of(all, recharge.id) {
                (clock.used.0.entry(recharge.id)).or_insert(schedule.latest_until(clock.granted));
                (recharge.total, recharge.cycle.left) = (
                    schedule.period().into(),
                    clock.until_reset(recharge.id, schedule),
                );
            }
        }
    }

    /// With no saved reset, it has had all up to `since`.
    fn start_reset_clock(&mut self, (latest, used, _): Saved, since: Duration) {
        if let (None, Some(all)) = (&self.state.reset_clock, &self.state.definitions) {
            let mut clock = ResetClock {
                now: since,
                granted: latest.map_or(0, |it| it.0),
                used: used.map(|it| it.0.clone()).unwrap_or_default(),
                next: 0,
            };
            clock.follow(all);
            if latest.is_none() {
                clock.grant_until(since.as_secs(), all);
            }
            self.state.reset_clock = Some(Box::new(clock));
        }
    }

    /// An actor that counts time once has had all that lies ahead of the clock.
    fn heal_resets(&mut self, now: Duration, counted: Option<&CountedUntil>) {
        let state = &mut *self.state;
        if let (Some(clock), Some(all), None) =
            (&mut state.reset_clock, &state.definitions, counted)
        {
            clock.heal(now, all, state.running.iter().map(|it| it.id));
        }
    }
}

/// Puts an actor's cooldowns at the start of an absence that is about to be walked.
pub(crate) fn rewind_resets(
    world: &mut World,
    actor: Entity,
    last_seen: Duration,
    absence: Range<Duration>,
) {
    let counts_once = world.contains_resource::<CountsTimeOnce>();
    if !world.resource::<Definitions>().reset_schedules().is_empty()
        && let Ok(mut actor) = world.get_entity_mut(actor)
        && let Ok((mut cooldowns, saved)) = actor.get_components_mut::<(&mut Cooldowns, Saved)>()
    {
        cooldowns.start_reset_clock(saved, last_seen);
        cooldowns.heal_resets(absence.end, saved.2.filter(|_| counts_once));
        cooldowns.show_resets(absence.start);
    }
}

type Actor = (
    Entity,
    &'static mut Cooldowns,
    Saved<'static>,
    Option<&'static Stats>,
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
        let mut used = Vec::new();
        let counts_once = world.contains_resource::<CountsTimeOnce>();
        for (actor, mut cooldowns, saved, stats, is_replica, &order) in self.actors.iter_mut(world)
        {
            let quiet = cooldowns.bypass_change_detection();
            quiet.start_reset_clock(saved, since);
            quiet.heal_resets(now, saved.2.filter(|_| counts_once));
            // A client waits at zero for the server.
            if is_replica {
                quiet.show_resets(now);
                continue;
            }
            for (id, count) in quiet.grant_resets(now) {
                cooldowns.set_changed();
                ready.extend(
                    cooldowns
                        .ready(actor, id, count, stats)
                        .map(|it| (order, it)),
                );
            }
            let Some(clock) = &cooldowns.state.reset_clock else {
                continue;
            };
            if saved.0 != Some(&LatestReset(clock.granted)) {
                latest.push((actor, LatestReset(clock.granted)));
            }
            if saved
                .1
                .map_or(!clock.used.0.is_empty(), |it| it.0 != clock.used)
            {
                used.push((actor, UsedResets(clock.used.clone())));
            }
        }
        _ = world.try_insert_batch(latest);
        _ = world.try_insert_batch(used);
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
