//! Pools in format 3.

use serde::{Deserialize, Serialize};

use crate::{
    definition::{EffectId, PoolAmount},
    format::v2,
};

pub(crate) type PoolRecords = v2::PoolRecords<Level>;
pub(crate) type PoolRecord = v2::PoolRecord<Level>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Level {
    pub(crate) effect: EffectId,
    pub(crate) side: v2::Side,
    /// A fraction of `max`, or an amount.
    pub(crate) mark: PoolAmount,
    /// Whether regeneration has brought the pool in.
    pub(crate) has_margin: bool,
}

/// In format 2 every level had a margin.
impl From<v2::Level> for Level {
    fn from(
        v2::Level {
            effect,
            side,
            fraction,
        }: v2::Level,
    ) -> Self {
        Self {
            effect,
            side,
            mark: PoolAmount::of_billionths(fraction.billionths()),
            has_margin: true,
        }
    }
}
