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
    entries: IndexMap<Key<E::Id>, Arc<E>, FixedHasher>,
    renamed: HashMap<E::Id, E::Id>,
    nearest: NearestNames<E::Id>,
}

/// An id that compares by address first.
#[derive(Debug)]
struct Key<I>(I);

impl<I: Id> PartialEq for Key<I> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.is(other.0)
    }
}

impl<I: Id> Eq for Key<I> {}

/// Looks up text without making an id of it, which would keep the text for good.
struct Text<'a>(&'a str);

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(self.0.as_bytes());
    }
}

impl<I: Id> Equivalent<Key<I>> for Text<'_> {
    fn equivalent(&self, key: &Key<I>) -> bool {
        self.0 == key.0.as_ref()
    }
}

impl<I: Id> Hash for Key<I> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(self.0.as_ref().as_bytes());
    }
}

impl<E: Entry> Table<E> {
    pub(crate) fn new(entries: impl IntoIterator<Item = impl Into<Arc<E>>>) -> Self {
        let entries = entries.into_iter().map(Into::into);
        let entries = IndexMap::<_, Arc<E>, _>::from_iter(entries.map(|it| (Key(it.id()), it)));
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
        self.entries.get_index_of(&Key(id)).map(|at| at as u32)
    }

    #[inline]
    pub(crate) fn get(&self, id: E::Id) -> Option<&Arc<E>> {
        self.entries.get(&Key(id))
    }

    pub(crate) fn id_of(&self, text: &str) -> Option<E::Id> {
        Some(self.entries.get_key_value(&Text(text))?.0.0)
    }

    /// The current id for a saved one, following `formerly`.
    pub(crate) fn current(&self, id: E::Id) -> E::Id {
        self.renamed.get(&id).copied().unwrap_or(id)
    }

    #[cold]
    pub(crate) fn unknown(&self, id: E::Id) -> UnknownId<E::Id> {
        self.nearest.get(id, self.entries.keys().map(|key| key.0))
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &E> {
        self.entries.values().map(Arc::as_ref)
    }
}
