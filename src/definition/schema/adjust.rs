//! Changes to the time or the stacks of a running instance.

use std::time::Duration;

use serde::Deserialize;

use crate::definition::{Formula, Lifetime, TimeFormula, round_significant};

/// A change to a live instance. One whose time reaches zero expires as usual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Adjust {
    /// Adds time. A permanent effect stays permanent.
    Lengthen(Duration),
    /// Takes time off, without the ticks in it. A permanent effect stays permanent.
    Shorten(Duration),
    /// Sets the remaining time.
    SetRemaining(Lifetime),
    /// Starts again the time that the latest application gave for one stack. It adds no stack.
    Restart,
    /// Adds stacks, up to `max_stacks`. The time stays.
    AddStacks(u32),
    /// Takes stacks off. With none left, the instance is removed.
    RemoveStacks(u32),
    /// Sets the stacks, up to `max_stacks`. At zero, the instance is removed.
    SetStacks(u32),
}

/// An [`Adjust`] in a rule, with formulas for its numbers. Stacks are rounded down.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename = "Adjust")]
#[non_exhaustive]
pub enum Adjustment {
    /// See [`Adjust::Lengthen`].
    Lengthen(TimeFormula),
    /// See [`Adjust::Shorten`].
    Shorten(TimeFormula),
    /// See [`Adjust::SetRemaining`].
    SetRemaining(TimeFormula),
    /// See [`Adjust::Restart`].
    Restart,
    /// See [`Adjust::AddStacks`].
    AddStacks(Formula),
    /// See [`Adjust::RemoveStacks`].
    RemoveStacks(Formula),
    /// See [`Adjust::SetStacks`].
    SetStacks(Formula),
}

impl Adjustment {
    /// `read` must give a finite value that is not negative.
    pub(crate) fn evaluate(&self, read: impl FnOnce(&Formula) -> f64) -> Adjust {
        let timed = |time: Lifetime| time.span().unwrap_or_default().into();
        let whole = |stacks: f64| round_significant(stacks) as u32;
        match self {
            Self::Lengthen(time) => Adjust::Lengthen(timed(time.lifetime(read))),
            Self::Shorten(time) => Adjust::Shorten(timed(time.lifetime(read))),
            Self::SetRemaining(time) => Adjust::SetRemaining(time.lifetime(read)),
            Self::Restart => Adjust::Restart,
            Self::AddStacks(stacks) => Adjust::AddStacks(whole(read(stacks))),
            Self::RemoveStacks(stacks) => Adjust::RemoveStacks(whole(read(stacks))),
            Self::SetStacks(stacks) => Adjust::SetStacks(whole(read(stacks))),
        }
    }

    pub(crate) fn formula(&self) -> Option<&Formula> {
        match self {
            Self::Lengthen(time) | Self::Shorten(time) | Self::SetRemaining(time) => time.formula(),
            Self::Restart => None,
            Self::AddStacks(stacks) | Self::RemoveStacks(stacks) | Self::SetStacks(stacks) => {
                Some(stacks)
            }
        }
    }

    pub(super) fn formula_mut(&mut self) -> Option<&mut Formula> {
        match self {
            Self::Lengthen(time) | Self::Shorten(time) | Self::SetRemaining(time) => {
                time.formula_mut()
            }
            Self::Restart => None,
            Self::AddStacks(stacks) | Self::RemoveStacks(stacks) | Self::SetStacks(stacks) => {
                Some(stacks)
            }
        }
    }
}

impl From<Adjust> for Adjustment {
    fn from(adjust: Adjust) -> Self {
        match adjust {
            Adjust::Lengthen(time) => Self::Lengthen(time.into()),
            Adjust::Shorten(time) => Self::Shorten(time.into()),
            Adjust::SetRemaining(time) => Self::SetRemaining(time.into()),
            Adjust::Restart => Self::Restart,
            Adjust::AddStacks(stacks) => Self::AddStacks(stacks.into()),
            Adjust::RemoveStacks(stacks) => Self::RemoveStacks(stacks.into()),
            Adjust::SetStacks(stacks) => Self::SetStacks(stacks.into()),
        }
    }
}
