//! The instants at which a walk must stop.
//!
//! It is made anew for each step, of what is due within that. Whatever comes to be due earlier adds an
//! entry, and none is ever taken out: each is checked when its turn comes. So a breakpoint costs what
//! it touches, and not what else the actors have.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{by_id::Slot, chain::Chain, members::Member, rule::Lineage};
use crate::event::Age;
use crate::time::StepTime;

/// What is due. At one instant they come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stop {
    EndSum,
    Charge,
    /// Regeneration reaches a level, or makes a pool full or empty.
    Regen,
    /// A pool's `runs_for` is over.
    RegenStops,
    Tick,
    PartialTick,
    Expiry,
    /// The actor's countdown despawns it. This and the rest wait until the queue of consequences is empty.
    Departure,
    /// A pool has come to a level without being moved, as by a new `max`.
    Level,
    Hold,
    /// Recharges read their `scale`.
    Restart,
    StartSum,
}

/// A place in the order of one instant: by phase, then the older actor, and then the older instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn {
    pub(super) stop: Stop,
    pub(super) age: Age,
    pub(super) member: Member,
    pub(super) slot: u32,
}

impl Turn {
    pub(super) const FIRST: Self = Self {
        stop: Stop::EndSum,
        age: 0,
        member: Member::FIRST,
        slot: 0,
    };
    /// All that was due by its own time has had its turn.
    pub(super) const LATE: Self = Self {
        stop: Stop::Departure,
        ..Self::FIRST
    };

    #[inline]
    pub(super) fn slot(self) -> Slot {
        self.slot as Slot
    }
}

/// What has led to a stop.
type Origin = (Chain, Lineage);

#[derive(Default)]
pub(super) struct Agenda(BinaryHeap<Reverse<(StepTime, Turn, Origin)>>);

impl Agenda {
    #[inline]
    pub(super) fn push(&mut self, at: StepTime, turn: Turn, origin: Origin) {
        self.0.push(Reverse((at, turn, origin)));
    }

    #[inline]
    pub(super) fn next_instant(&self) -> Option<StepTime> {
        self.0.peek().map(|&Reverse((at, ..))| at)
    }

    /// The first that is due at this instant, if it is wanted.
    #[inline]
    pub(super) fn pop_if(
        &mut self,
        now: StepTime,
        wanted: impl Fn(Turn) -> bool,
    ) -> Option<(Turn, Origin)> {
        let &Reverse((at, turn, origin)) = self.0.peek()?;
        (at <= now && wanted(turn))
            .then(|| self.0.pop())
            .map(|_| (turn, origin))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}
