//! The countdowns that run on an actor's time, in a skip or an absence: its own, and those of its delayed
//! actions. They read nothing, so a frame passes them without a walk. One that despawns its actor ends that
//! actor's share of the step, and what others have from it, at that instant.

use bevy::ecs::entity::Entity;

use super::countdown::{Countdown, Finish};
use crate::engine::{Among, Chain, TimerState, Walk};
use crate::event::Timed;
use crate::time::Span;

pub(crate) struct OwnCountdown {
    pub(crate) entity: Entity,
    pub(crate) what: Timed,
    pub(crate) countdown: Countdown,
    /// It is reported, and stands still.
    pub(crate) is_disabled: bool,
    /// With the time from it to the end of the step.
    pub(crate) finish: Option<(Finish, Span)>,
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
    /// At the start of a jump.
    pub(in crate::engine) fn pass_countdowns(&mut self) {
        let (mode, tempo, length) = (
            self.step.mode,
            self.step.tempo,
            self.engine.timeline.length.unwrap_or_default(),
        );
        let mut departure = None;
        for own in self
            .actor
            .countdowns
            .iter_mut()
            .filter(|own| !own.is_disabled)
        {
            if let Some(finish) = own.countdown.pass(tempo.length, mode) {
                own.finish = Some((finish, tempo.before_end_of(length, finish.before_end)));
                self.step.paid_out |= finish.count > 0;
                if own.entity == self.actor.id && own.countdown.despawns_now() {
                    departure = Some((finish.before_end, own.countdown.offline));
                }
            }
        }
        match departure {
            Some((early, policy)) if mode.drops(policy) => {
                self.plan_departure(early, Chain::NeverRuns)
            }
            Some((early, policy)) => self.plan_departure(early, self.chain_through(policy)),
            None => {}
        }
    }

    /// At the start of a step: the actor is despawned this long before its end.
    pub(in crate::engine) fn plan_departure(&mut self, early: Span, chain: Chain) {
        let length = self.step.tempo.length - early;
        (self.step.tempo.length, self.step.before_end) = (length, length);
        self.step.departure = Some(chain);
        self.engine.timeline.has_departures = true;
    }

    pub(in crate::engine) fn depart(&mut self) {
        let Some(chain) = self.step.departure.take() else {
            return;
        };
        self.stop_all_sums();
        (
            self.step.is_gone,
            self.step.uses_holds,
            self.engine.timeline.chain,
        ) = (true, false, chain);
        let source = self.actor.id;
        for actor in self.affected(Among::All) {
            if let Some(member) = self.join(actor) {
                self.on(member, |walk| {
                    walk.lose_gear(&[source]);
                    walk.lose_sources(&[source]);
                    walk.wake_holds();
                });
            }
        }
    }
}
