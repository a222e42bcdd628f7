//! Instances in format 3.

use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    definition::{EffectId, Tags},
    format::{
        v1::{self, Cycle},
        v2::{self, Formulas},
    },
    time::{Offline, Span},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, remote = "Self")]
pub(crate) struct EffectRecord<Source> {
    pub(crate) id: EffectId,
    pub(crate) serial: u64,
    pub(crate) remaining: Option<Span>,
    pub(crate) total: Option<Span>,
    pub(crate) own_duration: Option<Span>,
    pub(crate) stacks: NonZeroU32,
    pub(crate) magnitude: f64,
    pub(crate) tick: Option<Cycle>,
    pub(crate) source: Source,
    /// It counts only while the effect is not defined.
    pub(crate) offline: Offline,
    pub(crate) formulas: Option<Box<Formulas>>,
    /// What its definition was, which tells a patch from a time that the game has set.
    pub(crate) defined_as: Option<Permanence>,
    /// The time that its latest application gave for one stack, if that had a `scale`.
    pub(crate) scaled_duration: Option<Span>,
    pub(crate) target: Option<Source>,
    /// By their tags, if those make a difference.
    pub(crate) captured_for_heirs: Vec<(Tags, v1::Bases)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Permanence {
    Timed,
    Permanent,
}

impl<Source: Serialize> Serialize for EffectRecord<Source> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de, Source: Deserialize<'de>> Deserialize<'de> for EffectRecord<Source> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = Self::deserialize(deserializer)?;
        v1::check_effect(record.remaining, record.total, record.magnitude).map(|()| record)
    }
}

impl<Source> From<v2::EffectRecord<Source>> for EffectRecord<Source> {
    fn from(old: v2::EffectRecord<Source>) -> Self {
        Self {
            id: old.id,
            serial: old.serial,
            remaining: old.remaining,
            total: old.total,
            own_duration: old.own_duration,
            stacks: old.stacks,
            magnitude: old.magnitude,
            tick: old.tick,
            source: old.source,
            offline: old.offline,
            formulas: old.formulas,
            defined_as: None,
            scaled_duration: None,
            target: None,
            captured_for_heirs: Vec::new(),
        }
    }
}
