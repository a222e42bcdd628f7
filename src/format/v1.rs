//! Format 1, as `docs/save-format.md` describes it. It is frozen.
//!
//! The names of types, fields and variants are saved, and so is their order. No field is skipped or
//! flattened, so that it works in positional formats too. The types taken from elsewhere are single
//! numbers or strings, or enums that only grow at their end.

use std::{collections::BTreeMap, num::NonZeroU32, time::Duration};

use bevy::{platform::collections::HashSet, prelude::*};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::world_gear::Op;
use crate::{
    definition::{CooldownId, EffectId, StatId},
    time::{Carry, Offline, Period, Rate, Span},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Scope {
    /// Every key, so it replaces what earlier restores left unclaimed.
    World,
    Actor,
}

/// One key of a snapshot. A `Key` is saved as a string.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ActorRecord<Key> {
    pub(crate) key: Key,
    /// Since the Unix epoch.
    pub(crate) stamp: Option<Duration>,
    pub(crate) time_carry: Carry,
    pub(crate) bases: Option<Bases>,
    pub(crate) effects: Vec<EffectRecord<SourceRecord<Key>>>,
    pub(crate) cooldowns: Option<Recharges>,
    pub(crate) countdown: Option<Countdown>,
    pub(crate) spawner: Option<PeriodicSpawner>,
    pub(crate) actions: Vec<ActionRecord<Key>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum SourceRecord<Key> {
    Nobody,
    /// An entity without a key, which no restore can find.
    Unkeyed,
    Key(Key),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ActionRecord<Key> {
    pub(crate) payload: PayloadRecord<Key>,
    pub(crate) countdown: Countdown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PayloadRecord<Key> {
    pub(crate) name: String,
    /// RON, in which each entity is its number in `entities`, from 1. One with no key is past the end.
    pub(crate) event: String,
    pub(crate) entities: Vec<Option<Key>>,
}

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
}

impl<Source: Serialize> Serialize for EffectRecord<Source> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de, Source: Deserialize<'de>> Deserialize<'de> for EffectRecord<Source> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = Self::deserialize(deserializer)?;
        check_effect(record.remaining, record.total, record.magnitude).map(|()| record)
    }
}

pub(super) fn check_effect<E: de::Error>(
    remaining: Option<Span>,
    total: Option<Span>,
    magnitude: f64,
) -> Result<(), E> {
    // TOML leaves out what is `None`, so with no `total` a missing `remaining` is permanent.
    if remaining.is_none() && total.is_some() {
        return Err(E::missing_field("remaining"));
    }
    match magnitude {
        0.0..=f64::MAX => Ok(()),
        bad => Err(E::custom(format_args!(
            "a magnitude must be finite and not negative, but is {bad}"
        ))),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cycle {
    pub(crate) left: Span,
    pub(crate) carry: Carry,
}

/// The bases that an actor has set, all finite. Those of stats that are not defined are kept too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Bases(
    #[serde(deserialize_with = "finite_bases")] pub(crate) BTreeMap<StatId, f64>,
);

/// The cooldowns that are not full, each once. It is also the component in a serialized world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Recharges(#[serde(deserialize_with = "distinct")] pub(crate) Vec<Recharge>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recharge {
    pub(crate) id: CooldownId,
    pub(crate) spent: u32,
    pub(crate) total: Span,
    pub(crate) cycle: Cycle,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Countdown {
    pub(crate) length: Length,
    pub(crate) cycle: Cycle,
    pub(crate) state: RunState,
    pub(crate) despawn: bool,
    pub(crate) offline: Offline,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Length {
    Once(Span),
    Looping(Period),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "State")]
pub(crate) enum RunState {
    Running,
    Paused,
    Finished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PeriodicSpawner {
    pub(crate) period: Period,
    pub(crate) cycle: Cycle,
    pub(crate) burst: Option<u64>,
    pub(crate) spawns_left: Option<u64>,
    pub(crate) rate: Option<StatId>,
    pub(crate) offline: Offline,
}

// The rest is only in serialized worlds. `world_effect.rs` reads the `Effect` of every format.

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stats {
    pub(crate) bases: Bases,
    pub(crate) gear: Vec<Gear>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Gear {
    pub(crate) source: Entity,
    pub(crate) modifier: Modifier,
    pub(crate) serial: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Modifier {
    pub(crate) stat: StatId,
    #[serde(deserialize_with = "finite_op")]
    pub(crate) op: Op,
    pub(crate) order: Option<i32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TimeScale {
    pub(crate) billionths: Rate,
    pub(crate) carry: Carry,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OfflineDecay {
    pub(crate) stamp: Stamp,
    pub(crate) mode: Mode,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Stamp {
    New,
    Unknown,
    /// Since the Unix epoch.
    At(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mode {
    Off,
    Capped(Duration),
    Uncapped,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DelayedAction<E> {
    pub(crate) event: E,
}

fn finite<E: de::Error>(value: f64) -> Result<(), E> {
    let error = || E::custom(format_args!("{value} is not a finite number"));
    value.is_finite().then_some(()).ok_or_else(error)
}

fn finite_bases<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<StatId, f64>, D::Error> {
    let bases = BTreeMap::deserialize(input)?;
    bases.values().try_for_each(|&base| finite(base))?;
    Ok(bases)
}

fn finite_op<'de, D: Deserializer<'de>>(input: D) -> Result<Op, D::Error> {
    let op = Op::deserialize(input)?;
    finite(op.parts().0.split().1).map(|()| op)
}

fn distinct<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Recharge>, D::Error> {
    let (list, mut seen) = (Vec::<Recharge>::deserialize(input)?, HashSet::new());
    match list.iter().find(|recharge| !seen.insert(recharge.id)) {
        Some(Recharge { id, .. }) => Err(de::Error::custom(format_args!(
            "the cooldown \"{id}\" is there twice"
        ))),
        None => Ok(list),
    }
}
