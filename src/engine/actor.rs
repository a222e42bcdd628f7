//! What the engine is lent.

use bevy::ecs::entity::Entity;

use crate::engine::{
    cooldown::{Cooldowns, Holds},
    effect::Instances,
    link::Links,
    pool::Pools,
    rule::RandomStream,
    stat::Stats,
    timer::{OwnCountdown, PeriodicSpawner},
};
use crate::event::Age;

/// One actor's state. It is moved here for a walk, so that the walk can hold any number of actors.
pub(crate) struct Actor {
    pub(crate) id: Entity,
    pub(crate) age: Age,
    pub(crate) role: Role,
    pub(crate) effects: Instances,
    pub(crate) stats: Option<Stats>,
    pub(crate) pools: Option<Pools>,
    pub(crate) cooldowns: Option<Cooldowns>,
    pub(crate) holds: Option<Holds>,
    pub(crate) links: Links,
    /// With whether it is paused.
    pub(crate) spawner: Option<(PeriodicSpawner, bool)>,
    pub(crate) random: Option<RandomStream>,
    /// Only in a jump.
    pub(crate) countdowns: Vec<OwnCountdown>,
}

/// An empty place, for a host to fill.
impl Default for Actor {
    fn default() -> Self {
        Self {
            id: Entity::PLACEHOLDER,
            age: 0,
            role: Role::Ready,
            effects: Instances::lent(),
            stats: None,
            pools: None,
            cooldowns: None,
            holds: None,
            links: Links::default(),
            spawner: None,
            random: None,
            countdowns: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Ready,
    /// It has yet to be restored and aged.
    Held,
    /// A client's copy. It counts down, and leaves all else to the server.
    Replica,
    /// A client's own actor. It plays ahead of the server, as far as `prediction.rs` lets it.
    Predicted,
}

impl Role {
    /// Whether the server has the last word on it, and sends its events.
    #[inline]
    pub(super) fn is_remote(self) -> bool {
        matches!(self, Self::Replica | Self::Predicted)
    }
}

/// The parts of an actor that a walk has changed by more than counting down.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChangedParts {
    pub(crate) stats: bool,
    pub(crate) pools: bool,
    pub(crate) cooldowns: bool,
    pub(crate) links: bool,
    pub(crate) spawner: bool,
    pub(crate) random: bool,
}
