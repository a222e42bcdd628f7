//! The order in which the game hears of what has happened within a step.

use std::cmp::Reverse;

use crate::time::Span;

/// What happens at one instant, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Regeneration brings a pool to a level or an end.
    Crossings,
    /// Whole ticks of effects.
    Ticks,
    /// The last, partial ticks of effects that expire.
    PartialTicks,
    /// Countdowns finish, and spawns come due.
    Timers,
    /// Effects expire, or lose a stack.
    Ends,
    /// Delayed actions fire.
    Actions,
    /// Follow-ups, rules and held cooldowns. The game's commands count as this phase too.
    Consequences,
}

/// The lower, the older the actor.
pub(crate) type Age = u64;

/// When an event happened within a step. Events with equal times keep the order they were sent in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EventTime {
    before_end: Reverse<Span>,
    phase: Phase,
    age: Age,
    serial: u64,
    /// Whether it follows from what has this time, as a death does from a tick.
    follows: bool,
}

impl EventTime {
    pub(crate) fn before_end(self) -> Span {
        self.before_end.0
    }

    /// The end of the step.
    pub(crate) const NOW: Self = Self::new(Span::ZERO, Phase::Consequences);

    pub(crate) const fn new(before_end: Span, phase: Phase) -> Self {
        Self {
            before_end: Reverse(before_end),
            phase,
            age: 0,
            serial: 0,
            follows: false,
        }
    }

    /// Orders the events of one phase: the older actor first, and then the older instance.
    pub(crate) const fn of(self, age: Age, serial: u64) -> Self {
        Self {
            age,
            serial,
            ..self
        }
    }

    pub(crate) const fn following(self) -> Self {
        Self {
            follows: true,
            ..self
        }
    }
}
