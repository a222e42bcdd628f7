use bevy::prelude::*;

/// The plugin's systems, in the order in which they run.
///
/// `Restore` and `Age` run in [`PreUpdate`]. `Tick` and then `Reap` run in the schedule given to
/// [`BuffsPlugin::in_schedule`](crate::BuffsPlugin::in_schedule). Where that is another one,
/// `Reap` runs in `PreUpdate` too, so that what ran out while away ends even in a paused game.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BuffSystems {
    /// Takes in new definitions and saved state, and rebuilds what is derived from them.
    Restore,
    /// Ages restored and suspended actors by the wall clock.
    Age,
    /// Counts down by `Res<Time>`, writes ticks, and marks what has ended.
    Tick,
    /// Despawns what has ended, and runs observers in order of time.
    Reap,
}
