//! A spawner, and how time passes for it.

use std::{mem, time::Duration};

use bevy::ecs::entity::Entity;
use serde::{Deserialize, Serialize};

use crate::definition::{Definitions, StatId};
use crate::engine::{
    TimerState, Walk,
    stat::{Stats, factor},
};
use crate::event::{EventTime, Phase, SpawnDue, Timed};
use crate::format::v1;
use crate::time::{Cycle, Offline, Period, Rate, Span, TimeMode, ZeroPeriod};

/// Sends [`SpawnDue`] each period, without drift. Add [`Spawns`](crate::timer::Spawns) to say what to
/// spawn, or observe the event.
///
/// By default nothing spawns for time away, and the phase moves on. With [`Offline::Run`] the count
/// is delivered. [`Offline::Drop`] stops it for good.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "v1::PeriodicSpawner", into = "v1::PeriodicSpawner")]
pub struct PeriodicSpawner {
    period: Period,
    cycle: Cycle,
    burst: Option<u64>,
    spawns_left: Option<u64>,
    rate: Option<StatId>,
    offline: Offline,
}

impl PeriodicSpawner {
    /// The first spawn is due after one period.
    ///
    /// # Errors
    ///
    /// If the period is zero.
    pub fn every(period: Duration) -> Result<Self, ZeroPeriod> {
        Ok(Self {
            period: Span::from(period).try_into()?,
            cycle: Cycle::new(period.into(), Rate::ONE),
            burst: None,
            spawns_left: None,
            rate: None,
            offline: Offline::Age,
        })
    }

    /// Limits the spawns of one step or absence. The rest are reported as skipped.
    #[must_use]
    pub fn with_burst(mut self, most: u64) -> Self {
        self.burst = Some(most);
        self
    }

    /// Stops after this many spawns. Skipped ones do not count.
    #[must_use]
    pub fn with_total(mut self, total: u64) -> Self {
        self.spawns_left = Some(total);
        self
    }

    /// Names a stat of the spawner's own entity that sets how fast it runs.
    #[must_use]
    pub fn with_rate(mut self, stat: impl Into<StatId>) -> Self {
        self.rate = Some(stat.into());
        self
    }

    /// Sets what happens to it while the game is closed.
    #[must_use]
    pub fn with_offline(mut self, offline: Offline) -> Self {
        self.offline = offline;
        self
    }

    /// The time between spawns, before the rate.
    pub fn period(&self) -> Duration {
        self.period.0.into()
    }

    /// The time until the next spawn, before the rate.
    pub fn remaining(&self) -> Duration {
        self.cycle.left.into()
    }

    /// What is left of its total, if it has one.
    pub fn spawns_left(&self) -> Option<u64> {
        self.spawns_left
    }

    /// Whether it has stopped for good.
    pub fn is_finished(&self) -> bool {
        self.spawns_left == Some(0)
    }

    /// Its rate stat, if the definitions have loaded without it.
    pub(crate) fn missing_rate(&self, definitions: &Definitions) -> Option<StatId> {
        let stat = definitions.current_stat(self.rate?);
        (definitions.is_loaded() && definitions.stat(stat).is_none()).then_some(stat)
    }

    /// Lets time pass at the current rate, and returns the spawns that are to be delivered.
    #[inline]
    pub(crate) fn pass(
        &mut self,
        span: Span,
        mode: TimeMode,
        stats: Option<&Stats>,
        definitions: &Definitions,
    ) -> u64 {
        if mode.drops(self.offline) {
            self.spawns_left = Some(0);
        }
        let waits = self.rate.is_some() && !definitions.is_loaded();
        if self.is_finished() || waits || mode.freezes(self.offline) {
            return 0;
        }
        let stat = self.rate.map(|saved| definitions.current_stat(saved));
        self.cycle.rate = factor(stat, stats, definitions);
        let due = self.cycle.run(span, self.period.0);
        // The rate is no part of its state, which must be equal after a load.
        self.cycle.rate = Rate::ONE;
        if mode.emits_ticks(self.offline) {
            due
        } else {
            0
        }
    }

    /// For the report of a jump.
    pub(in crate::engine) fn timer(&self, is_paused: bool) -> Option<TimerState> {
        let state = TimerState::new(Timed::Spawner, Some(self.remaining()), self.offline);
        (!self.is_finished()).then_some(TimerState {
            repeats: !is_paused,
            ..state
        })
    }

    /// Applies the burst and the total to all that came due in a step.
    pub(crate) fn take(&mut self, entity: Entity, due: u64) -> SpawnDue {
        let limits = self.burst.into_iter().chain(self.spawns_left);
        let count = limits.fold(due, u64::min);
        self.spawns_left = self.spawns_left.map(|left| left - count);
        let mut skipped = due - count;
        if self.is_finished() {
            // Reset, so that the final state does not depend on the frame rate.
            (skipped, self.cycle) = (0, Cycle::new(Span::ZERO, Rate::ONE));
        }
        SpawnDue {
            entity,
            count,
            skipped,
        }
    }
}

impl Walk<'_> {
    #[inline]
    pub(in crate::engine) fn pass_spawner(&mut self, span: Span) {
        if let Some((spawner, false)) = &mut self.actor.spawner
            && !self.actor.role.is_remote()
        {
            let due = spawner.pass(
                span,
                self.step.mode,
                self.actor.stats.as_ref(),
                self.definitions,
            );
            self.step.spawns_due = self.step.spawns_due.saturating_add(due);
            self.step.changed.spawner |= self.step.mode.is_jump();
        }
    }

    #[inline]
    pub(in crate::engine) fn deliver_spawns(&mut self) {
        if let Some((spawner, _)) = self
            .actor
            .spawner
            .as_mut()
            .filter(|_| self.step.spawns_due > 0)
        {
            let due = spawner.take(self.actor.id, mem::take(&mut self.step.spawns_due));
            self.engine.outbox.tell(
                EventTime::new(Span::ZERO, Phase::Timers).of(self.actor.age, 0),
                due,
            );
            self.step.paid_out = true;
        }
    }
}

impl From<PeriodicSpawner> for v1::PeriodicSpawner {
    fn from(live: PeriodicSpawner) -> Self {
        Self {
            period: live.period,
            cycle: live.cycle.into(),
            burst: live.burst,
            spawns_left: live.spawns_left,
            rate: live.rate,
            offline: live.offline,
        }
    }
}

impl From<v1::PeriodicSpawner> for PeriodicSpawner {
    fn from(saved: v1::PeriodicSpawner) -> Self {
        Self {
            period: saved.period,
            cycle: saved.cycle.into(),
            burst: saved.burst,
            spawns_left: saved.spawns_left,
            rate: saved.rate,
            offline: saved.offline,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate, time};
    use crate::engine::timer::PeriodicSpawner;
    use crate::event::SpawnDue;

    #[test]
    fn a_spawner_follows_its_rate_from_the_instant_of_a_change_and_stops_at_its_total() {
        const NEST: &str = r#"(
            stats: {"brood": (base: 1)},
            effects: {"frenzy": (duration: 1.5, modifiers: [(stat: "brood", op: Flat(1))])},
        )"#;
        at_any_rate(NEST, |rig| {
            let spawns = |rig: &mut Rig| {
                rig.take::<SpawnDue>()
                    .iter()
                    .map(|due| due.count)
                    .sum::<u64>()
            };
            let spawner = PeriodicSpawner::every(time("1")).unwrap();
            rig.actor("nest").spawner = Some(spawner.with_rate("brood").with_total(7));
            rig.apply("nest", "frenzy");
            rig.play("3.5");
            assert_eq!(spawns(rig), 5);
            rig.play("9");
            assert_eq!(spawns(rig), 2);
        });
    }
}
