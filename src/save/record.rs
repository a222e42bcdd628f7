//! Format 1, as `docs/save-format.md` describes it. No field is skipped or flattened, so that it
//! also works in formats that do not describe themselves.

use serde::{Deserialize, Serialize};

use super::{SaveError, SaveKey};
use crate::{
    cooldown::Recharges,
    effect::EffectRecord,
    offline::WallTime,
    stat::Bases,
    time::Carry,
    timer::{Countdown, PeriodicSpawner},
};

/// It comes first, so that a newer save is refused for its version and not for some new field.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(super) struct Version;

impl Version {
    pub(super) const CURRENT: u32 = 1;
}

impl TryFrom<u32> for Version {
    type Error = SaveError;

    fn try_from(version: u32) -> Result<Self, SaveError> {
        match version {
            0 => Err(SaveError::Malformed("there is no format 0".into())),
            Self::CURRENT => Ok(Self),
            newer => Err(SaveError::NewerFormat(newer)),
        }
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        Version::CURRENT
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Scope {
    /// Every key, so it replaces what earlier restores left unclaimed.
    World,
    Actor,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ActorRecord {
    pub(super) key: SaveKey,
    pub(super) stamp: Option<WallTime>,
    pub(super) time_carry: Carry,
    pub(super) bases: Option<Bases>,
    pub(super) effects: Vec<EffectRecord<SourceRecord>>,
    pub(super) cooldowns: Option<Recharges>,
    pub(super) countdown: Option<Countdown>,
    pub(super) spawner: Option<PeriodicSpawner>,
    pub(super) actions: Vec<ActionRecord>,
}

impl ActorRecord {
    pub(super) fn blank(key: SaveKey) -> Self {
        Self {
            key,
            stamp: None,
            time_carry: Carry::default(),
            bases: None,
            effects: Vec::new(),
            cooldowns: None,
            countdown: None,
            spawner: None,
            actions: Vec::new(),
        }
    }

    /// Whether restoring it onto its own entity does the same as restoring a blank one.
    pub(super) fn is_blank(&self) -> bool {
        let mut record = self.clone();
        record.bases.take_if(|bases| *bases == Bases::default());
        record == Self::blank(self.key.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum SourceRecord {
    Nobody,
    /// An entity without a key, which no restore can find.
    Unkeyed,
    Key(SaveKey),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ActionRecord {
    pub(super) payload: PayloadRecord,
    pub(super) countdown: Countdown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PayloadRecord {
    pub(super) name: String,
    /// RON, in which each entity is its number in `entities`, from 1. One with no key is past the end.
    pub(super) event: String,
    pub(super) entities: Vec<Option<SaveKey>>,
}
