//! The ways in which time passes, and what each policy makes of them.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

/// What happens to a timed thing while the game is closed or suspended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[non_exhaustive]
pub enum Offline {
    /// Time passes, and the ticks that fall in it are dropped. Later ticks keep their places.
    #[default]
    Age,
    /// No time passes for it, and it neither acts on nor is touched by what ages or runs.
    Freeze,
    /// As if played. The ticks arrive as one event, with a count and a total.
    Run,
    /// Ended by any restore or absence.
    Drop,
}

/// The way in which a span of time passes for an actor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TimeMode {
    #[default]
    Played,
    /// An in-game skip with ticks.
    Advanced,
    /// An in-game skip without them.
    Aged,
    Away,
}

impl TimeMode {
    pub(crate) fn emits_ticks(self, policy: Offline) -> bool {
        match self {
            Self::Played | Self::Advanced => true,
            Self::Aged => false,
            Self::Away => policy == Offline::Run,
        }
    }

    pub(crate) fn freezes(self, policy: Offline) -> bool {
        self == Self::Away && policy == Offline::Freeze
    }

    pub(crate) fn drops(self, policy: Offline) -> bool {
        self == Self::Away && policy == Offline::Drop
    }

    /// Whether it is a skip or an absence. Those trip change detection, and played time does not.
    pub(crate) fn is_jump(self) -> bool {
        self != Self::Played
    }
}
