//! The order in which the game hears of what has happened within a step.

use std::cmp::Reverse;

use crate::time::Span;

/// What happens at one instant, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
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
    /// Follow-ups, rules, levels and held cooldowns. The game's commands count as this phase too.
    Consequences,
}

/// When an event happened within a step. Events with equal times keep the order they were sent in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EventTime {
    before_end: Reverse<Span>,
    phase: Phase,
    serial: u64,
}

impl EventTime {
    /// The end of the step.
    pub(crate) const NOW: Self = Self::new(Span::ZERO, Phase::Consequences);

    pub(crate) const fn new(before_end: Span, phase: Phase) -> Self {
        Self {
            before_end: Reverse(before_end),
            phase,
            serial: 0,
        }
    }

    /// Orders the events of one phase, oldest first.
    pub(crate) const fn with_serial(self, serial: u64) -> Self {
        Self { serial, ..self }
    }
}
