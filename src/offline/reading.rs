//! Reading the wall clock once a frame, and deciding whether the gap since the last was an absence.

use std::{mem, time::Duration};

use bevy::{ecs::message::MessageCursor, prelude::*};
use bevy_window::AppLifecycle;

use super::{Stamp, WallClock, WallTime};

#[derive(Resource)]
pub(crate) struct ClockReader {
    /// A longer gap between two frames is an absence.
    threshold: Option<Duration>,
    /// What running actors were stamped with in the last frame.
    previous: Option<WallTime>,
    lifecycle: MessageCursor<AppLifecycle>,
    suspension: Suspension,
}

/// What Bevy has announced.
#[derive(Clone, Copy, PartialEq)]
enum Suspension {
    None,
    /// In the last frame, which is normally the last before the gap.
    New,
    /// Frames have gone on since.
    Lasting,
}

/// This frame's view of the wall clock.
pub(super) struct ClockReading {
    pub(super) known: Option<WallTime>,
    /// The stamp that a running actor has from the last frame, and the one for this frame.
    pub(super) old_stamp: Stamp,
    pub(super) new_stamp: Stamp,
    pub(super) suspended: bool,
    /// How far the clock has moved forward since the last frame.
    pub(super) elapsed: Duration,
    /// The wall time that this frame's tick accounts for.
    pub(super) played: Duration,
    /// How much more that is than the wall clock has moved.
    pub(super) surplus: Duration,
}

impl ClockReader {
    pub(crate) fn new(threshold: Option<Duration>) -> Self {
        Self {
            threshold,
            previous: None,
            lifecycle: default(),
            suspension: Suspension::None,
        }
    }

    pub(super) fn read(&mut self, world: &World) -> ClockReading {
        let known = world.resource::<WallClock>().now();
        let played = world.get_resource().map_or(Duration::ZERO, played);
        let real = world.get_resource::<Time<Real>>().map(Time::delta);
        let was_announced = self.follow_lifecycle(world);
        let is_absence = |gap| {
            self.threshold
                .is_some_and(|it| gap > it || was_announced && gap > played)
        };
        // While the clock is unknown, stamps advance by real time. Otherwise the time played
        // meanwhile would count again as an absence.
        let ran = real.filter(|&real| !is_absence(real)).unwrap_or(played);
        let now = known.or(self.previous.map(|previous| previous + ran));
        let gap = known
            .zip(self.previous)
            .map(|(now, then)| now.to_unix().abs_diff(then.to_unix()));
        let suspended = gap.is_some_and(is_absence);
        let previous = mem::replace(&mut self.previous, now);
        ClockReading {
            known,
            old_stamp: previous.map_or(Stamp::Unknown, Stamp::At),
            new_stamp: now.map_or(Stamp::Unknown, Stamp::At),
            suspended,
            elapsed: now
                .zip(previous)
                .map_or(ran, |(now, then)| now.since(then).unwrap_or_default()),
            played,
            surplus: played.saturating_sub(gap.unwrap_or(played)),
        }
    }

    /// Returns whether Bevy says that the app was suspended since the last frame.
    fn follow_lifecycle(&mut self, world: &World) -> bool {
        let mut was_suspended = self.suspension == Suspension::New;
        if was_suspended {
            self.suspension = Suspension::Lasting;
        }
        let messages = world.get_resource::<Messages<AppLifecycle>>();
        for state in messages
            .map(|all| self.lifecycle.read(all))
            .into_iter()
            .flatten()
        {
            self.suspension = match state {
                AppLifecycle::WillSuspend => Suspension::Lasting,
                AppLifecycle::Suspended => Suspension::New,
                AppLifecycle::Idle | AppLifecycle::WillResume | AppLifecycle::Running => {
                    was_suspended |= self.suspension != Suspension::None;
                    Suspension::None
                }
            };
        }
        was_suspended
    }
}

fn played(time: &Time<Virtual>) -> Duration {
    // Not the effective speed, which in Bevy 0.20 counts a long frame that was cut short as slow.
    let speed = time.relative_speed_f64();
    if speed == 1.0 {
        return time.delta();
    }
    Duration::try_from_secs_f64(time.delta_secs_f64() / speed).unwrap_or_default()
}
