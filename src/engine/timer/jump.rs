//! The countdowns that run on an actor's time, in a skip or an absence: its own, and those of its delayed
//! actions. They read nothing, so a frame passes them without a walk.

use bevy::ecs::entity::Entity;

use super::countdown::{Countdown, Finish};
use crate::engine::{TimerState, Walk};
use crate::event::Timed;
use crate::time::{Span, TimeMode};

pub(crate) struct OwnCountdown {
    pub(crate) entity: Entity,
    pub(crate) what: Timed,
    pub(crate) countdown: Countdown,
    /// It is reported, and stands still.
    pub(crate) is_disabled: bool,
    pub(crate) finish: Option<Finish>,
}

impl OwnCountdown {
    pub(in crate::engine) fn timer(&self) -> Option<TimerState> {
        let own = Some(&self.countdown).filter(|own| !own.is_finished())?;
        Some(TimerState {
            repeats: own.is_looping() && !own.is_paused(),
            ..TimerState::new(self.what, Some(own.remaining()), own.offline)
        })
    }
}

impl Walk<'_> {
    /// Includes these in the jump that follows, which leaves them in the outbox.
    pub(crate) fn lend_countdowns(&mut self, countdowns: Vec<OwnCountdown>) {
        self.engine.lists.countdowns.extend(countdowns);
    }

    pub(in crate::engine) fn pass_countdowns(&mut self, span: Span, mode: TimeMode) {
        for own in self
            .engine
            .lists
            .countdowns
            .iter_mut()
            .filter(|own| !own.is_disabled)
        {
            own.finish = own.countdown.pass(span, mode);
            self.step.paid_out |= own.finish.is_some_and(|finish| finish.count > 0);
        }
    }
}
