//! Who has yet to hear that a stat has changed: what is computed from it, and the game.

use std::mem;

use bevy::ecs::entity::Entity;

use super::{cache::StatCache, state::Stats};
use crate::definition::{Definitions, Readers, StatIndex};
use crate::event::StatChanged;

impl Stats {
    /// Whether something that is computed from a stat has yet to follow it.
    #[inline]
    pub(crate) fn has_changes_to_follow(&self) -> bool {
        self.cache
            .as_ref()
            .is_some_and(|cache| !cache.changed.is_empty())
    }

    /// What has yet to follow.
    #[inline]
    pub(in crate::engine) fn changed_readers(&self) -> impl Iterator<Item = &Readers> {
        self.cache.iter().flat_map(|cache| {
            cache
                .changed
                .iter()
                .map(|&stat| &cache.definitions.node(stat).readers)
        })
    }

    /// A stat whose readers now count as having followed. With other definitions, a rebuild is to come.
    #[inline]
    pub(in crate::engine) fn pop_changed(
        &mut self,
        definitions: &Definitions,
    ) -> Option<StatIndex> {
        let cache = self.cache.as_mut()?;
        cache
            .changed
            .last()
            .filter(|_| cache.definitions.is(definitions))?;
        cache.changed.pop()
    }

    pub(in crate::engine) fn forget_changed(&mut self) {
        self.cache
            .iter_mut()
            .for_each(|cache| cache.changed.clear());
    }

    #[inline]
    pub(crate) fn has_unannounced_changes(&self) -> bool {
        self.restored || self.cache.as_ref().is_some_and(|cache| cache.has_news)
    }

    /// The events for what has changed since the last call.
    pub(crate) fn take_changes(&mut self, entity: Entity) -> impl Iterator<Item = StatChanged> {
        let restored = mem::take(&mut self.restored);
        let changes = self.cache.iter_mut().flat_map(StatCache::take_changes);
        changes.map(move |(id, old, new)| StatChanged {
            entity,
            id,
            old,
            new,
            restored,
        })
    }
}
