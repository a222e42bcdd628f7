//! For how long ticks into pools may be summed.
//!
//! Gains, drains and regeneration give the same result in any order, as long as the pool reaches no
//! level and neither end. So each pool gets a time within which even all its gains together cannot
//! take it up to the next of those, nor all its drains down. Within that time a walk needs no
//! breakpoint for its ticks. Each such stretch covers most of the distance, so only the last few ticks
//! before a level are walked one by one.
//!
//! The times are estimates on the safe side. They decide where the walk stops, and never a result.

use std::{iter, mem};

use smallvec::SmallVec;

use super::{Pools, levels::Margin, state::PoolState};
use crate::{
    definition::{Direction, PoolAmount, PoolId},
    time::Span,
};

/// The ticks of one instance into one pool.
#[derive(Clone, Copy)]
pub(crate) struct TickFlow {
    pub(crate) pool: PoolId,
    pub(crate) direction: Direction,
    pub(crate) worth: PoolAmount,
    pub(crate) ticks_per_nanosecond: f64,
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

/// For each of an actor's pools, how long its ticks may be summed. `None` is for ever.
pub(crate) struct SummableTimes<'a> {
    pools: &'a Pools,
    times: SmallVec<[Option<Span>; 4]>,
    /// For how long each pool that spills is sure not to run empty.
    lasts: SmallVec<[Span; 4]>,
}

impl SummableTimes<'_> {
    pub(crate) fn of(&self, flow: &TickFlow) -> Option<Span> {
        self.reached_by(flow).filter_map(|at| self.times[at]).min()
    }

    /// The places of the pools that a flow may move. It does not get past one that absorbs it.
    fn reached_by(&self, flow: &TickFlow) -> impl Iterator<Item = usize> {
        // The time must be longer than the wait for the next tick, at which a walk may stop.
        let absorbs = |at: usize| self.lasts[at].nanos() as f64 * flow.ticks_per_nanosecond >= 2.0;
        let mut is_absorbed = false;
        (self.pools.spill_chain(flow))
            .take_while(move |&at| !mem::replace(&mut is_absorbed, absorbs(at)))
    }

    fn estimate<'a>(&mut self, flows: impl Iterator<Item = &'a TickFlow>) {
        let mut bounds = SmallVec::<[_; 4]>::from_elem([Bound::default(); 2], self.lasts.len());
        for flow in flows {
            for at in self.reached_by(flow) {
                let bound = &mut bounds[at][flow.direction as usize];
                bound.at_once += flow.worth.approximate_billionths();
                bound.per_nanosecond +=
                    flow.worth.approximate_billionths() * flow.ticks_per_nanosecond;
            }
        }
        let states = self.pools.set.states.iter().zip(bounds);
        self.times = states
            .map(|(state, bounds)| state.summable_time(bounds))
            .collect();
    }
}

impl Pools {
    pub(crate) fn summable_times<'a>(
        &self,
        flows: impl Iterator<Item = &'a TickFlow> + Clone,
    ) -> SummableTimes<'_> {
        let lasts = SmallVec::from_elem(Span::ZERO, self.set.states.len());
        let mut summable = SummableTimes {
            pools: self,
            times: SmallVec::new(),
            lasts,
        };
        // First as if everything spilled, which shows the pools that cannot run empty for a while.
        summable.estimate(flows.clone());
        for (at, state) in self.set.states.iter().enumerate() {
            if self.spill_of(state.id).is_some()
                && state.unfrozen().is_some_and(|it| !it.is_empty())
            {
                summable.lasts[at] = summable.times[at].unwrap_or_default();
            }
        }
        if summable.lasts.iter().any(|it| !it.is_zero()) {
            summable.estimate(flows);
            // What it absorbs is only sure for as long as the first estimate said.
            for (time, &lasts) in summable.times.iter_mut().zip(&summable.lasts) {
                if !lasts.is_zero() {
                    *time = Some(lasts);
                }
            }
        }
        summable
    }

    /// The places of the pool of a flow, and of those that it may spill to.
    fn spill_chain(&self, flow: &TickFlow) -> impl Iterator<Item = usize> {
        let spills = flow.direction == Direction::Down;
        iter::successors(Some(flow.pool), move |&id| {
            self.spill_of(id).filter(|_| spills)
        })
        .filter_map(|id| self.position(id))
    }
}

impl PoolState {
    /// `bounds` are those of its ticks, up and down.
    fn summable_time(&self, mut bounds: [Bound; 2]) -> Option<Span> {
        let (status, definition) = (self.unfrozen()?, self.definition.as_ref()?);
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
