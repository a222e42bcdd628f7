use bevy::platform::collections::HashSet;
use serde::{Deserialize, Serialize};

use crate::{
    definition::{EffectId, PoolAmount, PoolId},
    time::{Rate, Span},
};

/// Each pool at most once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<PoolRecord>", into = "Vec<PoolRecord>")]
pub(crate) struct PoolRecords(pub(crate) Vec<PoolRecord>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PoolRecord {
    pub(crate) id: PoolId,
    /// `None` until it has started.
    pub(crate) value: Option<PoolAmount>,
    pub(crate) carry: i64,
    /// The one that `value` was last committed under.
    pub(crate) max: Option<PoolAmount>,
    pub(crate) delay: Span,
    pub(crate) levels: Vec<Level>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Level {
    pub(crate) effect: EffectId,
    pub(crate) side: Side,
    pub(crate) fraction: Rate,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Side {
    AtMost,
    AtLeast,
}

/// Only in serialized worlds.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pools {
    /// Those that the game has given the actor, beside its kind's.
    pub(crate) own: Vec<PoolId>,
    pub(crate) pools: PoolRecords,
}

impl TryFrom<Vec<PoolRecord>> for PoolRecords {
    type Error = String;

    fn try_from(list: Vec<PoolRecord>) -> Result<Self, String> {
        let mut seen = HashSet::new();
        match list.iter().find(|pool| !seen.insert(pool.id)) {
            Some(PoolRecord { id, .. }) => Err(format!("the pool \"{id}\" is there twice")),
            None => Ok(Self(list)),
        }
    }
}

impl From<PoolRecords> for Vec<PoolRecord> {
    fn from(records: PoolRecords) -> Self {
        records.0
    }
}
