use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{
    actor::{EventTime, Phase},
    definition::EffectId,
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
    /// Whether another kind keeps something that the game can read, and that changed stats have
    /// made wrong. It is put right before the game hears of the change.
    pub(crate) has_stale_readers: bool,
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
            has_stale_readers: false,
        }
    }

    /// A step in which no time passes, as for a command.
    #[inline]
    pub(crate) fn instant(actor: Entity) -> Self {
        Self::new(actor, TimeMode::Played, Span::ZERO)
    }

    #[inline]
    pub(crate) fn event_time(&self, phase: Phase) -> EventTime {
        EventTime::new(self.before_end, phase)
    }
}
