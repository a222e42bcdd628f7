//! The instants at which a walk must stop.
//!
//! It is made anew for each step, of what is due within that. Whatever comes to be due earlier adds an
//! entry, and none is ever taken out: each is checked when its turn comes. So a breakpoint costs what
//! it touches, and not what else the actor has.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::by_id::Slot;
use crate::definition::Basin;
use crate::time::Span;

/// What is due. At one instant they come in this order, and then by slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stop {
    EndSum(Basin),
    /// Regeneration reaches a level, or makes a pool full or empty.
    Regen(Slot),
    /// A pool's `runs_for` is over.
    RegenStops(Slot),
    Tick(Slot),
    Charge(Slot),
    Expiry(Slot),
    /// This one and the next wait until the queue of consequences is empty.
    Level(Slot),
    StartSum(Basin),
}

/// Times are those from an instant to the end of the step.
#[derive(Default)]
pub(super) struct Agenda(BinaryHeap<(Span, Reverse<Stop>)>);

impl Agenda {
    #[inline]
    pub(super) fn push(&mut self, before_end: Span, stop: Stop) {
        self.0.push((before_end, Reverse(stop)));
    }

    #[inline]
    pub(super) fn next_instant(&self) -> Option<Span> {
        self.0.peek().map(|&(at, _)| at)
    }

    /// The first that is due at this instant, if it is wanted.
    #[inline]
    pub(super) fn pop_if(&mut self, now: Span, wanted: impl Fn(Stop) -> bool) -> Option<Stop> {
        let &(at, Reverse(stop)) = self.0.peek()?;
        (at >= now && wanted(stop))
            .then(|| self.0.pop())
            .map(|_| stop)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}
