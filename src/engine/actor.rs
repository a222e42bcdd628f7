//! What the engine is lent, and what it keeps from one walk to the next.

use bevy::ecs::entity::Entity;

use super::{outbox::Outbox, step::Lists};
use crate::engine::{
    cooldown::{Cooldowns, Holds},
    effect::Instances,
    pool::Pools,
    rule::RandomStream,
    stat::Stats,
    timer::PeriodicSpawner,
};

/// One actor's state, lent for a walk.
pub(crate) struct Actor<'a> {
    pub(crate) id: Entity,
    pub(crate) role: Role,
    pub(crate) effects: &'a mut Instances,
    pub(crate) stats: Option<&'a mut Stats>,
    pub(crate) pools: Option<&'a mut Pools>,
    pub(crate) cooldowns: Option<&'a mut Cooldowns>,
    pub(crate) holds: Option<&'a mut Holds>,
    /// With whether it is paused.
    pub(crate) spawner: Option<(&'a mut PeriodicSpawner, bool)>,
    /// It must be there if some rule has a `chance`.
    pub(crate) random: Option<&'a mut RandomStream>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Ready,
    /// It has yet to be restored and aged.
    Held,
    /// A client's copy. It counts down, and leaves all else to the server.
    Replica,
}

/// The parts of an actor that a walk has changed by more than counting down.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChangedParts {
    pub(crate) stats: bool,
    pub(crate) pools: bool,
    pub(crate) cooldowns: bool,
    pub(crate) spawner: bool,
    pub(crate) random: bool,
}

/// What the engine asks about entities.
pub(crate) trait Host {
    fn exists(&self, entity: Entity) -> bool;

    /// An id for an instance that is about to start.
    fn new_entity(&self) -> Entity;
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// How many effects one actor may have.
    pub(crate) effects: usize,
    /// How many rules, levels and walked ticks one step may have.
    pub(crate) step_work: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            effects: 16_384,
            step_work: 10_000_000,
        }
    }
}

#[derive(Default)]
pub(crate) struct Engine {
    pub(super) limits: Limits,
    /// One count for all actors, so that serials also order their events at one instant.
    newest_serial: u64,
    pub(super) lists: Lists,
    pub(crate) outbox: Outbox,
}

impl Engine {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    /// Ignores the absurd serials of an edited save, which would use up the count for everyone.
    pub(super) fn note_serial(&mut self, serial: u64) {
        if (self.newest_serial..1 << 62).contains(&serial) {
            self.newest_serial = serial;
        }
    }

    #[inline]
    pub(super) fn next_serial(&mut self, actors_newest: u64) -> u64 {
        let serial = self.newest_serial.max(actors_newest).saturating_add(1);
        self.note_serial(serial);
        serial
    }
}
