//! The only code that charges time to the timers of effects, refunds it, and applies it.
//!
//! A step is charged to each timer in full before anything is resolved. `catch_up` then applies the
//! pending time to an instance's state as far as the current instant. The invariant is that between
//! steps nothing is due: no tick or expiry lies within the pending time of a bound instance.
//!
//! A frame charges the same length to every timer, in table order, because that is fastest. Actors
//! with a time of their own get the difference refunded, so instances need no flag that could go
//! stale.

use bevy::prelude::*;

use crate::{
    actor::{EventTime, Phase},
    effect::{
        Effect, EffectTicked,
        instance::state::{EffectState, Status},
    },
    time::{DueTimer, Span, TimeMode, charge_table},
};

/// A `DueTimer` that no other module can touch.
#[derive(Clone, Copy, Default)]
pub(crate) struct EffectTimer(DueTimer);

/// Ticks that are sent as one event, which is ordered by the time of the first.
#[derive(Clone, Copy)]
pub(crate) struct Ticks {
    count: u64,
    at: EventTime,
}

impl Ticks {
    /// Their event and its time, if the instance acts.
    #[inline]
    pub(crate) fn event(
        self,
        state: &EffectState,
        actor: Entity,
        instance: Entity,
    ) -> Option<(EventTime, EffectTicked)> {
        Some((self.at, state.ticked(actor, instance, self.count)?))
    }
}

impl Effect {
    /// An effect that starts `pending` before the end of the step.
    #[inline]
    pub(crate) fn new(state: Box<EffectState>, pending: Span) -> Self {
        let timer = EffectTimer::default();
        let mut effect = Self { timer, state };
        effect.reschedule(pending);
        effect
    }

    /// The time that has been charged to its timer, and not yet applied to its state.
    #[inline]
    pub(crate) fn pending_time(&self) -> Span {
        self.timer.0.elapsed(self.state.timer_length)
    }

    pub(crate) fn remaining_span(&self) -> Option<Span> {
        Some(self.state.remaining_after(self.pending_time())?.0)
    }

    /// How long before the end of the step its time runs out, if it does.
    #[inline(always)]
    pub(crate) fn expiry(&self) -> Option<Span> {
        let (left, pending) = (self.state.until_end()?, self.pending_time());
        let counts = matches!(self.state.status, Status::Acting | Status::Suppressed);
        (counts && left <= pending).then(|| pending - left)
    }

    /// Applies the pending time up to `before_end` of the step. `change` gets the ticks in that
    /// time, and may edit the state.
    #[inline(always)]
    pub(crate) fn catch_up<R>(
        &mut self,
        before_end: Span,
        change: impl FnOnce(&mut EffectState, Option<Ticks>) -> R,
    ) -> R {
        let pending = self.pending_time();
        let cycle = self.state.tick;
        let count = self.state.pass(pending - before_end);
        let first = cycle
            .filter(|_| count > 0)
            .and_then(|cycle| cycle.until_due());
        let ticks = first.map(|first| Ticks {
            count,
            at: EventTime::new(pending - first, Phase::Ticks).with_serial(self.state.serial),
        });
        let result = change(&mut self.state, ticks);
        self.reschedule(pending.min(before_end));
        result
    }

    #[inline(always)]
    fn reschedule(&mut self, pending: Span) {
        (self.timer.0, self.state.timer_length) = DueTimer::start(self.state.until_due());
        self.timer.0.charge(pending);
    }

    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        self.timer.0.is_due()
    }

    /// Charges a skip or an absence, unless that freezes this instance.
    pub(crate) fn charge_jump(&mut self, span: Span, mode: TimeMode) {
        self.catch_up(Span::ZERO, |_, _| {});
        if !mode.freezes(self.state.offline) {
            self.timer.0.charge(span);
        }
    }

    /// Corrects for a frame of which its actor plays only `own`, before or after [`charge_frame`].
    pub(crate) fn charge_own_time(&mut self, frame: Span, own: Span) {
        self.timer.0.charge_own_time(frame, own);
    }

    /// No time passes for an instance until it is bound.
    pub(crate) fn refund_while_unbound(&mut self) {
        debug_assert!(self.is_unbound());
        self.reschedule(Span::ZERO);
    }
}

/// Charges a frame to one table of instances, and lists the rows that are due.
pub(crate) fn charge_frame(effects: &mut [Effect], frame: Span, due_rows: &mut Vec<usize>) {
    charge_table(effects, |effect| &mut effect.timer.0, frame, due_rows);
}
