use std::collections::VecDeque;

use bevy::prelude::*;

use super::{Consequence, Payout, Work};
use crate::{
    actor::{EventTime, Phase},
    definition::{EffectId, round_significant},
    time::{Offline, Span, TimeMode},
};

/// One actor's progress through a span of time: what all timed kinds share during a walk.
pub(crate) struct Step {
    pub(crate) actor: Entity,
    pub(crate) mode: TimeMode,
    /// The current instant, as the time from it to the end of the step.
    pub(crate) before_end: Span,
    /// What the current instant has caused so far. It is empty before time moves on.
    pub(crate) consequences: VecDeque<Consequence>,
    /// Whether a consequence has been carried out at the current instant.
    pub(crate) is_in_queue: bool,
    /// Whether the current instant follows from a restore or a `Drop` ending. Every effect then ages,
    /// whatever its policy.
    pub(crate) ages_all: bool,
    /// Whether no ticks into pools may be summed.
    pub(crate) walks_all_ticks: bool,
    /// Whether the game has been sent something that it must not be sent twice.
    pub(crate) paid_out: bool,
    /// Whether effects have changed a pool, or a stat that the game can see through another kind.
    /// Those kinds follow before the game hears of the change.
    pub(crate) affects_other_kinds: bool,
    pub(crate) work: Work,
    /// What each effect's ticks have paid. It is kept only for an absence.
    pub(crate) payouts: Vec<Payout>,
}

impl Step {
    #[inline]
    pub(crate) fn new(actor: Entity, mode: TimeMode, length: Span) -> Self {
        Self {
            actor,
            mode,
            before_end: length,
            consequences: VecDeque::new(),
            is_in_queue: false,
            ages_all: false,
            walks_all_ticks: false,
            paid_out: false,
            affects_other_kinds: false,
            work: Work::default(),
            payouts: Vec::new(),
        }
    }

    /// A step in which no time passes, as for a command.
    #[inline]
    pub(crate) fn instant(actor: Entity) -> Self {
        Self::new(actor, TimeMode::Played, Span::ZERO)
    }

    /// Whether an effect with this policy is played at the current instant, and not aged.
    #[inline]
    pub(crate) fn plays(&self, policy: Offline) -> bool {
        self.mode.emits_ticks(policy) && !self.ages_all
    }

    /// Moves on to a later instant, or starts the first. Returns the time in between.
    pub(crate) fn move_to(&mut self, before_end: Span) -> Span {
        let span = self.before_end - before_end;
        self.before_end = self.before_end - span;
        self.is_in_queue = false;
        self.work.start_instant();
        span
    }

    pub(crate) fn note_ticks(&mut self, id: EffectId, count: u64, amount: f64) {
        self.paid_out = true;
        if self.mode != TimeMode::Away {
            return;
        }
        match self.payouts.iter_mut().find(|payout| payout.id == id) {
            Some(payout) => {
                payout.count = payout.count.saturating_add(count);
                payout.amount = round_significant(payout.amount + amount);
            }
            None => self.payouts.push(Payout { id, count, amount }),
        }
    }

    #[inline]
    pub(crate) fn event_time(&self, phase: Phase) -> EventTime {
        EventTime::new(self.before_end, phase)
    }
}
