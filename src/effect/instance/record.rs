//! Converting an instance to and from its saved form.

use std::num::NonZeroU32;

use bevy::prelude::*;

use super::state::{EffectState, Status};
use crate::{
    effect::Effect,
    format::v1::{self, EffectRecord},
    time::{Span, TimerLength},
};

impl<S> EffectRecord<S> {
    /// `name` gives the saved form of the source, which is `LOST_SOURCE` if it is gone.
    pub(crate) fn new(effect: &Effect, name: impl FnOnce(Option<Entity>) -> S) -> Self {
        let mut state = EffectState::clone(&effect.state);
        state.pass(effect.pending_time());
        Self {
            id: state.id,
            serial: state.serial,
            remaining: state.remaining,
            total: state.total,
            own_duration: state.own_duration,
            stacks: NonZeroU32::new(state.stacks).unwrap_or(NonZeroU32::MIN),
            magnitude: state.magnitude,
            tick: state.tick.map(Into::into),
            source: name(state.source),
        }
    }

    /// An unbound effect.
    pub(crate) fn to_effect(&self, source: Option<Entity>) -> Effect {
        let mut state = EffectState {
            id: self.id,
            definition: None,
            source,
            magnitude: self.magnitude,
            stacks: self.stacks.get(),
            serial: self.serial,
            remaining: None,
            total: self.total,
            own_duration: self.own_duration,
            tick: self.tick.map(Into::into),
            status: Status::Unbound,
            is_being_moved: false,
            timer_length: TimerLength::default(),
        };
        state.set_remaining(self.remaining);
        Effect::new(state, Span::ZERO)
    }
}

impl From<Effect> for v1::Effect {
    fn from(effect: Effect) -> Self {
        Self {
            state: EffectRecord::new(&effect, |source| source),
            ended: effect.is_ended(),
        }
    }
}

impl From<v1::Effect> for Effect {
    fn from(stored: v1::Effect) -> Self {
        let mut effect = stored.state.to_effect(stored.state.source);
        if stored.ended {
            effect.state.status = Status::Ended;
        }
        effect
    }
}
