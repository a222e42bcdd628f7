use std::collections::VecDeque;

use bevy::prelude::*;

use super::{Payout, Work};
use crate::{
    actor::{EventTime, Phase},
    definition::{EffectId, round_significant},
    stat::CapturedStats,
    time::{Span, TimeMode},
};

/// One actor's progress through a span of time: what all timed kinds share during a walk.
pub(crate) struct Step {
    pub(crate) actor: Entity,
    pub(crate) mode: TimeMode,
    /// The current instant, as the time from it to the end of the step.
    pub(crate) before_end: Span,
    /// What the current instant has caused so far. It is empty before time moves on.
    pub(crate) consequences: VecDeque<Consequence>,
    /// Whether the game has been sent something that it must not be sent twice.
    pub(crate) paid_out: bool,
    /// Whether effects have changed a pool, or a stat that the game can see through another kind.
    /// Those kinds follow before the game hears of the change.
    pub(crate) affects_other_kinds: bool,
    pub(crate) work: Work,
    /// What each effect's ticks have paid. It is kept only for an absence.
    pub(crate) payouts: Vec<Payout>,
}

/// Something that the definitions say must happen at the instant of its cause.
#[derive(Clone, Debug)]
pub(crate) enum Consequence {
    /// The `then` of an instance that has expired, with what that had.
    FollowUp {
        id: EffectId,
        source: Option<Entity>,
        magnitude: f64,
        captured: CapturedStats,
    },
    /// A pool has entered a level that names this effect.
    EnterLevel(EffectId),
    /// The last level that names this effect has been left.
    LeaveLevel(EffectId),
}

impl Step {
    #[inline]
    pub(crate) fn new(actor: Entity, mode: TimeMode, length: Span) -> Self {
        Self {
            actor,
            mode,
            before_end: length,
            consequences: VecDeque::new(),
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
