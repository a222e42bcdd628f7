//! Summing the ticks into pools, so that a year of them costs what a minute does.
//!
//! Gains, drains and regeneration give the same result in any order, as long as the pool reaches no level and
//! neither end. For as long as `estimate.rs` is sure of that, the ticks need no breakpoints, and anything else
//! that touches their pools has them delivered first. Each such stretch covers most of the distance, so only
//! the last few ticks before a level are walked.
//!
//! One sum has all the ticks that feed one actor's basin, whoever's they are, and a transfer between two actors
//! joins their sums. An estimate visits all of that, so it is made only after as many ticks have been walked.

use std::mem;

use bevy::platform::collections::{HashMap, HashSet};
use smallvec::SmallVec;

use super::estimate::{Estimates, Flow, Flows};
use crate::definition::{Basin, Direction, Key, PoolId};
use crate::engine::{Member, Reach, Slot, Stop, Walk, effect::TickEnds};
use crate::time::{Span, StepTime};

/// An instance whose ticks move pools.
type Feeder = (Member, Slot);

#[derive(Default)]
pub(in crate::engine) struct Sums {
    all: Vec<Sum>,
    places: HashMap<(Member, Basin), usize>,
    /// How many of them are summing now.
    active: usize,
}

struct Sum {
    basin: Basin,
    /// The actors whose pools it has, as of the last estimate.
    owners: SmallVec<[Member; 1]>,
    feeders: Vec<Feeder>,
    state: SumState,
    /// How many ticks to walk before the next estimate.
    to_walk: usize,
    /// How many of those are because estimates have been in vain.
    patience: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum SumState {
    Walked,
    /// The ticks of that instant are walked again. With `None`, no tick of the step is.
    SummedUntil(Option<StepTime>),
}

impl Sums {
    #[inline]
    pub(in crate::engine) fn is_summing(&self) -> bool {
        self.active > 0
    }
}

impl Walk<'_> {
    /// The actors whose pools an instance feeds, or else its own.
    fn owners_of(&mut self, slot: Slot) -> [Member; 2] {
        let TickEnds { drains, fills } = self.tick_ends(slot);
        let [drained, filled] = [drains, fills].map(|end| match end {
            Some((Reach::Here(member), _)) => Some(member),
            _ => None,
        });
        [drained.or(filled), filled.or(drained)].map(|owner| owner.unwrap_or(self.member))
    }

    #[inline]
    pub(in crate::engine) fn is_summed(&mut self, slot: Slot) -> bool {
        let basin = self.actor.effects[slot]
            .basin()
            .filter(|_| self.engine.sums.is_summing());
        basin.is_some_and(|basin| {
            let ([owner, _], sums) = (self.owners_of(slot), &self.engine.sums);
            sums.places
                .get(&(owner, basin))
                .is_some_and(|&place| sums.all[place].state != SumState::Walked)
        })
    }

    /// A tick of this instance has been walked, and the step has more.
    pub(in crate::engine) fn consider_summing(&mut self, slot: Slot) {
        let Some(basin) = self.actor.effects[slot].basin() else {
            return;
        };
        let ([owner, _], Sums { all, places, .. }) = (self.owners_of(slot), &mut self.engine.sums);
        let place = *places.entry((owner, basin)).or_insert_with(|| {
            let owners = SmallVec::from_buf([owner]);
            all.push(Sum {
                basin,
                owners,
                feeders: Vec::new(),
                state: SumState::Walked,
                to_walk: 1,
                patience: 0,
            });
            all.len() - 1
        });
        all[place].to_walk = all[place].to_walk.wrapping_sub(1);
        if all[place].to_walk == 0 {
            self.plan(Some(Span::ZERO), Stop::StartSum, place);
        }
    }

    pub(in crate::engine) fn start_sum(&mut self, place: usize) {
        const MOST_PATIENCE: usize = 63;
        let Sums { all, places, .. } = &mut self.engine.sums;
        let (basin, mut owners) = (all[place].basin, mem::take(&mut all[place].owners));
        // Another sum may have taken some or all of them in.
        owners.retain(|&mut owner| places.get(&(owner, basin)) == Some(&place));
        let (feeders, visited) = self.find_feeders(basin, &mut owners);
        for &owner in &owners {
            self.on(owner, |walk| walk.stop_sum_at(basin));
            self.engine.sums.places.insert((owner, basin), place);
        }
        // A tick may bring what a held cooldown costs.
        let may_sum = owners
            .iter()
            .all(|&owner| self.on(owner, |walk| walk.may_sum()));
        let state = if may_sum {
            self.estimate(&feeders)
        } else {
            SumState::Walked
        };
        let Sums { all, active, .. } = &mut self.engine.sums;
        let patience = match state {
            SumState::Walked => (2 * all[place].patience + 1).min(MOST_PATIENCE),
            SumState::SummedUntil(_) => 0,
        };
        all[place] = Sum {
            basin,
            owners,
            feeders,
            state,
            to_walk: visited.max(1) * (1 + patience / 8) + patience,
            patience,
        };
        if let SumState::SummedUntil(until) = state {
            *active += 1;
            until
                .into_iter()
                .for_each(|until| self.plan_at(until, Stop::EndSum, place));
        }
    }

    fn may_sum(&self) -> bool {
        !self.step.uses_holds && self.lists.waiting_holders.is_empty() && !self.step.work.is_stopped
    }

    /// It adds the owners that transfers lead to. It also returns how much it had to visit.
    fn find_feeders(
        &mut self,
        basin: Basin,
        owners: &mut SmallVec<[Member; 1]>,
    ) -> (Vec<Feeder>, usize) {
        let (mut feeders, mut searched, mut next) = (Vec::new(), 0, 0);
        let (mut seen, mut found) = (
            HashSet::<_>::from_iter(owners.iter().copied()),
            HashSet::new(),
        );
        while let Some(&owner) = owners.get(next) {
            next += 1;
            let followers = self.on(owner, |walk| {
                Vec::from_iter(
                    walk.definitions
                        .links()
                        .flat_map(|link| walk.followers(link)),
                )
            });
            searched += followers.len();
            // One that the walk does not have has no tick in this step.
            let actors = Vec::from_iter(
                followers
                    .into_iter()
                    .filter_map(|follower| self.member_of(follower)),
            );
            for member in actors.into_iter().chain([owner]) {
                self.on(member, |walk| {
                    for slot in walk.actor.effects.slots(Key::Feeds(basin)) {
                        let ends = walk.owners_of(slot);
                        if walk.is_walked(&walk.actor.effects[slot])
                            && ends.contains(&owner)
                            && found.insert((member, slot))
                        {
                            feeders.push((member, slot));
                            owners.extend(ends.into_iter().filter(|&end| seen.insert(end)));
                        }
                    }
                });
            }
        }
        let visited = searched.max(feeders.len());
        (feeders, visited)
    }

    fn estimate(&mut self, feeders: &[Feeder]) -> SumState {
        let (mut flows, mut next_ticks) = (Vec::new(), Vec::new());
        for &(member, slot) in feeders {
            self.on(member, |walk| {
                let instance = &walk.actor.effects[slot];
                let has_rules = instance
                    .acting()
                    .is_some_and(|own| own.derived.has_tick_rules);
                let next = instance
                    .until_tick(walk.actor.effects.now())
                    .and_then(|wait| walk.time_after(wait));
                if let Some(next) = next {
                    next_ticks.push((next, has_rules));
                    flows.push(walk.flows_of(slot));
                }
            });
        }
        let (estimates, now) = (Estimates::new(self, &mut flows), self.engine.timeline.now);
        let limits = flows
            .iter()
            .zip(&next_ticks)
            .filter_map(|(flows, &(next, has_rules))| match has_rules {
                true => Some(next),
                false => estimates
                    .time_of(flows)
                    .map(|time| now.after(time).max(next)),
            });
        let (until, end) = (
            limits.min(),
            StepTime::from(self.engine.timeline.length.unwrap_or_default()),
        );
        match next_ticks
            .iter()
            .any(|&(next, _)| until.is_none_or(|until| next < until))
        {
            true => SumState::SummedUntil(until.filter(|&until| until <= end)),
            false => SumState::Walked,
        }
    }

    fn flows_of(&mut self, slot: Slot) -> Flows {
        let (TickEnds { drains, fills }, instance) =
            (self.tick_ends(slot), &self.actor.effects[slot]);
        let worth = instance.tick_worth().filter(|&worth| worth > 0.0);
        let ticks_per_nanosecond =
            instance.ticks_per_nanosecond() * self.step.tempo.rate().factor();
        [(drains, Direction::Down), (fills, Direction::Up)].map(|(end, direction)| match end? {
            // Its amount is rounded to a billionth.
            (Reach::Here(member), pool) => Some(Flow {
                place: (member, pool),
                direction,
                worth: worth? + 0.5e-9,
                ticks_per_nanosecond,
            }),
            _ => None,
        })
    }

    pub(in crate::engine) fn end_sum(&mut self, place: usize) {
        if self.engine.sums.all[place].state
            == SumState::SummedUntil(Some(self.engine.timeline.now))
        {
            self.stop_sum(place);
        }
    }

    /// Delivers the ticks that are being summed. The next ones are walked.
    fn stop_sum(&mut self, place: usize) {
        let Sums { all, active, .. } = &mut self.engine.sums;
        if mem::replace(&mut all[place].state, SumState::Walked) != SumState::Walked {
            *active -= 1;
            for (member, slot) in mem::take(&mut all[place].feeders) {
                self.on(member, |walk| walk.resume_ticks(slot));
            }
        }
    }

    fn stop_sum_at(&mut self, basin: Basin) {
        if let Some(&place) = self.engine.sums.places.get(&(self.member, basin)) {
            self.stop_sum(place);
        }
    }

    /// Before an instance starts, changes or ends.
    #[inline]
    pub(in crate::engine) fn stop_sums_of(&mut self, slot: Slot) {
        if self.engine.sums.is_summing()
            && let Some(basin) = self.actor.effects[slot].basin()
        {
            self.owners_of(slot)
                .into_iter()
                .for_each(|owner| self.on(owner, |walk| walk.stop_sum_at(basin)));
        }
    }

    pub(in crate::engine) fn stop_all_sums(&mut self) {
        if self.engine.sums.is_summing() {
            (0..self.engine.sums.all.len()).for_each(|place| self.stop_sum(place));
        }
    }

    /// At the end of a step.
    #[inline]
    pub(in crate::engine) fn forget_sums(&mut self) {
        if !self.engine.sums.all.is_empty() {
            self.stop_all_sums();
            self.engine.sums.all.clear();
            self.engine.sums.places.clear();
        }
    }

    #[inline]
    pub(super) fn catch_up_pool(&mut self, slot: Slot) {
        if let Some(pools) = self
            .actor
            .pools
            .as_ref()
            .filter(|_| self.engine.sums.is_summing())
        {
            self.catch_up_pool_named(pools.0.states[slot].id);
        }
    }

    /// Before something reads or changes the pool.
    #[inline]
    pub(in crate::engine) fn catch_up_pool_named(&mut self, id: PoolId) {
        if self.engine.sums.is_summing()
            && let Some(pool) = self.definitions.pool(id)
        {
            self.stop_sum_at(pool.basin);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::event::{PoolChanged, WorkCause, WorkLimitReached};

    const IDLE: &str = r#"(
        pools: {
            "gold": (regen: 1, per: 3, offline: Run),
            "silo": (max: 1e7, start: 0, levels: [(at_least: 1, effect: "spoiling")]),
            "health": (max: 10, regen: 5, offline: Run),
        },
        effects: {
            "mine": (duration: "permanent", tick: (every: 1, amount: 2.5, fills: "gold"), offline: Run),
            "wages": (duration: "permanent", tick: (every: 10, amount: 7, drains: "gold"), offline: Run),
            "farm": (duration: "permanent", tick: (every: 1, fills: "silo"), offline: Run),
            "spoiling": (duration: "1000d"),
            "cough": (duration: "permanent", tick: (every: 1, drains: "health"), offline: Run),
        },
    )"#;

    /// Each walked tick counts against the limit, so 100 would not get far otherwise.
    #[test]
    fn a_year_of_ticks_is_summed_and_not_walked() {
        let mut rig = Rig::new(IDLE);
        rig.limits().step_work = 100;
        rig.apply_all("hero", &["mine", "farm", "wages"]);
        rig.away("365d");
        assert_eq!(rig.take::<WorkLimitReached>(), []);
        let year = time("365d").as_secs_f64();
        assert_eq!(
            rig.pool("hero", "gold"),
            year * 2.5 + year / 3.0 - year / 10.0 * 7.0
        );
        assert_eq!(
            rig.remaining("hero", "spoiling"),
            time("635d") + time("10000000")
        );
    }

    #[test]
    fn past_the_limit_ticks_are_summed_and_the_game_is_told_once() {
        let mut rig = Rig::new(IDLE);
        rig.limits().step_work = 100;
        rig.apply("hero", "cough");
        rig.away("365d");
        let causes = Vec::from_iter(rig.take::<WorkLimitReached>().iter().map(|it| it.cause));
        assert_eq!(causes, [WorkCause::Ticks("cough".into())]);
        assert_eq!(rig.ticks("hero", "cough").0, time("365d").as_secs());
    }

    #[test]
    fn ticks_that_spill_are_summed_too() {
        let text = r#"(
            pools: {
                "ward": (max: 0, regen: 5, spill: "shield"),
                "shield": (max: 1e7, spill: "health"),
                "health": (max: 1e8, regen: 0.5),
            },
            effects: {"siege": (duration: "permanent", tick: (every: 1, drains: "ward"))},
        )"#;
        let mut rig = Rig::new(text);
        rig.limits().step_work = 300;
        rig.apply("hero", "siege");
        rig.advance("hero", time("20000000"));
        assert_eq!(rig.take::<WorkLimitReached>(), []);
        assert_eq!(
            [rig.pool("hero", "shield"), rig.pool("hero", "health")],
            [0.0, 1e8 - 5e6 - 0.5]
        );
    }

    #[test]
    fn each_tick_lands_at_its_own_instant() {
        let mut rig = Rig::new(
            r#"(
                pools: {"health": (max: 100, regen: 1, per: "1m", offline: Run, levels: [(at_most: 0, effect: "dead")])},
                effects: {
                    "sick": (duration: "1h", tick: (every: "1m", amount: 2, drains: "health"), offline: Run),
                    "dead": (duration: "permanent"),
                },
            )"#,
        );
        rig.apply("hero", "sick");
        rig.away("61m");
        assert_eq!(
            (rig.pool("hero", "health"), rig.ids("hero")),
            (40.0, vec![])
        );
        let changes = Vec::from_iter(rig.take::<PoolChanged>().iter().map(|it| it.amount));
        assert_eq!(changes, [-120.0]);
    }

    #[test]
    fn no_summed_tick_is_lost_when_a_long_step_sheds_its_ended_instances() {
        const BUSY: &str = r#"(
            pools: {"gold": (), "heat": (max: 4, regen: -2, levels: [(at_least: 1, effect: "spark")])},
            effects: {
                "flint": (duration: "permanent", tick: (every: 1, amount: 2, fills: "heat")),
                "spark": (duration: 0),
                "mine": (duration: "permanent", tick: (every: 1, fills: "gold")),
            },
        )"#;
        at_any_rate(BUSY, |rig| {
            rig.apply_all("hero", &["flint", "mine"]);
            rig.play("400");
            assert_eq!(rig.pool("hero", "gold"), 400.0);
        });
    }
}
