//! The entries of one section, by their ids and their former ids.

use crate::definition::id::hash_of;
use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use bevy::platform::{collections::HashMap, hash::FixedHasher};
use indexmap::{Equivalent, IndexMap};

use crate::definition::{Id, UnknownId, check::error::NearestNames, schema::entry::Entry};

/// The definitions of one kind, by id.
#[derive(Debug)]
pub(crate) struct Table<E: Entry> {
    entries: IndexMap<E::Id, Arc<E>, FixedHasher>,
    renamed: HashMap<E::Id, E::Id>,
    nearest: NearestNames<E::Id>,
}

/// Looks up text without making an id of it, which would keep the text for good.
struct Text<'a>(&'a str);

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(hash_of(self.0));
    }
}

impl<I: Id> Equivalent<I> for Text<'_> {
    fn equivalent(&self, id: &I) -> bool {
        self.0 == id.as_ref()
    }
}

impl<E: Entry> Table<E> {
    pub(crate) fn new(entries: impl IntoIterator<Item = impl Into<Arc<E>>>) -> Self {
        let entries = entries.into_iter().map(Into::into);
        let entries = IndexMap::<_, Arc<E>, _>::from_iter(entries.map(|it| (it.id(), it)));
        let renamed = (entries.values())
            .flat_map(|entry| entry.formerly().iter().map(|&old| (old, entry.id())))
            .collect();
        Self {
            entries,
            renamed,
            nearest: NearestNames::new(),
        }
    }

    #[inline]
    pub(crate) fn position(&self, id: E::Id) -> Option<u32> {
        self.entries.get_index_of(&id).map(|at| at as u32)
    }

    #[inline]
    pub(crate) fn get(&self, id: E::Id) -> Option<&Arc<E>> {
        self.entries.get(&id)
    }

    pub(crate) fn id_of(&self, text: &str) -> Option<E::Id> {
        Some(*self.entries.get_key_value(&Text(text))?.0)
    }

    /// The current id for a saved one, following `formerly`.
    pub(crate) fn current(&self, id: E::Id) -> E::Id {
        self.renamed.get(&id).copied().unwrap_or(id)
    }

    #[cold]
    pub(crate) fn unknown(&self, id: E::Id) -> UnknownId<E::Id> {
        self.nearest.get(id, self.entries.keys().copied())
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &E> {
        self.entries.values().map(Arc::as_ref)
    }
}
