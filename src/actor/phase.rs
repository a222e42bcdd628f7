//! The order of things within a step.

use std::cmp::Reverse;

use crate::time::Span;

/// What happens at one instant, in order. The walk resolves an instant in this order, and events
/// are delivered in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Whole ticks of effects.
    Ticks,
    /// Cooldowns regain charges.
    Charges,
    /// The last, partial ticks of effects that expire.
    PartialTicks,
    /// Countdowns finish, and spawns come due.
    Timers,
    /// Effects expire, or lose a stack.
    Ends,
    /// Delayed actions fire.
    Actions,
    /// The queue of consequences, first in first out. The game's commands count as this phase too.
    Consequences,
    /// With the queue empty, a pool enters or leaves a level. That starts the phases again.
    Levels,
    /// With no level to cross, a cooldown that the game holds down is used. That too starts them again.
    Holds,
    /// What starts again reads its scale, and rates are read, now that the stats have settled.
    Restarts,
}

impl Phase {
    /// The phases of what comes due by itself.
    pub(crate) const DUE: [Self; 6] = [
        Self::Ticks,
        Self::Charges,
        Self::PartialTicks,
        Self::Timers,
        Self::Ends,
        Self::Actions,
    ];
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
