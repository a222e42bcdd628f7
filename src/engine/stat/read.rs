//! Reading stats for formulas and rates.

use std::sync::Arc;

use smallvec::SmallVec;

use super::state::Stats;
use crate::definition::{Definitions, EffectDefinition, StatId, StatLink};
use crate::format::v1::Bases;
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

/// A copy of a few of an actor's stats, sorted by id. The others read as the definitions' own.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CapturedStats(Option<Arc<[(StatId, f64)]>>);

impl CapturedStats {
    pub(crate) const NONE: &Self = &Self(None);

    /// Those of a source that an effect reads, as a hit with its tags would see them.
    pub(crate) fn of(stats: Option<&Stats>, effect: &EffectDefinition) -> Self {
        let all = stats.and_then(|stats| stats.tagged(effect.derived.tags, Default::default()));
        effect
            .derived
            .captures
            .iter()
            .filter_map(|stat| Some((stat.id, all.as_ref()?.value_of(stat))))
            .collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn get(&self, id: StatId) -> Option<f64> {
        let values = self.0.as_ref()?;
        Some(values[values.binary_search_by_key(&id, |it| it.0).ok()?].1)
    }

    #[inline]
    pub(crate) fn value(&self, stat: &StatLink) -> f64 {
        self.get(stat.id).unwrap_or(stat.default_value)
    }

    fn iter(&self) -> impl Iterator<Item = (StatId, f64)> {
        self.0.iter().flat_map(|values| values.iter().copied())
    }

    /// Follows `formerly`.
    pub(crate) fn rename(&mut self, definitions: &Definitions) {
        let renamed = |(id, value)| (definitions.current_stat(id), value);
        if !self.iter().map(renamed).eq(self.iter()) {
            *self = self.iter().map(renamed).collect();
        }
    }
}

impl FromIterator<(StatId, f64)> for CapturedStats {
    fn from_iter<I: IntoIterator<Item = (StatId, f64)>>(values: I) -> Self {
        let mut values = SmallVec::<[_; 8]>::from_iter(values);
        values.sort_by_key(|&(id, _)| id);
        values.dedup_by_key(|&mut (id, _)| id);
        Self((!values.is_empty()).then(|| values[..].into()))
    }
}

impl From<&CapturedStats> for Bases {
    fn from(live: &CapturedStats) -> Self {
        Self(live.iter().collect())
    }
}

impl From<&Bases> for CapturedStats {
    fn from(saved: &Bases) -> Self {
        saved.0.iter().map(|(&id, &value)| (id, value)).collect()
    }
}
