use std::num::NonZeroU32;

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::state::{EffectState, Status};
use crate::{
    definition::EffectId,
    effect::{Effect, EffectError},
    time::{Cycle, Span, TimerLength},
};

/// An instance as it is saved. `S` is how its source is named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, remote = "Self")]
pub(crate) struct EffectRecord<S> {
    id: EffectId,
    serial: u64,
    remaining: Option<Span>,
    total: Option<Span>,
    own_duration: Option<Span>,
    stacks: NonZeroU32,
    #[serde(deserialize_with = "magnitude")]
    magnitude: f64,
    tick: Option<Cycle>,
    pub(crate) source: S,
}

impl<S> EffectRecord<S> {
    /// `name` gets [`LOST_SOURCE`](crate::LOST) for a source that is gone.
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
            tick: state.tick.map(Cycle::without_rate),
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
            tick: self.tick,
            status: Status::Unbound,
            timer_length: TimerLength::default(),
        };
        state.set_remaining(self.remaining);
        Effect::new(state, Span::ZERO)
    }
}

impl<S: Serialize> Serialize for EffectRecord<S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        Self::serialize(self, serializer)
    }
}

/// TOML leaves out what is `None`, so a missing `remaining` is permanent, unless there is a `total`.
impl<'de, S: Deserialize<'de>> Deserialize<'de> for EffectRecord<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = Self::deserialize(deserializer)?;
        if record.remaining.is_none() && record.total.is_some() {
            return Err(de::Error::missing_field("remaining"));
        }
        Ok(record)
    }
}

fn magnitude<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    EffectError::check_magnitude(f64::deserialize(deserializer)?).map_err(de::Error::custom)
}

/// The component as other save and network crates see it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Effect")]
pub(crate) struct StoredEffect {
    state: EffectRecord<Option<Entity>>,
    /// An observer can save the world between an end and its reaping.
    ended: bool,
}

impl From<Effect> for StoredEffect {
    fn from(effect: Effect) -> Self {
        Self {
            state: EffectRecord::new(&effect, |source| source),
            ended: effect.is_ended(),
        }
    }
}

impl From<StoredEffect> for Effect {
    fn from(stored: StoredEffect) -> Self {
        let mut effect = stored.state.to_effect(stored.state.source);
        if stored.ended {
            effect.state.status = Status::Ended;
        }
        effect
    }
}
