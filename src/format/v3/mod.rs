//! Format 3: the types that differ from format 2. It is frozen.

mod command;
mod effect;
mod pool;
mod value;

use std::{collections::BTreeMap, time::Duration};

use bevy::ecs::entity::Entity;
pub(crate) use command::{Adjustment, Command, CommandRecord, Quantity, Rule, Selector};
pub(crate) use effect::{EffectRecord, Permanence};
pub(crate) use pool::{Level, PoolRecord, PoolRecords};
use serde::{Deserialize, Serialize};
pub(crate) use value::{ValueRecord, ValueState};

use super::{
    v1::{ActionRecord, Bases, Countdown, Mode, PeriodicSpawner, Recharges, SourceRecord},
    v2::{self, CountedUntil, LatestReset, RandomStream},
};
use crate::{
    definition::{CooldownId, EffectId, KindId, LinkId, PoolId},
    time::Carry,
};

/// One key of a snapshot. A `Key` is saved as a string.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ActorRecord<Key> {
    pub(crate) key: Key,
    /// It has never been ready, so this is what it was spawned with, and its `commands`.
    pub(crate) is_new: bool,
    /// Since the Unix epoch.
    pub(crate) stamp: Option<Duration>,
    /// The lower, the older. `None` if that is not known.
    pub(crate) age: Option<u64>,
    pub(crate) time_carry: Carry,
    /// `None` for the default.
    pub(crate) cap: Option<Mode>,
    pub(crate) on_wall_clock: bool,
    pub(crate) kind: Option<KindId>,
    pub(crate) kind_effects: KindEffects,
    /// One that has been cleared points to `Nobody`.
    pub(crate) links: BTreeMap<LinkId, SourceRecord<Key>>,
    pub(crate) bases: Option<Bases>,
    /// How many modifiers its gear had, if that is known.
    pub(crate) gear: Option<u32>,
    pub(crate) effects: Vec<EffectRecord<SourceRecord<Key>>>,
    pub(crate) cooldowns: Option<Recharges>,
    pub(crate) pools: PoolRecords,
    /// Those that it has apart from its kind.
    pub(crate) own_pools: Vec<PoolId>,
    pub(crate) random: Option<RandomStream>,
    pub(crate) latest_reset: Option<LatestReset>,
    pub(crate) used_resets: UsedResets,
    pub(crate) counted_until: Option<CountedUntil>,
    pub(crate) countdown: Option<Countdown>,
    pub(crate) spawner: Option<PeriodicSpawner>,
    pub(crate) spawner_paused: bool,
    pub(crate) actions: Vec<ActionRecord<Key>>,
    pub(crate) commands: Vec<CommandRecord<Key>>,
    pub(crate) components: Vec<ValueRecord<Key>>,
}

impl<Key> From<v2::ActorRecord<Key>> for ActorRecord<Key> {
    fn from(old: v2::ActorRecord<Key>) -> Self {
        Self {
            key: old.key,
            stamp: old.stamp,
            time_carry: old.time_carry,
            bases: old.bases,
            effects: old.effects.into_iter().map(Into::into).collect(),
            cooldowns: old.cooldowns,
            pools: old.pools.convert(),
            random: old.random,
            latest_reset: old.latest_reset,
            counted_until: old.counted_until,
            countdown: old.countdown,
            spawner: old.spawner,
            spawner_paused: old.spawner_paused,
            actions: old.actions,
            is_new: false,
            age: None,
            cap: None,
            on_wall_clock: false,
            links: BTreeMap::new(),
            kind: None,
            kind_effects: KindEffects::Unknown,
            gear: None,
            used_resets: UsedResets::default(),
            commands: Vec::new(),
            own_pools: Vec::new(),
            components: Vec::new(),
        }
    }
}

/// The effects that an actor has had from its kinds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum KindEffects {
    /// An older format did not say. It counts as all that its kind lists when it is next ready.
    Unknown,
    Given(Vec<(KindId, EffectId)>),
}

impl KindEffects {
    pub(crate) const NONE: Self = Self::Given(Vec::new());
}

/// The latest reset of each cooldown that has been used, in seconds since the Unix epoch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct UsedResets(pub(crate) BTreeMap<CooldownId, u64>);

/// Only in serialized worlds.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Links(pub(crate) BTreeMap<LinkId, Entity>);
