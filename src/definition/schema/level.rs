use serde::Deserialize;

use crate::{
    definition::{EffectId, PoolAmount},
    time::Rate,
};

/// An effect that an actor has while a pool is at or beyond a fraction of its `max`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename = "Level")]
#[non_exhaustive]
pub struct PoolLevel {
    /// The fraction, if the level holds at or below it.
    pub at_most: Option<f64>,
    /// The fraction, if the level holds at or above it.
    pub at_least: Option<f64>,
    /// The effect.
    pub effect: EffectId,
}

impl PoolLevel {
    /// A level that holds while the pool is at or below this fraction of its `max`.
    pub fn at_most(fraction: f64, effect: impl Into<EffectId>) -> Self {
        Self {
            at_most: Some(fraction),
            at_least: None,
            effect: effect.into(),
        }
    }

    /// A level that holds while the pool is at or above this fraction of its `max`.
    pub fn at_least(fraction: f64, effect: impl Into<EffectId>) -> Self {
        Self {
            at_most: None,
            at_least: Some(fraction),
            effect: effect.into(),
        }
    }

    fn checked(&self) -> Level {
        Level {
            effect: self.effect,
            side: self.at_most.map_or(Side::AtLeast, |_| Side::AtMost),
            fraction: Rate::new(self.at_most.or(self.at_least).unwrap_or_default()),
        }
    }
}

/// A level that has been checked. An actor that is in one holds it by value, so that it is still
/// known after a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Level {
    pub(crate) effect: EffectId,
    pub(crate) side: Side,
    pub(crate) fraction: Rate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    AtMost,
    AtLeast,
}

impl Level {
    /// On each side, a pool enters the levels in this order.
    fn depth(self) -> (Side, u64) {
        match self.side {
            Side::AtMost => (self.side, u64::MAX - self.fraction.billionths()),
            Side::AtLeast => (self.side, self.fraction.billionths()),
        }
    }

    /// The value at which it is entered.
    pub(crate) fn threshold(&self, max: PoolAmount) -> PoolAmount {
        let billionths = |rate: Rate| PoolAmount(rate.billionths().into());
        max.times_ratio(billionths(self.fraction), billionths(Rate::ONE))
    }
}

/// A pool's levels, sorted so that the next one to be crossed is found without reading them all: first
/// those that hold at or below, from the top down, and then the others from the bottom up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ladder {
    /// Each with its place as listed.
    pub(crate) rungs: Box<[(Level, usize)]>,
    /// How many hold at or below.
    pub(crate) low: usize,
}

impl Ladder {
    pub(crate) fn new(levels: &[PoolLevel]) -> Self {
        let mut rungs = Vec::from_iter(levels.iter().map(PoolLevel::checked).zip(0..));
        rungs.sort_by_key(|(level, _)| (level.depth(), level.effect));
        rungs.dedup_by_key(|&mut (level, _)| level);
        let low = rungs.partition_point(|(level, _)| level.side == Side::AtMost);
        Self {
            rungs: rungs.into(),
            low,
        }
    }

    pub(crate) fn position(&self, level: Level) -> Option<usize> {
        let key = |level: Level| (level.depth(), level.effect);
        self.rungs
            .binary_search_by_key(&key(level), |&(other, _)| key(other))
            .ok()
    }
}
