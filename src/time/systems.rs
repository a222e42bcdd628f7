//! The system sets.

use bevy::prelude::*;

/// The sets of all of this crate's systems. A frame runs `Restore`, `Age`, `TickWallClock`, `Ready`,
/// `Tick` and `Reap`, in that order.
///
/// `Restore` and `Age` run in [`PreUpdate`]. `Tick` and then `Reap` run in the schedule given to
/// [`BuffsPlugin::in_schedule`](crate::BuffsPlugin::in_schedule). Where that is another one,
/// `Reap` runs in `PreUpdate` too, so that what ran out while away ends even in a paused game.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BuffSystems {
    /// Takes in new definitions and saved state, and rebuilds what is derived from them.
    Restore,
    /// Ages restored and suspended actors by the wall clock, and grants `resets`.
    Age,
    /// Counts down by `Res<Time>`, writes ticks, and marks what has ended.
    Tick,
    /// Despawns what has ended, and runs observers in order of time.
    Reap,
    /// In `PreUpdate`, between `Age` and `Tick`: reaps what ageing has ended, runs the commands that
    /// waited, and sends `ActorReady`.
    Ready,
    /// In `PostUpdate`: sends `StatChanged` for what the game has changed in this frame.
    AnnounceStats,
    /// In `PostUpdate`, after `AnnounceStats`: copies inherited components that were gained or lost.
    Inherit,
    /// In `PostUpdate`, after `AnnounceStats`: updates the widgets of the feature `ui`.
    Widgets,
    /// In `PreUpdate`, before `Restore`: takes in what a client has received.
    Receive,
    /// In `PostUpdate`, after `Inherit`: marks what a server must send again.
    Send,
    /// In `PostStartup`: opens the first slot of `SaveFilePlugin`.
    OpenSlot,
    /// In the schedule `SaveSchedule`, the last of the frame: saves, if a save is due.
    Save,
    /// In `PreUpdate`, between `Age` and `Ready`: plays the actors that are
    /// [`OnWallClock`](crate::actor::OnWallClock). A game that pauses `Tick` does not pause this.
    TickWallClock,
    /// In `PostUpdate`, after `AnnounceStats`: writes each [`Readout`](crate::inspect::Readout).
    Readouts,
}
