use std::sync::Arc;

use bevy::platform::collections::HashMap;

use super::{UnknownId, entry::Entry, error::unknown};

/// The definitions of one kind, by id.
#[derive(Debug)]
pub(super) struct Table<E: Entry> {
    pub(super) entries: Vec<Arc<E>>,
    positions: HashMap<E::Id, u32>,
    renamed: HashMap<E::Id, E::Id>,
}

impl<E: Entry> Table<E> {
    pub(super) fn new(entries: impl IntoIterator<Item = E>) -> Self {
        let entries: Vec<_> = entries.into_iter().map(Arc::new).collect();
        let positions = entries.iter().map(|entry| entry.id()).zip(0..).collect();
        let renamed = entries
            .iter()
            .flat_map(|entry| entry.formerly().iter().map(|&old| (old, entry.id())))
            .collect();
        Self {
            entries,
            positions,
            renamed,
        }
    }

    #[inline]
    pub(super) fn position(&self, id: E::Id) -> Option<u32> {
        self.positions.get(&id).copied()
    }

    #[inline]
    pub(super) fn get(&self, id: E::Id) -> Option<&Arc<E>> {
        self.entries.get(self.position(id)? as usize)
    }

    /// The id that a saved one goes by today.
    pub(super) fn current(&self, id: E::Id) -> E::Id {
        self.renamed.get(&id).copied().unwrap_or(id)
    }

    #[cold]
    pub(super) fn unknown(&self, id: E::Id) -> UnknownId<E::Id> {
        unknown(id, self.entries.iter().map(|entry| entry.id()))
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &E> {
        self.entries.iter().map(Arc::as_ref)
    }
}
