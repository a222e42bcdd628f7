//! Instances in format 2.

use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    definition::EffectId,
    format::v1::{self, Bases, Cycle},
    time::{Carry, Offline, Span},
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Formulas {
    /// The stats of the source.
    pub(crate) captured: Bases,
    /// That of the effect's `rate`.
    pub(crate) carry: Carry,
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

impl<Source> From<v1::EffectRecord<Source>> for EffectRecord<Source> {
    fn from(old: v1::EffectRecord<Source>) -> Self {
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
            offline: Offline::Age,
            formulas: None,
        }
    }
}
