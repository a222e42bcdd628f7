//! For how long the ticks into some pools may be summed.
//!
//! Each pool gets a time within which even all its gains together cannot take it up to the next level or end,
//! nor all its drains down. The times are on the safe side. They decide where the walk stops, and never a
//! result.

use std::{iter, mem};

use bevy::platform::collections::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{levels::Margin, set::Pools, state::PoolState};
use crate::definition::{Amount, Direction, PoolId};
use crate::engine::{Member, Walk};
use crate::time::{Moment, Span};

/// One pool of one actor.
type Place = (Member, PoolId);

/// The ticks of one instance into one pool. Times are those of the step.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    pub(super) place: Place,
    pub(super) direction: Direction,
    pub(super) worth: f64,
    pub(super) ticks_per_nanosecond: f64,
}

/// What an instance drains, and what it fills.
pub(super) type Flows = [Option<Flow>; 2];

/// In `t` nanoseconds a pool moves one way by at most `at_once + t * per_nanosecond`.
#[derive(Clone, Copy, Default)]
struct Bound {
    at_once: f64,
    per_nanosecond: f64,
}

impl Bound {
    fn is_zero(self) -> bool {
        self.at_once == 0.0 && self.per_nanosecond == 0.0
    }

    /// A time in which it moves less than `distance`, and stays clear of dust.
    fn time_within(self, distance: f64) -> Span {
        const SAFE: f64 = 0.999;
        // One billionth is for the carry.
        Span::from(((distance * SAFE - self.at_once - 1e-9) / self.per_nanosecond) as u64)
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

pub(super) struct Estimates<'a, 'w> {
    walk: &'a Walk<'w>,
    by_place: HashMap<Place, Estimate>,
}

impl<'a, 'w> Estimates<'a, 'w> {
    /// The actors of the pools must have been brought up to the current instant.
    pub(super) fn new(walk: &'a Walk<'w>, flows: &mut [Flows]) -> Self {
        let mut all = Self {
            walk,
            by_place: HashMap::new(),
        };
        all.leave_out_idle_fills(flows);
        // First as if everything spilled, which shows the pools that cannot run empty for a while.
        all.estimate(flows);
        let mut by_place = mem::take(&mut all.by_place);
        for (&place, estimate) in &mut by_place {
            let spills = all
                .pools(place.0)
                .is_some_and(|pools| pools.spill_of(place.1).is_some());
            if spills
                && all
                    .state(place)
                    .and_then(|(state, now)| state.line(now))
                    .is_some_and(|line| !line.value.is_zero())
            {
                estimate.lasts = estimate.time.unwrap_or_default();
            }
        }
        all.by_place = by_place;
        if all
            .by_place
            .values()
            .any(|estimate| !estimate.lasts.is_zero())
        {
            all.estimate(flows);
        }
        all
    }

    fn pools(&self, member: Member) -> Option<&'a Pools> {
        self.walk.actor_at(member).pools.as_ref()
    }

    fn state(&self, (member, id): Place) -> Option<(&'a PoolState, Moment)> {
        let pools = self.pools(member)?;
        Some((pools.0.states.find(id)?, pools.0.now()))
    }

    /// A transfer fills nothing while all that it drains is empty, and nothing fills that.
    fn leave_out_idle_fills(&self, flows: &mut [Flows]) {
        let (mut idle, mut fed) = (Vec::new(), HashSet::new());
        for (at, flow) in flows.iter().enumerate() {
            match *flow {
                [Some(drain), Some(fill)] => idle.push((at, drain, fill.place)),
                [_, fill] => fed.extend(fill.map(|fill| fill.place)),
            }
        }
        let has_some = |place| {
            let line = self
                .state(place)
                .filter(|(state, _)| !state.pace.is_still())
                .and_then(|(state, now)| state.line(now));
            line.is_some_and(|line| {
                !line.value.is_zero()
                    || line.regen.direction == Direction::Up && !line.regen.amount.is_zero()
            })
        };
        let mut count = usize::MAX;
        while mem::replace(&mut count, idle.len()) > idle.len() {
            idle.retain(|(_, drain, filled)| {
                let takes = self
                    .chain(drain)
                    .any(|place| fed.contains(&place) || has_some(place));
                fed.extend(takes.then_some(*filled));
                !takes
            });
        }
        idle.into_iter().for_each(|(at, ..)| flows[at][1] = None);
    }

    fn estimate(&mut self, flows: &[Flows]) {
        self.by_place
            .values_mut()
            .for_each(|estimate| estimate.bounds = Default::default());
        for flow in flows.iter().flatten().flatten() {
            for place in self.reached_by(flow) {
                let bound =
                    &mut self.by_place.entry(place).or_default().bounds[flow.direction as usize];
                bound.at_once += flow.worth;
                bound.per_nanosecond += flow.worth * flow.ticks_per_nanosecond;
            }
        }
        // What a pool absorbs is only sure for as long as the first estimate said.
        let mut by_place = mem::take(&mut self.by_place);
        for (&place, estimate) in by_place
            .iter_mut()
            .filter(|(_, estimate)| estimate.lasts.is_zero())
        {
            let speed = self.walk.step_at(place.0).tempo.rate().factor();
            estimate.time = self
                .state(place)
                .and_then(|(state, now)| state.summable_time(now, speed, estimate.bounds));
        }
        self.by_place = by_place;
    }

    /// The pool of a flow, and those that it spills to.
    fn chain(&self, flow: &Flow) -> impl Iterator<Item = Place> + use<'a> {
        let ((member, first), direction) = (flow.place, flow.direction);
        let pools = self.pools(member).filter(|_| direction == Direction::Down);
        iter::successors(Some(first), move |&id| pools?.spill_of(id)).map(move |id| (member, id))
    }

    /// The pools that a flow may move. It does not get past one that absorbs it.
    fn reached_by(&self, flow: &Flow) -> SmallVec<[Place; 4]> {
        // The time must be longer than the wait for the next tick.
        let absorbs = |own: &Estimate| own.lasts.nanos() as f64 * flow.ticks_per_nanosecond >= 2.0;
        let mut is_absorbed = false;
        let is_reached = |place: &Place| {
            !mem::replace(
                &mut is_absorbed,
                self.by_place.get(place).is_some_and(absorbs),
            )
        };
        self.chain(flow).take_while(is_reached).collect()
    }

    pub(super) fn time_of(&self, flows: &Flows) -> Option<Span> {
        let places = flows
            .iter()
            .flatten()
            .flat_map(|flow| self.reached_by(flow));
        places
            .filter_map(|place| self.by_place.get(&place)?.time)
            .min()
    }
}

impl PoolState {
    /// `bounds` are those of its ticks, up and down. `speed` is that of its actor's time.
    fn summable_time(&self, now: Moment, speed: f64, mut bounds: [Bound; 2]) -> Option<Span> {
        let line = self.line(now).filter(|_| !self.pace.is_still())?;
        let definition = self.definition.as_ref()?;
        let [fills, drains] = bounds.map(|bound| !bound.is_zero());
        if !fills && !drains {
            return None;
        }
        // Each drain starts the delay again, and any tick leaves a level that only its margin holds.
        if drains && !definition.delay_span().is_zero()
            || self.is_at_level(&line.value, Margin::None)
        {
            return Some(Span::ZERO);
        }
        // With a `max` of zero there is nothing to regenerate.
        if fills || !line.value.is_zero() || !line.is_full() {
            let (bound, regen) = (
                &mut bounds[line.regen.direction as usize],
                line.regen.per_nanosecond(),
            );
            // Under a time scale, one of the actor's nanoseconds may be about to end.
            (bound.at_once, bound.per_nanosecond) =
                (bound.at_once + regen, bound.per_nanosecond + regen * speed);
        }
        let [rises, falls] = bounds.map(|bound| !bound.is_zero());
        // Above `max` the way down ends there, since regeneration starts again and it can be filled.
        let (above, below) = match line.max.filter(|&max| line.value > *max) {
            Some(max) => (None, &line.value - max),
            None => (line.room(Direction::Up), line.value.clone()),
        };
        let above = above.unwrap_or_else(|| Amount::most() - &line.value);
        let ways = [
            (Direction::Up, above, rises, falls),
            (Direction::Down, below, falls, rises),
        ];
        let times =
            ways.into_iter()
                .filter(|way| way.2)
                .filter_map(|(way, to_end, _, comes_back)| {
                    let ahead = self.distance_to_level(&line.value, way, Margin::None);
                    // At an end that nothing moves it away from, every further tick does the same.
                    let to_end = Some(to_end).filter(|it| !it.is_zero() || comes_back);
                    Some(
                        bounds[way as usize]
                            .time_within(ahead.into_iter().chain(to_end).min()?.to_f64()),
                    )
                });
        times.min()
    }
}
