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

    pub(crate) fn checked(&self) -> Level {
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    AtMost,
    AtLeast,
}

impl Level {
    /// The value at which it is entered.
    pub(crate) fn threshold(&self, max: PoolAmount) -> PoolAmount {
        let billionths = |rate: Rate| PoolAmount(rate.billionths().into());
        max.times_ratio(billionths(self.fraction), billionths(Rate::ONE))
    }
}
