//! What happens when effects meet their like.

use serde::Deserialize;

use super::lifetime::WrittenTime;
use crate::definition::Lifetime;

/// What applying an effect again does, with `r` the remaining time and `D` the duration.
///
/// All but `Ignore`, `Separate` and `Toggle` also add a stack, up to `max_stacks`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Stacking {
    /// `r = D`.
    #[default]
    Refresh,
    /// `r` stays.
    Keep,
    /// `r = min(r + D, max)`, and never less than before.
    Extend(Lifetime),
    /// `r = D + min(r, fraction * D)`.
    Pandemic(f64),
    /// `r = D * stacks`.
    PerStack,
    /// The application is refused.
    Ignore,
    /// Another instance starts.
    Separate,
    /// `r = max(r, D)`. Permanent is the longest.
    Longest,
    /// The instance is removed, before any check.
    Toggle,
}

/// [`Stacking`] as a designer wrote it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename = "Stacking")]
pub(crate) enum WrittenStacking {
    #[default]
    Refresh,
    Keep,
    Extend(WrittenTime),
    Pandemic(f64),
    PerStack,
    Ignore,
    Separate,
    Longest,
    Toggle,
}

impl From<Stacking> for WrittenStacking {
    fn from(stacking: Stacking) -> Self {
        match stacking {
            Stacking::Refresh => Self::Refresh,
            Stacking::Keep => Self::Keep,
            Stacking::Extend(max) => Self::Extend(max.into()),
            Stacking::Pandemic(fraction) => Self::Pandemic(fraction),
            Stacking::PerStack => Self::PerStack,
            Stacking::Ignore => Self::Ignore,
            Stacking::Separate => Self::Separate,
            Stacking::Longest => Self::Longest,
            Stacking::Toggle => Self::Toggle,
        }
    }
}

impl From<&WrittenStacking> for Stacking {
    #[inline]
    fn from(written: &WrittenStacking) -> Self {
        match written {
            WrittenStacking::Refresh => Self::Refresh,
            WrittenStacking::Keep => Self::Keep,
            WrittenStacking::Extend(max) => Self::Extend(max.lifetime()),
            WrittenStacking::Pandemic(fraction) => Self::Pandemic(*fraction),
            WrittenStacking::PerStack => Self::PerStack,
            WrittenStacking::Ignore => Self::Ignore,
            WrittenStacking::Separate => Self::Separate,
            WrittenStacking::Longest => Self::Longest,
            WrittenStacking::Toggle => Self::Toggle,
        }
    }
}

/// What an effect does when its time runs out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum Expiry {
    /// It ends, with all its stacks.
    #[default]
    Clear,
    /// It loses one stack and starts one duration again.
    OneStack,
}
