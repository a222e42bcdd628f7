//! Summing the ticks into pools, so that a year of them costs what a minute does.
//!
//! Gains, drains and regeneration give the same result in any order, as long as the pool reaches no
//! level and neither end. So each pool gets a time within which even all its gains together cannot
//! take it up to the next of those, nor all its drains down. Within that time the ticks of its basin
//! need no breakpoints, and anything else that touches the basin has them delivered first. Each such
//! stretch covers most of the distance, so only the last few ticks before a level are walked.
//!
//! The times are estimates on the safe side. They decide where the walk stops, and never a result. An
//! estimate visits all that feeds the basin, so it is made only after as many ticks have been walked.

use std::{iter, mem};

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::{levels::Margin, set::Pools, state::PoolState};
use crate::definition::{Basin, Direction, Formula, Key, PoolAmount, PoolId, Variable};
use crate::engine::{Slot, Stop, Walk};
use crate::time::{Moment, Span};

/// The ticks of one instance into one pool.
#[derive(Clone, Copy)]
pub(crate) struct TickFlow {
    pub(crate) pool: PoolId,
    pub(crate) direction: Direction,
    pub(crate) worth: PoolAmount,
    pub(crate) ticks_per_nanosecond: f64,
}

/// The ticks into one basin.
#[derive(Default)]
pub(in crate::engine) struct Sum {
    /// The instances that feed it, at the last estimate.
    members: SmallVec<[Slot; 4]>,
    /// While they are summed: the time from the last instant of that to the end of the step.
    until: Option<Span>,
    /// The ticks that have been walked since the last estimate.
    walked: usize,
    /// How many more to walk, since estimates have been in vain.
    patience: usize,
}

/// In `t` nanoseconds a pool moves one way by at most `at_once + t * per_nanosecond` billionths.
#[derive(Clone, Copy, Default)]
struct Bound {
    at_once: f64,
    per_nanosecond: f64,
}

impl Bound {
    fn is_zero(self) -> bool {
        self.at_once == 0.0 && self.per_nanosecond == 0.0
    }

    /// A time in which it moves less than `distance`.
    fn time_within(self, distance: PoolAmount) -> Span {
        const SAFE: f64 = 0.999;
        // One billionth is for the carry.
        let spare = distance.approximate_billionths() * SAFE - self.at_once - 1.0;
        Span::from((spare / self.per_nanosecond) as u64)
    }
}

#[derive(Default)]
struct Estimate {
    /// Those of the pool's ticks, up and down.
    bounds: [Bound; 2],
    /// How long they may be summed. `None` is for ever.
    time: Option<Span>,
    /// If it spills: for how long it is sure not to run empty.
    lasts: Span,
}

/// For each pool that some ticks reach, by its slot.
struct Estimates<'a> {
    pools: &'a Pools,
    by_slot: HashMap<Slot, Estimate>,
}

impl<'a> Estimates<'a> {
    fn new(pools: &'a Pools, flows: &[TickFlow]) -> Self {
        let mut all = Self {
            pools,
            by_slot: HashMap::new(),
        };
        // First as if everything spilled, which shows the pools that cannot run empty for a while.
        all.estimate(flows);
        for (&slot, estimate) in &mut all.by_slot {
            let state = &pools.0.states[slot];
            let status = state
                .status(pools.0.now())
                .filter(|_| pools.spill_of(state.id).is_some());
            if status.is_some_and(|status| !status.is_empty()) {
                estimate.lasts = estimate.time.unwrap_or_default();
            }
        }
        if all
            .by_slot
            .values()
            .any(|estimate| !estimate.lasts.is_zero())
        {
            all.estimate(flows);
        }
        all
    }

    fn estimate(&mut self, flows: &[TickFlow]) {
        self.by_slot
            .values_mut()
            .for_each(|estimate| estimate.bounds = Default::default());
        for flow in flows {
            for slot in self.reached_by(flow) {
                let bound =
                    &mut self.by_slot.entry(slot).or_default().bounds[flow.direction as usize];
                bound.at_once += flow.worth.approximate_billionths();
                bound.per_nanosecond +=
                    flow.worth.approximate_billionths() * flow.ticks_per_nanosecond;
            }
        }
        // What a pool absorbs is only sure for as long as the first estimate said.
        for (&slot, estimate) in self
            .by_slot
            .iter_mut()
            .filter(|(_, estimate)| estimate.lasts.is_zero())
        {
            estimate.time =
                self.pools.0.states[slot].summable_time(self.pools.0.now(), estimate.bounds);
        }
    }

    /// The pools that a flow may move. It does not get past one that absorbs it.
    fn reached_by(&self, flow: &TickFlow) -> SmallVec<[Slot; 4]> {
        // The time must be longer than the wait for the next tick.
        let absorbs = |own: &Estimate| own.lasts.nanos() as f64 * flow.ticks_per_nanosecond >= 2.0;
        let spill = |&id: &PoolId| {
            self.pools
                .spill_of(id)
                .filter(|_| flow.direction == Direction::Down)
        };
        let chain =
            iter::successors(Some(flow.pool), spill).filter_map(|id| self.pools.0.states.slot(id));
        let mut is_absorbed = false;
        chain
            .take_while(|slot| {
                !mem::replace(
                    &mut is_absorbed,
                    self.by_slot.get(slot).is_some_and(absorbs),
                )
            })
            .collect()
    }

    fn time_of(&self, flow: &TickFlow) -> Option<Span> {
        self.reached_by(flow)
            .iter()
            .filter_map(|slot| self.by_slot.get(slot)?.time)
            .min()
    }
}

impl PoolState {
    /// `bounds` are those of its ticks, up and down.
    fn summable_time(&self, now: Moment, mut bounds: [Bound; 2]) -> Option<Span> {
        let status = self.status(now).filter(|_| !self.pace.is_still())?;
        let definition = self.definition.as_ref()?;
        let [fills, drains] = bounds.map(|bound| !bound.is_zero());
        if !fills && !drains {
            return None;
        }
        // Each drain starts the delay again, and any tick leaves a level that only its margin holds.
        if drains && !definition.delay_span().is_zero()
            || self.is_at_level(status.value, Margin::None)
        {
            return Some(Span::ZERO);
        }
        // With a `max` of zero there is nothing to regenerate.
        if fills || !status.is_empty() || !status.is_full() {
            bounds[status.regen.direction as usize].per_nanosecond +=
                status.regen.billionths_per_nanosecond();
        }
        let [rises, falls] = bounds.map(|bound| !bound.is_zero());
        // Above `max` the way down ends there, since regeneration starts again and it can be filled.
        let (above, below) = match status.max.filter(|&max| status.value > max) {
            Some(max) => (PoolAmount::MAX - status.value, status.value - max),
            None => (status.room(Direction::Up), status.room(Direction::Down)),
        };
        let ways = [
            (Direction::Up, above, rises, falls),
            (Direction::Down, below, falls, rises),
        ];
        let times =
            ways.into_iter()
                .filter(|way| way.2)
                .filter_map(|(way, to_end, _, comes_back)| {
                    let ahead = self.distance_to_level(status.value, way, Margin::None);
                    // At an end that nothing moves it away from, every further tick does the same.
                    let to_end = Some(to_end).filter(|it| !it.is_zero() || comes_back);
                    Some(bounds[way as usize].time_within(ahead.into_iter().chain(to_end).min()?))
                });
        times.min()
    }
}

impl Walk<'_> {
    #[inline]
    pub(in crate::engine) fn is_summed(&self, basin: Option<Basin>) -> bool {
        basin
            .and_then(|basin| self.engine.lists.sums.get(&basin)?.until)
            .is_some()
    }

    /// A tick into this basin has been walked, and the step has more.
    pub(in crate::engine) fn consider_summing(&mut self, basin: Basin) {
        // A tick may bring what a held cooldown costs.
        if !self.step.uses_holds {
            let sum = self.engine.lists.sums.entry(basin).or_default();
            sum.walked += 1;
            if sum.walked == sum.members.len().max(1) + sum.patience {
                self.plan(Some(Span::ZERO), Stop::StartSum(basin));
            }
        }
    }

    pub(in crate::engine) fn start_sum(&mut self, basin: Basin) {
        const MOST_PATIENCE: usize = 63;
        let (effects, before_end) = (&*self.actor.effects, self.step.before_end);
        let feeding = effects.find(Key::Feeds(basin));
        let members = SmallVec::<[_; 4]>::from_iter(
            feeding.filter_map(|(slot, own)| self.is_walked(own).then_some(slot)),
        );
        let flows = Vec::from_iter(members.iter().flat_map(|&slot| effects[slot].flows()));
        let estimates = self
            .actor
            .pools
            .as_deref()
            .map(|pools| Estimates::new(pools, &flows));
        let (mut length, mut first_tick) = (before_end, before_end);
        for instance in members.iter().map(|&slot| &effects[slot]) {
            let Some(tick) = instance.until_tick(effects.now()) else {
                continue;
            };
            let of_pools = instance
                .flows()
                .filter_map(|flow| estimates.as_ref()?.time_of(&flow));
            let has_rules = instance
                .acting()
                .is_some_and(|own| own.derived.has_tick_rules);
            if let Some(time) = of_pools.chain(has_rules.then_some(Span::ZERO)).min() {
                length = length.min(time.max(tick - Span::NANOSECOND));
            }
            first_tick = first_tick.min(tick);
        }
        let until =
            (first_tick <= length && !self.step.work.is_stopped).then_some(before_end - length);
        let sum = self.engine.lists.sums.entry(basin).or_default();
        let patience = until.map_or((2 * sum.patience + 1).min(MOST_PATIENCE), |_| 0);
        *sum = Sum {
            members,
            until,
            walked: 0,
            patience,
        };
        self.plan(until.and(Some(length)), Stop::EndSum(basin));
    }

    pub(in crate::engine) fn end_sum(&mut self, basin: Basin) {
        if self
            .engine
            .lists
            .sums
            .get(&basin)
            .is_some_and(|sum| sum.until == Some(self.step.before_end))
        {
            self.stop_sum(Some(basin));
        }
    }

    /// Delivers the ticks that are being summed, before something reads or changes their basin.
    #[inline]
    pub(in crate::engine) fn stop_sum(&mut self, basin: Option<Basin>) {
        if let Some(sum) = basin.and_then(|basin| self.engine.lists.sums.get_mut(&basin))
            && sum.until.take().is_some()
        {
            sum.members
                .clone()
                .into_iter()
                .for_each(|slot| self.resume_ticks(slot));
        }
    }

    #[inline]
    pub(in crate::engine) fn stop_all_sums(&mut self) {
        if !self.engine.lists.sums.is_empty() {
            let mut basins = Vec::from_iter(self.engine.lists.sums.keys().copied());
            basins.sort_unstable();
            basins
                .into_iter()
                .for_each(|basin| self.stop_sum(Some(basin)));
            self.engine.lists.sums.clear();
        }
    }

    #[inline]
    pub(super) fn catch_up_pool(&mut self, slot: Slot) {
        if let Some(pools) = self
            .actor
            .pools
            .as_ref()
            .filter(|_| !self.engine.lists.sums.is_empty())
        {
            self.catch_up_pool_named(pools.0.states[slot].id);
        }
    }

    #[inline]
    pub(in crate::engine) fn catch_up_pool_named(&mut self, id: PoolId) {
        if !self.engine.lists.sums.is_empty() {
            self.stop_sum(self.definitions.pool(id).map(|pool| pool.basin));
        }
    }

    /// Makes the pools that these formulas read exact.
    #[inline]
    pub(in crate::engine) fn catch_up_pools_in<'f>(
        &mut self,
        formulas: impl IntoIterator<Item = &'f Formula>,
    ) {
        if !self.engine.lists.sums.is_empty() {
            for variable in formulas.into_iter().flat_map(Formula::variables) {
                if let &Variable::Pool(id) = variable {
                    self.catch_up_pool_named(id);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, time};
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
}
