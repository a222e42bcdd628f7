//! An actor's copies of the stats that it reads through links.

use super::{cache::StatCache, state::Stats};
use crate::definition::{Definitions, LinkId, StatIndex, StatLink};

#[inline]
pub(in crate::engine) fn linked_value(stats: Option<&Stats>, link: LinkId, stat: &StatLink) -> f64 {
    let cache = stats.and_then(|stats| stats.cache.as_ref());
    cache
        .and_then(|cache| Some(cache.value(cache.definitions.copy_index(link, stat)?)))
        .unwrap_or(0.0)
}

/// An actor without `Stats` has the definitions' own value.
pub(in crate::engine) fn value_at(
    stats: Option<&Stats>,
    stat: StatIndex,
    definitions: &Definitions,
) -> f64 {
    let cache = stats.and_then(|stats| stats.cache.as_ref());
    let cache = cache.filter(|cache| cache.definitions.is(definitions));
    cache.map_or(definitions.node(stat).default_value, |cache| {
        cache.value(stat)
    })
}

impl Stats {
    /// Returns whether that has changed it. [`recompute`](Self::recompute) must follow.
    pub(in crate::engine) fn set_copy(
        &mut self,
        copy: StatIndex,
        value: f64,
        definitions: &Definitions,
    ) -> bool {
        let cache = self
            .cache
            .as_mut()
            .filter(|cache| cache.definitions.is(definitions));
        cache
            .filter(|cache| cache.value(copy) != value)
            .map(|cache| cache.set_value(copy, value))
            .is_some()
    }

    pub(in crate::engine) fn recompute(&mut self) {
        self.cache.iter_mut().for_each(StatCache::recompute);
    }

    pub(in crate::engine) fn is_muted(&self, link: LinkId) -> bool {
        self.cache
            .as_ref()
            .is_some_and(|cache| cache.muted.contains(&link))
    }

    pub(in crate::engine) fn set_muted(&mut self, link: LinkId, is_muted: bool) {
        if let Some(cache) = &mut self.cache {
            let others = cache.muted.iter().copied().filter(|&other| other != link);
            cache.muted = others.chain(is_muted.then_some(link)).collect();
        }
    }
}
