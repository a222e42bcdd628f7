use super::Stats;
use crate::{
    definition::{Definitions, StatId},
    time::Rate,
};

/// A `scale` or `rate` stat as a factor on time. An actor without `Stats` has the defined value.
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
