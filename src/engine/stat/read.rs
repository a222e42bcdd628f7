//! Reading stats for formulas and rates.

use super::state::Stats;
use crate::definition::{Definitions, StatId, StatLink};
use crate::time::Rate;

/// An actor without `Stats` has the definitions' own value.
#[inline]
pub(crate) fn stat_value(stats: Option<&Stats>, stat: &StatLink) -> f64 {
    let cache = stats.and_then(|stats| stats.cache.as_ref());
    let own = cache.and_then(|cache| Some(cache.value(cache.definitions.linked_index(stat)?)));
    own.unwrap_or(stat.default_value)
}

/// A stat as a factor on time. One that is not defined counts as 1.
#[inline]
pub(crate) fn factor(
    stat: Option<StatId>,
    stats: Option<&Stats>,
    definitions: &Definitions,
) -> Rate {
    let Some(stat) = stat else { return Rate::ONE };
    let own = stats.and_then(|stats| stats.cache.as_ref());
    let value = match own {
        Some(cache) => (cache.definitions.stat_index(stat)).map(|index| cache.value(index)),
        None => (definitions.stat_index(stat)).map(|index| definitions.node(index).default_value),
    };
    value.map_or(Rate::ONE, Rate::new)
}
