//! Pools in format 2.

use bevy::platform::collections::HashSet;
use serde::{Deserialize, Serialize};

use crate::{
    definition::{Amount, EffectId, PoolId},
    time::{Rate, Span},
};

/// Each pool at most once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<PoolRecord<L>>", into = "Vec<PoolRecord<L>>")]
pub(crate) struct PoolRecords<L: Clone = Level>(pub(crate) Vec<PoolRecord<L>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PoolRecord<L = Level> {
    pub(crate) id: PoolId,
    /// `None` until it has started.
    pub(crate) value: Option<Amount>,
    pub(crate) carry: i64,
    /// The one that `value` was last committed under.
    pub(crate) max: Option<Amount>,
    pub(crate) delay: Span,
    pub(crate) levels: Vec<L>,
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

impl<L: Clone> PoolRecords<L> {
    /// The same pools, with their levels in another form.
    pub(crate) fn convert<M: Clone + From<L>>(self) -> PoolRecords<M> {
        let convert = |PoolRecord {
                           id,
                           value,
                           carry,
                           max,
                           delay,
                           levels,
                       }: PoolRecord<L>| {
            PoolRecord {
                id,
                value,
                carry,
                max,
                delay,
                levels: levels.into_iter().map(Into::into).collect(),
            }
        };
        PoolRecords(self.0.into_iter().map(convert).collect())
    }
}

impl<L: Clone> Default for PoolRecords<L> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<L: Clone> TryFrom<Vec<PoolRecord<L>>> for PoolRecords<L> {
    type Error = String;

    fn try_from(list: Vec<PoolRecord<L>>) -> Result<Self, String> {
        let mut seen = HashSet::new();
        match list.iter().find(|pool| !seen.insert(pool.id)) {
            Some(PoolRecord { id, .. }) => Err(format!("the pool \"{id}\" is there twice")),
            None => Ok(Self(list)),
        }
    }
}

impl<L: Clone> From<PoolRecords<L>> for Vec<PoolRecord<L>> {
    fn from(records: PoolRecords<L>) -> Self {
        records.0
    }
}
