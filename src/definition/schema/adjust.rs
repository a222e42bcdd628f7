use std::time::Duration;

use serde::Deserialize;

use super::lifetime::{read_duration, read_lifetime};
use crate::definition::Lifetime;

/// A change to a live instance. One whose time reaches zero expires as usual.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum Adjust {
    /// Adds time. A permanent effect stays permanent.
    Lengthen(#[serde(deserialize_with = "read_duration")] Duration),
    /// Takes time off, without the ticks in it. A permanent effect stays permanent.
    Shorten(#[serde(deserialize_with = "read_duration")] Duration),
    /// Sets the remaining time.
    SetRemaining(#[serde(deserialize_with = "read_lifetime")] Lifetime),
    /// Adds stacks, up to `max_stacks`. The time stays.
    AddStacks(u32),
    /// Takes stacks off. With none left, the instance is removed.
    RemoveStacks(u32),
    /// Sets the stacks, up to `max_stacks`. At zero, the instance is removed.
    SetStacks(u32),
}
