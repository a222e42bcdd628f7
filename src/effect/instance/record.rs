//! Converting an instance to and from its saved form.

use std::num::NonZeroU32;

use bevy::prelude::*;

use super::state::{Binding, EffectState, FormulaState, Status};
use crate::{
    effect::Effect,
    format::{v2, v3::EffectRecord, world_effect},
    time::{Carry, Span, TimerLength},
};

impl<S> EffectRecord<S> {
    /// `name` gives the saved form of the source, which is `LOST_SOURCE` if it is gone.
    pub(crate) fn new(effect: &Effect, name: impl FnOnce(Option<Entity>) -> S) -> Self {
        let state = &effect.state;
        let (remaining, carry, tick) = state.times_after(effect.pending_time());
        Self {
            id: state.id(),
            serial: state.serial,
            remaining,
            total: state.total,
            own_duration: state.own_duration,
            stacks: NonZeroU32::new(state.stacks).unwrap_or(NonZeroU32::MIN),
            magnitude: state.magnitude,
            tick: tick.map(Into::into),
            source: name(state.source),
            offline: state.offline,
            defined_as: state.defined_as,
            formulas: (state.formulas.as_deref())
                .filter(|it| !it.captured.is_empty() || carry != Carry::default())
                .map(|it| {
                    Box::new(v2::Formulas {
                        captured: (&it.captured).into(),
                        carry,
                    })
                }),
        }
    }

    /// An unbound effect.
    pub(crate) fn to_effect(&self, source: Option<Entity>) -> Effect {
        let mut state = EffectState {
            binding: Binding::Undefined(self.id),
            source,
            magnitude: self.magnitude,
            stacks: self.stacks.get(),
            serial: self.serial,
            remaining: None,
            total: self.total,
            own_duration: self.own_duration,
            tick: self.tick.map(Into::into),
            formulas: self.formulas.as_ref().map(|saved| {
                Box::new(FormulaState {
                    captured: (&saved.captured).into(),
                    carry: saved.carry,
                    ..default()
                })
            }),
            offline: self.offline,
            defined_as: self.defined_as,
            status: Status::Unbound,
            is_being_moved: false,
            timer_length: TimerLength::default(),
        };
        state.set_remaining(self.remaining);
        Effect::new(Box::new(state), Span::ZERO)
    }
}

impl From<Effect> for world_effect::Effect {
    fn from(effect: Effect) -> Self {
        Self {
            state: EffectRecord::new(&effect, |source| source),
            ended: effect.is_ended(),
        }
    }
}

impl From<world_effect::Effect> for Effect {
    fn from(stored: world_effect::Effect) -> Self {
        let mut effect = stored.state.to_effect(stored.state.source);
        if stored.ended {
            effect.state.status = Status::Ended;
        }
        effect
    }
}
