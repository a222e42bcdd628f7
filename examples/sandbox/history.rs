//! What each actor has been through, for `report` and `chart`.
//!
//! Its state is sampled after each frame, and events give the exact instants at which effects come and
//! go. Times are seconds from the start of the run. A skip lengthens only the runs of its actors.

use std::{collections::BTreeMap, mem, ops::Range, time::Duration};

use bevy::prelude::*;
use bevy_buffs::{
    definition::{CooldownId, PoolId, RuleId, StatId},
    prelude::*,
};
use serde::Serialize;

use crate::{
    events::Happening,
    game::{Game, effects_of},
    meter::Meter,
};

#[derive(Default)]
pub struct History {
    pub actors: BTreeMap<SaveKey, Life>,
    now: Duration,
}

#[derive(Clone, Default)]
pub struct Life {
    pub start: Duration,
    pub now: Duration,
    pub effects: BTreeMap<EffectId, EffectLife>,
    pub cooldowns: BTreeMap<CooldownId, CooldownLife>,
    pub pools: BTreeMap<PoolId, Curve>,
    pub stats: BTreeMap<StatId, Steps<f64>>,
    pub pool_totals: BTreeMap<PoolId, PoolTotals>,
    pub firings: BTreeMap<RuleId, u64>,
    pub dealt: Meter,
    pub taken: Meter,
    pub gaps: Vec<(Range<Duration>, Gap)>,
}

/// Time that was not played.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    Away,
    Skip,
    Pause,
}

#[derive(Clone, Default)]
pub struct EffectLife {
    pub presence: Steps<Presence>,
    pub applied_at: Vec<Duration>,
    pub ticked_at: Vec<Duration>,
    pub ticks: Tally,
}

/// Of all the instances of an effect.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Presence {
    instances: u32,
    pub stacks: u32,
    pub is_suppressed: bool,
}

#[derive(Clone, Default)]
pub struct CooldownLife {
    pub readiness: Steps<Readiness>,
    /// When it did its `do`.
    pub used_at: Vec<Duration>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Readiness {
    #[default]
    Full,
    Recharging,
    Empty,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub count: u64,
    pub total: f64,
}

impl Tally {
    pub fn add(&mut self, ticked: &EffectTicked) {
        self.count = self.count.saturating_add(ticked.count);
        self.total = (self.total + ticked.amount).clamp(f64::MIN, f64::MAX);
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct PoolTotals {
    pub gained: f64,
    /// Costs too.
    pub drained: f64,
    /// Gains that did not fit.
    pub wasted: f64,
}

/// Values that each hold until the next.
#[derive(Clone, Default)]
pub struct Steps<T>(pub Vec<(Duration, T)>);

/// Points with straight lines between them.
#[derive(Clone, Default)]
pub struct Curve(pub Vec<(Duration, f64)>);

impl<T: Copy + Default + PartialEq> Steps<T> {
    /// The time may lie before the last, for a replay.
    fn set(&mut self, at: Duration, value: T) {
        let place = self.0.partition_point(|it| it.0 <= at);
        if place == 0 || self.0[place - 1].1 != value {
            self.0.insert(place, (at, value));
        }
    }

    fn last(&self) -> T {
        self.0.last().map(|it| it.1).unwrap_or_default()
    }

    pub fn spans(&self, end: Duration) -> impl Iterator<Item = (Range<Duration>, T)> {
        let ends = self.0.iter().skip(1).map(|it| it.0).chain([end]);
        self.0
            .iter()
            .zip(ends)
            .map(|(&(start, value), end)| (start..end, value))
    }
}

impl Curve {
    /// A point on the line between its neighbours is dropped, so a long run takes little memory.
    fn add(&mut self, at: Duration, value: f64, gaps: &[(Range<Duration>, Gap)]) {
        // A replay adds points between the ends of a gap, so those stay.
        let is_end = |point: &(Duration, f64)| {
            gaps.last()
                .is_some_and(|(gap, _)| [gap.start, gap.end].contains(&point.0))
        };
        let is_kept = self.0.last().is_some_and(is_end);
        let place = self.0.partition_point(|it| it.0 <= at);
        if let [.., first, middle] = self.0[..]
            && !is_kept
            && is_straight([first, middle, (at, value)])
        {
            self.0[place - 1] = (at, value);
        } else if place == 0 || self.0[place - 1] != (at, value) {
            self.0.insert(place, (at, value));
        }
    }
}

/// Whether the middle point is on the line between the others.
pub fn is_straight([(start, first), (middle, between), (end, last)]: [(Duration, f64); 3]) -> bool {
    start < middle
        && middle < end
        && (first + (last - first) * (middle - start).div_duration_f64(end - start) - between).abs()
            < 1e-8
}

impl History {
    /// Notes a frame or a command, in which `span` has passed for every actor, or for `only` some.
    pub fn record(
        &mut self,
        game: &mut Game,
        span: Duration,
        gap: Option<Gap>,
        only: Option<&[SaveKey]>,
    ) {
        self.now = self
            .now
            .saturating_add(only.map_or(span, |_| Duration::ZERO));
        let mut happenings = game.take_happenings();
        for (key, actor) in game.each_actor() {
            let born = self.now;
            let life = self.actors.entry(key.clone()).or_insert_with(|| Life {
                start: born,
                now: born,
                ..default()
            });
            let own = Vec::from_iter(happenings.extract_if(.., |it| it.0 == *key).map(|it| it.1));
            let span = if only.is_none_or(|it| it.contains(key)) {
                span
            } else {
                Duration::ZERO
            };
            let speed = actor
                .get()
                .filter(|_| gap != Some(Gap::Away) && only.is_none())
                .map_or(1.0, TimeScale::factor);
            life.pass(span, gap, speed, own);
            life.sample(life.now, game.app.world(), actor.id());
        }
    }
}

impl Life {
    fn pass(&mut self, span: Duration, gap: Option<Gap>, speed: f64, happenings: Vec<Happening>) {
        let end = self.now.saturating_add(span);
        let start = mem::replace(&mut self.now, end);
        match (gap.filter(|_| !span.is_zero()), self.gaps.last_mut()) {
            (Some(Gap::Pause), Some((last, Gap::Pause))) if last.end == start => last.end = end,
            (gap, _) => self.gaps.extend(gap.map(|gap| (start..end, gap))),
        }
        // An absence that is capped ends early.
        let aged = happenings.iter().find_map(|it| match it {
            Happening::Away(applied) => Some(start + span.min(*applied)),
            _ => None,
        });
        let when = |late: Duration| {
            let late = Duration::try_from_secs_f64(late.as_secs_f64() / speed).unwrap_or_default();
            aged.unwrap_or(end).saturating_sub(late).max(start)
        };
        // A replay finds when the ticks and uses of a jump were.
        let mark = matches!(gap, None | Some(Gap::Pause)).then_some(end);
        for happening in happenings {
            self.note(happening, when, mark);
        }
    }

    fn note(
        &mut self,
        happening: Happening,
        when: impl Fn(Duration) -> Duration,
        mark: Option<Duration>,
    ) {
        match happening {
            Happening::Applied(applied) => {
                let effect = self.effects.entry(applied.id).or_default();
                let mut now = effect.presence.last();
                if !applied.reapplied {
                    (now.instances, now.stacks) =
                        (now.instances + 1, now.stacks.saturating_add(applied.stacks));
                } else if now.instances == 1 {
                    now.stacks = applied.stacks;
                }
                effect.presence.set(when(applied.late), now);
                effect.applied_at.push(when(applied.late));
            }
            // What takes its place has no event.
            Happening::Ended(ended) if ended.reason == EndReason::Replaced => {}
            Happening::Ended(ended) => {
                let presence = &mut self.effects.entry(ended.id).or_default().presence;
                let old = presence.last();
                let rest = Presence {
                    instances: old.instances.saturating_sub(1),
                    stacks: old.stacks.saturating_sub(ended.stacks).max(1),
                    ..old
                };
                presence.set(
                    when(ended.late),
                    if rest.instances == 0 { default() } else { rest },
                );
            }
            Happening::Ticked(ticked) => {
                let effect = self.effects.entry(ticked.id).or_default();
                effect.ticks.add(&ticked);
                effect.ticked_at.extend(mark);
            }
            Happening::Moved(moved) => {
                let totals = self.pool_totals.entry(moved.id).or_default();
                totals.gained += moved.amount.max(0.0);
                totals.drained -= moved.amount.min(0.0);
                totals.wasted += moved.excess.max(0.0);
            }
            Happening::Fired(fired) => {
                *self.firings.entry(fired.rule).or_default() += fired.count;
                if let RuleId::Cooldown(id) = fired.rule {
                    self.cooldowns.entry(id).or_default().used_at.extend(mark);
                }
            }
            Happening::Dealt(hit) => self.dealt.add(&hit),
            Happening::Took(hit) => self.taken.add(&hit),
            Happening::Away(_) => {}
        }
    }

    pub fn sample(&mut self, at: Duration, world: &World, actor: Entity) {
        let mut present =
            BTreeMap::from_iter(self.effects.keys().map(|&id| (id, Presence::default())));
        for effect in effects_of(world, actor) {
            let all = present.entry(effect.id()).or_default();
            all.is_suppressed = effect.is_suppressed() && (all.is_suppressed || all.instances == 0);
            (all.instances, all.stacks) = (
                all.instances + 1,
                all.stacks.saturating_add(effect.stacks()),
            );
        }
        for (id, presence) in present {
            self.effects
                .entry(id)
                .or_default()
                .presence
                .set(at, presence);
        }
        for (id, status) in world
            .get(actor)
            .into_iter()
            .flat_map(|all| Cooldowns::iter(all, world.get(actor)))
        {
            let readiness = match status.charges() {
                0 => Readiness::Empty,
                some if some < status.max_charges() => Readiness::Recharging,
                _ if self.cooldowns.contains_key(&id) => Readiness::Full,
                _ => continue,
            };
            self.cooldowns
                .entry(id)
                .or_default()
                .readiness
                .set(at, readiness);
        }
        for (id, pool) in world.get(actor).into_iter().flat_map(Pools::iter) {
            self.pools
                .entry(id)
                .or_default()
                .add(at, pool.value(), &self.gaps);
        }
        for (id, value) in world.get(actor).into_iter().flat_map(Stats::iter) {
            self.stats.entry(id).or_default().set(at, value);
        }
    }
}
