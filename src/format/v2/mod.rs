//! Format 2: the types that differ from format 1. It is frozen, as format 1 is.

mod effect;
mod pool;

use std::time::Duration;

pub(crate) use effect::{EffectRecord, Formulas};
pub(crate) use pool::{Level, PoolRecord, PoolRecords, Side};
use serde::{Deserialize, Serialize};

use super::v1::{self, ActionRecord, Bases, Countdown, PeriodicSpawner, Recharges, SourceRecord};
use crate::{definition::KindId, time::Carry};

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
    pub(crate) pools: PoolRecords,
    pub(crate) random: Option<RandomStream>,
    pub(crate) latest_reset: Option<LatestReset>,
    pub(crate) counted_until: Option<CountedUntil>,
    pub(crate) countdown: Option<Countdown>,
    pub(crate) spawner: Option<PeriodicSpawner>,
    pub(crate) spawner_paused: bool,
    pub(crate) actions: Vec<ActionRecord<Key>>,
}

impl<Key> From<v1::ActorRecord<Key>> for ActorRecord<Key> {
    fn from(old: v1::ActorRecord<Key>) -> Self {
        Self {
            key: old.key,
            stamp: old.stamp,
            time_carry: old.time_carry,
            bases: old.bases,
            effects: old.effects.into_iter().map(Into::into).collect(),
            cooldowns: old.cooldowns,
            countdown: old.countdown,
            spawner: old.spawner,
            actions: old.actions,
            spawner_paused: false,
            random: None,
            latest_reset: None,
            counted_until: None,
            pools: PoolRecords::default(),
        }
    }
}

/// Only in serialized worlds.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ActorKind {
    pub(crate) id: KindId,
    /// Whether the time for its effects has passed.
    pub(crate) started: bool,
}

/// The state of a PCG32 on its stream 0, in halves, since TOML has no 64-bit number without a sign.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RandomStream {
    pub(crate) high: u32,
    pub(crate) low: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct LatestReset {
    /// Since the Unix epoch.
    pub(crate) seconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct CountedUntil {
    /// Since the Unix epoch.
    pub(crate) time: Duration,
}
