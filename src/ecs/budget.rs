//! How long a step may take in one frame, and how far the unfinished ones are.

use std::time::Duration;

use bevy::prelude::*;
use web_time::Instant;

/// How far the plugin is with the absences, skips and frames that are too much work for one frame. See
/// [`BuffsPlugin::work_budget`](crate::BuffsPlugin::work_budget).
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::offline::CatchUp};
/// fn show_progress(catch_up: Res<CatchUp>) {
///     if let Some(done) = catch_up.progress() {
///         info!("catching up: {:.0}%", 100.0 * done);
///     }
/// }
/// ```
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct CatchUp(pub(super) Option<f32>);

impl CatchUp {
    /// The share of their time that has been computed, from 0 to 1. `None` while there is no such work.
    pub fn progress(&self) -> Option<f32> {
        self.0
    }
}

/// How long the plugin may work on a step: in the frame of that step, and in each later one.
#[derive(Resource, Clone, Copy)]
pub(crate) struct Budget(pub(crate) Option<(Duration, Duration)>);

impl Default for Budget {
    fn default() -> Self {
        Self(Some((
            Duration::from_millis(250),
            Duration::from_millis(10),
        )))
    }
}

impl Budget {
    pub(super) fn first_deadline(self) -> Option<Instant> {
        Instant::now().checked_add(self.0?.0)
    }
}

/// When a step is first paused.
#[derive(Clone, Copy)]
pub(crate) enum Patience {
    Budget,
    /// For a caller that wants the result at once. It does not depend on the machine.
    Breakpoints(u64),
}
