//! Cooldowns whose charges come back at instants of the wall clock.
//!
//! Such a recharge has a rate of zero, so no kind of game time moves it. Each frame its remaining time is
//! set from the wall clock. An actor keeps the latest reset that it has been granted, of any of its
//! cooldowns, and only a later one gives charges back. A cooldown that it has used also keeps its own
//! latest reset, so that the next is a whole period later even if a patch has moved the time.

use std::{mem, time::Duration};

use smallvec::SmallVec;

use super::{
    recharge::Timing,
    set::{CooldownSet, Cooldowns},
};
use crate::definition::{CooldownId, Definitions, ResetSchedule};
use crate::engine::Walk;
use crate::format::v3;
use crate::time::{Cycle, Rate, Span};

/// A reset that lies further ahead than this was granted by a wrong clock, and is forgotten. So the wait
/// for a daily one is never over two days.
const MOST_AHEAD: Duration = Duration::from_hours(24);

/// What `Cooldowns` knows of the wall clock. It is a cache, and all is since the Unix epoch.
#[derive(Clone, Debug)]
pub(crate) struct ResetClock {
    now: Duration,
    /// The latest reset that the actor has had, in seconds.
    pub(crate) granted: u64,
    pub(crate) used: v3::UsedResets,
    /// The first reset after `granted`. Zero if that must be worked out again.
    next: u64,
}

/// What is saved of an actor's resets.
#[derive(Clone, Copy)]
pub(crate) struct SavedResets<'a> {
    pub(crate) granted: Option<u64>,
    pub(crate) used: Option<&'a v3::UsedResets>,
    /// Whether a reset that lies too far ahead is forgotten. An actor that counts time once has had it.
    pub(crate) may_heal: bool,
}

type Regained = SmallVec<[(CooldownId, u32); 2]>;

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
            .reset_clock()
            .map(|clock| clock.until_reset(id, schedule));
        Cycle::new(left.unwrap_or(schedule.period().into()), Rate::ZERO)
    }

    pub(crate) fn reset_clock(&self) -> Option<&ResetClock> {
        self.0.reset_clock.as_deref()
    }

    /// Learns of the wall clock, which reads `now`. With no saved reset, it has had all up to `since`.
    pub(crate) fn read_wall_clock(&mut self, saved: SavedResets, since: Duration, now: Duration) {
        let CooldownSet {
            recharges,
            reset_clock,
            definitions,
        } = &mut *self.0;
        let Some(all) = definitions else {
            return;
        };
        let clock = reset_clock.get_or_insert_with(|| {
            let (granted, used) = (
                saved.granted.unwrap_or(0),
                saved.used.cloned().unwrap_or_default(),
            );
            let mut clock = ResetClock {
                now: since,
                granted,
                used,
                next: 0,
            };
            clock.follow(all);
            if saved.granted.is_none() {
                clock.grant_until(since.as_secs(), all);
            }
            Box::new(clock)
        });
        if saved.may_heal {
            clock.heal(
                now,
                all,
                recharges
                    .iter()
                    .filter(|own| own.spent > 0)
                    .map(|own| own.id),
            );
        }
    }

    /// Moves the clock, and grants nothing.
    pub(crate) fn set_wall_time(&mut self, now: Duration) {
        self.0
            .reset_clock
            .iter_mut()
            .for_each(|clock| clock.now = now);
        self.show_resets();
    }

    /// Moves the clock, and returns the charges that have come back, by id.
    pub(crate) fn grant_resets(&mut self, now: Duration) -> Regained {
        let (mut regained, second) = (Regained::new(), now.as_secs());
        let CooldownSet {
            recharges,
            reset_clock,
            definitions,
        } = &mut *self.0;
        if let (Some(clock), Some(all)) = (
            reset_clock.as_mut().filter(|clock| second >= clock.next),
            definitions,
        ) {
            for recharge in recharges.iter_mut().filter(|own| own.spent > 0) {
                if schedule_of(all, recharge.id)
                    .is_some_and(|own| clock.next_reset(recharge.id, own) <= second)
                {
                    regained.push((recharge.id, mem::take(&mut recharge.spent)));
                    // One from a wrong clock must not stay ahead.
                    clock
                        .used
                        .0
                        .entry(recharge.id)
                        .and_modify(|latest| *latest = 0);
                }
            }
            clock.grant_until(second, all);
        }
        regained.sort_unstable();
        self.set_wall_time(now);
        regained
    }

    pub(super) fn show_resets(&mut self) {
        let CooldownSet {
            recharges,
            reset_clock: Some(clock),
            definitions: Some(all),
        } = &mut *self.0
        else {
            return;
        };
        for recharge in recharges
            .iter_mut()
            .filter(|own| own.spent > 0 && own.timing == Timing::AtReset)
        {
            if let Some(schedule) = schedule_of(all, recharge.id) {
                (clock.used.0.entry(recharge.id)).or_insert(schedule.latest_until(clock.granted));
                recharge.total = schedule.period().into();
                recharge.cycle.left = clock.until_reset(recharge.id, schedule);
            }
        }
    }
}

impl Walk<'_> {
    /// Lets an absence move the clock, so that rules find each reset at its instant.
    pub(in crate::engine) fn pass_resets(&mut self, span: Span) {
        if let Some(cooldowns) = &mut self.actor.cooldowns
            && let Some(clock) = &mut cooldowns.0.reset_clock
        {
            clock.now = clock.now.saturating_add(span.into());
            let now = clock.now;
            if now.as_secs() >= clock.next {
                cooldowns.show_resets();
                for (id, count) in cooldowns.grant_resets(now) {
                    self.count_regained(id, count);
                }
            }
        }
    }
}
