//! A countdown, and how time passes for it.

use std::{mem, time::Duration};

use serde::{Deserialize, Serialize};

use crate::format::v1::{self, Length, RunState};
use crate::time::{Cycle, Offline, Period, Rate, Span, TimeMode, ZeroPeriod};

/// A timer on any entity, one-shot or looping. It sends [`CountdownFinished`](crate::timer::CountdownFinished).
///
/// While away, under [`Offline::Age`], a one-shot that runs out finishes after the load, and a
/// looping one keeps its phase and drops its wraps.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
/// # fn puff(mut commands: Commands) {
/// commands.spawn((Name::new("smoke"), Countdown::once(Duration::from_secs(3)).with_despawn()));
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "v1::Countdown", into = "v1::Countdown")]
pub struct Countdown {
    length: Length,
    cycle: Cycle,
    state: RunState,
    despawn: bool,
    pub(crate) offline: Offline,
    /// What `with_elapsed` has given beyond its finish. The next step passes it.
    overdue: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Finish {
    /// Zero if it was dropped.
    pub(crate) count: u64,
    /// How long before the end of the step it happened.
    pub(crate) before_end: Span,
}

impl Countdown {
    /// Finishes once. With a duration of zero, that is in the next step.
    pub fn once(duration: Duration) -> Self {
        Self::new(Length::Once(duration.into()))
    }

    /// Wraps each period, without drift.
    ///
    /// # Errors
    ///
    /// If the period is zero.
    pub fn looping(period: Duration) -> Result<Self, ZeroPeriod> {
        Ok(Self::new(Length::Looping(Span::from(period).try_into()?)))
    }

    fn new(length: Length) -> Self {
        let (Length::Once(span) | Length::Looping(Period(span))) = length;
        Self {
            length,
            cycle: Cycle::new(span, Rate::ONE),
            state: RunState::Running,
            despawn: false,
            overdue: Span::ZERO,
            offline: Offline::Age,
        }
    }

    /// Despawns its entity when it has finished, after the observers have run. A looping one
    /// finishes only by [`Offline::Drop`].
    #[must_use]
    pub fn with_despawn(mut self) -> Self {
        self.despawn = true;
        self
    }

    /// Sets what happens to it while the game is closed.
    #[must_use]
    pub fn with_offline(mut self, offline: Offline) -> Self {
        self.offline = offline;
        self
    }

    /// Starts it this far into its run, so that a chain of timers loses no time between two steps. If that
    /// is its whole length or more, it finishes as soon as it is inserted, and tells how late that is.
    #[must_use]
    pub fn with_elapsed(mut self, elapsed: Duration) -> Self {
        let elapsed = Span::from(elapsed);
        let within = elapsed.min(self.cycle.left - Span::NANOSECOND);
        self.cycle.left = self.cycle.left - within;
        self.overdue = self.overdue + (elapsed - within);
        self
    }

    /// Its length, or its period.
    pub fn duration(&self) -> Duration {
        self.span().into()
    }

    /// The time until it finishes or wraps.
    pub fn remaining(&self) -> Duration {
        self.cycle.left.into()
    }

    /// The time since it started or wrapped.
    pub fn elapsed(&self) -> Duration {
        (self.span() - self.cycle.left).into()
    }

    /// The share that has elapsed, from 0 up to 1.
    pub fn progress(&self) -> f32 {
        1.0 - self.fraction_remaining()
    }

    /// The share that is left, from 1 down to 0.
    pub fn fraction_remaining(&self) -> f32 {
        self.cycle.left.share_of(self.span()) as f32
    }

    /// Whether it wraps.
    pub fn is_looping(&self) -> bool {
        matches!(self.length, Length::Looping(_))
    }

    /// Whether it has run out, and not been restarted.
    pub fn is_finished(&self) -> bool {
        self.state == RunState::Finished
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.state == RunState::Paused
    }

    /// Stops it, in play and while away.
    pub fn pause(&mut self) {
        if self.state == RunState::Running {
            self.state = RunState::Paused;
        }
    }

    /// Lets it go on from where it was paused.
    pub fn resume(&mut self) {
        if self.state == RunState::Paused {
            self.state = RunState::Running;
        }
    }

    /// Runs it again from the start, even if it was paused or finished.
    pub fn restart(&mut self) {
        (self.cycle.left, self.overdue) = (self.span(), Span::ZERO);
        self.state = RunState::Running;
    }

    /// Sets the time until it finishes or wraps. One that has finished runs again. A one-shot grows
    /// to a longer time, and a looping one takes at most its period.
    pub fn set_remaining(&mut self, remaining: Duration) {
        if let Length::Once(length) = &mut self.length {
            *length = Span::from(remaining).max(*length);
        }
        self.cycle.left = Span::from(remaining).min(self.span());
        self.overdue = Span::ZERO;
        if self.is_finished() {
            self.state = RunState::Running;
        }
    }

    /// For an action that is saved between coming due and firing: it is due again after the load.
    pub(crate) fn pending(mut self) -> Self {
        if self.is_finished() {
            self.state = RunState::Running;
        }
        self
    }

    /// One with no length waits for the next step, or a chain of them would never end.
    pub(crate) fn is_overdue(&self) -> bool {
        !self.overdue.is_zero() && !self.span().is_zero()
    }

    pub(crate) fn despawns(&self) -> bool {
        self.despawn
    }

    /// Whether it has finished, and takes its entity with it.
    pub(crate) fn despawns_now(&self) -> bool {
        self.despawn && self.is_finished()
    }

    fn span(&self) -> Span {
        let (Length::Once(span) | Length::Looping(Period(span))) = self.length;
        span
    }

    #[inline]
    pub(crate) fn pass(&mut self, span: Span, mode: TimeMode) -> Option<Finish> {
        let finish = |count, before_end| Some(Finish { count, before_end });
        if mode.drops(self.offline) && !self.is_finished() {
            (self.state, self.cycle.left) = (RunState::Finished, Span::ZERO);
            return finish(0, span);
        }
        if self.state != RunState::Running || mode.freezes(self.offline) {
            return None;
        }
        let (left, span) = (self.cycle.left, span + mem::take(&mut self.overdue));
        match self.length {
            Length::Once(_) if self.cycle.run(span, Span::ZERO) > 0 => {
                self.state = RunState::Finished;
                finish(1, span - left)
            }
            Length::Once(_) => None,
            Length::Looping(Period(period)) => {
                let wraps = self.cycle.run(span, period);
                finish(wraps, period - self.cycle.left)
                    .filter(|_| wraps > 0 && mode.emits_ticks(self.offline))
            }
        }
    }
}

impl From<Countdown> for v1::Countdown {
    fn from(live: Countdown) -> Self {
        Self {
            length: live.length,
            cycle: live.cycle.into(),
            state: live.state,
            despawn: live.despawn,
            offline: live.offline,
        }
    }
}

impl From<v1::Countdown> for Countdown {
    fn from(saved: v1::Countdown) -> Self {
        Self {
            length: saved.length,
            cycle: saved.cycle.into(),
            state: saved.state,
            despawn: saved.despawn,
            offline: saved.offline,
            overdue: Span::ZERO,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rig::time;

    /// How often it finishes, and how long before the end of the span it last did.
    fn pass(countdown: &mut Countdown, span: &str, mode: TimeMode) -> Option<(u64, Duration)> {
        let finish = countdown.pass(time(span).into(), mode)?;
        Some((finish.count, finish.before_end.into()))
    }

    #[test]
    fn it_finishes_once_and_says_how_long_ago() {
        let mut fuse = Countdown::once(time("3"));
        let finishes = ["2", "2.5", "9"].map(|span| pass(&mut fuse, span, TimeMode::Played));
        assert_eq!(finishes, [None, Some((1, time("1.5"))), None]);
    }

    #[test]
    fn a_loop_counts_its_wraps_in_play_and_only_keeps_its_phase_while_away() {
        let mut bell = Countdown::looping(time("2")).unwrap();
        assert_eq!(pass(&mut bell, "7", TimeMode::Played), Some((3, time("1"))));
        assert_eq!(pass(&mut bell, "60.5", TimeMode::Away), None);
        assert_eq!(bell.remaining(), time("0.5"));
    }
}
