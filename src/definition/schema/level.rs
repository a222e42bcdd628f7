//! A pool's `levels`.

use bevy::platform::hash::FixedHasher;
use indexmap::IndexMap;
use serde::Deserialize;

use crate::definition::{Amount, EffectId, PoolAmount};

/// An effect that an actor has while a pool is at or beyond a mark. The numbers are fractions of the pool's
/// `max`, or amounts if it has none.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename = "Level")]
#[non_exhaustive]
pub struct PoolLevel {
    /// The mark, if the level holds at or below it.
    pub at_most: Option<f64>,
    /// The mark, if the level holds at or above it.
    pub at_least: Option<f64>,
    /// What the pool must reach to leave the level. Without it, that is anything outside the mark.
    pub until: Option<f64>,
    /// The effect.
    pub effect: EffectId,
}

impl PoolLevel {
    /// A level that holds while the pool is at or below this mark.
    pub fn at_most(mark: f64, effect: impl Into<EffectId>) -> Self {
        Self {
            at_most: Some(mark),
            at_least: None,
            until: None,
            effect: effect.into(),
        }
    }

    /// A level that holds while the pool is at or above this mark.
    pub fn at_least(mark: f64, effect: impl Into<EffectId>) -> Self {
        Self {
            at_most: None,
            at_least: Some(mark),
            until: None,
            effect: effect.into(),
        }
    }

    /// Makes it hold until the pool has come back as far as this.
    #[must_use]
    pub fn with_until(mut self, until: f64) -> Self {
        self.until = Some(until);
        self
    }

    pub(crate) fn checked(&self) -> Level {
        Level {
            effect: self.effect,
            side: self.at_most.map_or(Side::AtLeast, |_| Side::AtMost),
            mark: (&Amount::new(self.at_most.or(self.at_least).unwrap_or_default())).into(),
        }
    }
}

/// A level that has been checked. An actor that is in one holds it by value, so that it is still
/// known after a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Level {
    pub(crate) effect: EffectId,
    pub(crate) side: Side,
    pub(crate) mark: PoolAmount,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    AtMost,
    AtLeast,
}

/// The rest of a level.
#[derive(Clone, Debug)]
pub(crate) struct Rung {
    pub(crate) until: Option<Amount>,
    /// Whether its effect modifies a stat that the pool's `max` depends on.
    pub(crate) changes_max: bool,
}

/// A pool's levels, as listed, and each once.
pub(crate) type Ladder = IndexMap<Level, Rung, FixedHasher>;
