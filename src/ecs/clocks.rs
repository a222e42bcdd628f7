//! Whose time an actor plays.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    format::v1,
    time::{Carry, Rate, Tempo},
};

/// How fast played time passes for one actor and all that it owns: slow motion, or stasis at 0.
///
/// It does not scale `age` or `advance`, nor time away, except that at 0 no time away counts. The factor is the
/// game's to keep: a [`Snapshot`](crate::save::Snapshot) leaves it as it is.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(from = "v1::TimeScale", into = "v1::TimeScale")]
pub struct TimeScale {
    billionths: Rate,
    pub(crate) carry: Carry,
}

impl TimeScale {
    /// Rounds to the nearest billionth. Anything above about 18 billion counts as that. A negative
    /// factor or NaN is logged as an error, and counts as 0.
    pub fn new(factor: f64) -> Self {
        let mut scale = Self::default();
        scale.set_factor(factor);
        scale
    }

    /// The factor, as rounded.
    pub fn factor(&self) -> f64 {
        self.billionths.factor()
    }

    /// Changes the factor, with the rounding and clamps of [`new`](Self::new).
    pub fn set_factor(&mut self, factor: f64) {
        // Only as it stops, since a game may set it in each frame.
        if (factor.is_nan() || factor < 0.0) && self.billionths != Rate::ZERO {
            error!("a `TimeScale` must be 0 or more, but is {factor}: the actor stands still");
        }
        self.billionths = Rate::new(factor);
    }

    /// The actor's share of a frame.
    pub(super) fn scale(&mut self, frame: Tempo) -> Tempo {
        frame.scaled(self.billionths, &mut self.carry)
    }
}

impl From<TimeScale> for v1::TimeScale {
    fn from(live: TimeScale) -> Self {
        Self {
            billionths: live.billionths,
            carry: live.carry,
        }
    }
}

impl From<v1::TimeScale> for TimeScale {
    fn from(saved: v1::TimeScale) -> Self {
        Self {
            billionths: saved.billionths,
            carry: saved.carry,
        }
    }
}

/// Makes an actor take its played time from [`WallClock`](crate::offline::WallClock), and not from `Time`. It
/// is for an account's energy, passes and crops, not for a hero whom a pause should protect.
///
/// The actor plays through a pause, a long frame and a short gap, ignores the game's speed, and needs no
/// fixed step. Its own [`TimeScale`](crate::actor::TimeScale) still applies. A gap over the threshold is an
/// absence, as for any actor, and so it brings [`OfflineDecay`](crate::offline::OfflineDecay).
///
/// It is the game's to give: a restore leaves it as it is, and only `spawn_saved` gives it back. A delayed
/// action that has an owner runs on the owner's clock.
///
/// While the clock is unknown, the actor uses `Time<Real>`.
///
/// Bevy's low-power modes leave long gaps between frames, and `Time<Virtual>` keeps only 250 ms of each gap. An
/// ordinary actor loses the rest:
///
/// | `WinitSettings` | Longest gap, with focus | Time played | Longest gap, without focus | Time played |
/// |---|---|---|---|---|
/// | `game()`, the default | None | 100% | 1/60 s | 100% |
/// | `mobile()` | 1/60 s | 100% | 1 s | 25% |
/// | `desktop_app()` | 5 s | 5% | 60 s | 0.4% |
///
/// Give the actor `OnWallClock`, or call `Time::<Virtual>::set_max_delta` with the longest gap. A larger
/// `max_delta` also makes `FixedUpdate` run many times in such a frame.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct OnWallClock;

/// On an entity that a server owns. It counts down here, but never ticks or ends.
#[derive(Component, Default)]
pub(crate) struct Replica;

/// On a client: an actor that the server has marked as `PredictedBy` this client. The plugin inserts and removes it.
#[derive(Component, Debug)]
#[component(clone_behavior = Ignore)]
#[require(super::source::Tied)]
#[non_exhaustive]
pub struct Predicted;

/// With no look-up in a build that has no replication.
#[inline]
pub(crate) fn is_replica(world: &World, entity: Entity) -> bool {
    cfg!(feature = "replicon") && world.get::<Replica>(entity).is_some()
}

/// On an entity whose time passes only in the frames of a match, which may be played again. Nothing that depends on the
/// wall clock, the machine or the order of tables may reach it.
#[derive(Component, Default)]
#[require(super::source::Tied)]
pub(crate) struct InMatch;
