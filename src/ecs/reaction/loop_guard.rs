//! Detects endless observer loops by counting nested reactions.
//!
//! A reaction is *deep* if it is three or more reactions away from its first cause. Real work can be
//! deep too, as when fire spreads over a grid, but then it keeps reaching other actors. So the
//! allowance of deep reactions grows with the number of first causes, and of actors reached.
//!
//! Past the allowance, commands are refused. The events of those refusals still reach observers, but
//! what those observers cause is only written as messages. So the queue always runs empty.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

/// How far a reaction is from its first cause.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    #[default]
    First,
    Second,
    Third,
    Deep,
    /// It was queued after the loop had been stopped.
    AfterStop,
}

/// The counts of one run through the queue.
pub(super) struct LoopGuard {
    depth: Depth,
    shallow: usize,
    deep: usize,
    caught_up: usize,
    reached: EntityHashSet,
    /// The entities that existed at the start. A loop that spawns actors gets no credit for more.
    most_reached: usize,
    /// Once stopped: the actors that have been reported.
    stopped: Option<EntityHashSet>,
}

impl LoopGuard {
    const ALLOWANCE: usize = 10_000;
    const PER_SHALLOW_REACTION: usize = 16;
    const PER_ACTOR: usize = 128;
    const MOST_CAUGHT_UP: usize = 100_000;

    pub(super) fn new(entities: usize) -> Self {
        Self {
            depth: Depth::First,
            shallow: 0,
            deep: 0,
            caught_up: 0,
            reached: EntityHashSet::new(),
            most_reached: entities,
            stopped: None,
        }
    }

    pub(super) fn begin_reaction(&mut self, depth: Depth) {
        self.depth = depth;
        if depth < Depth::Deep {
            self.shallow += 1;
            return;
        }
        self.deep += 1;
        let for_actors = Self::PER_ACTOR * self.reached.len().min(self.most_reached);
        if self.deep > Self::ALLOWANCE + Self::PER_SHALLOW_REACTION * self.shallow + for_actors {
            self.stopped.get_or_insert_default();
        }
    }

    /// The depth of a reaction to the current one.
    pub(super) fn next_depth(&self) -> Depth {
        match self.depth {
            _ if self.stopped.is_some() => Depth::AfterStop,
            Depth::First => Depth::Second,
            Depth::Second => Depth::Third,
            Depth::Third | Depth::Deep | Depth::AfterStop => Depth::Deep,
        }
    }

    pub(super) fn allows_catching_up(&mut self) -> bool {
        self.caught_up += 1;
        self.caught_up <= Self::MOST_CAUGHT_UP && self.stopped.is_none()
    }

    pub(super) fn allows_observers(&self) -> bool {
        self.depth != Depth::AfterStop
    }

    /// Notes that the current reaction acts on an actor, and returns whether it may.
    pub(super) fn allows(&mut self, actor: Entity) -> bool {
        if self.depth == Depth::Deep {
            self.reached.insert(actor);
        }
        self.stopped.is_none()
    }

    /// Whether this is the actor's first refusal.
    pub(super) fn take_unreported(&mut self, actor: Entity) -> bool {
        (self.stopped.as_mut()).is_some_and(|reported| reported.insert(actor))
    }
}
