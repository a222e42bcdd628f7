use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Makes an actor take its played time from [`WallClock`](crate::offline::WallClock), and not from `Time`. It
/// is for an account's energy, passes and crops, not for a hero whom a pause should protect.
///
/// The actor plays through a pause, a long frame and a short gap, ignores the game's speed, and needs no
/// fixed step. Its own [`TimeScale`](crate::actor::TimeScale) still applies. A gap over the threshold is an
/// absence, as for any actor, and so it brings [`OfflineDecay`](crate::offline::OfflineDecay).
///
/// It is the game's to give, and is not in a [`Snapshot`](crate::save::Snapshot). A delayed
/// action that has an owner runs on the owner's clock.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct OnWallClock;
