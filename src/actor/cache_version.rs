//! Detecting that the game has assigned another value to a component that holds a cache.
//!
//! An assignment, as in `*stats = old`, runs no hook. So the cache and its entity each hold a version
//! that is unique to one build. A clone has none, and a value that was moved has that of another.

use std::{
    marker::PhantomData,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::prelude::*;

/// A field whose value is not copied to a clone.
#[derive(Debug, Default)]
pub(crate) struct NotCloned<T>(pub(crate) T);

impl<T: Default> Clone for NotCloned<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// In a cache: the version that it was built as.
pub(crate) type BuiltAs = NotCloned<Option<u64>>;

/// On an entity: the version of the latest build of its component `C`.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct CacheVersion<C: Component>(u64, PhantomData<C>);

impl<C: Component> Default for CacheVersion<C> {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed), PhantomData)
    }
}

impl<C: Component> CacheVersion<C> {
    /// Makes every earlier build stale, and returns the version for a new one.
    pub(crate) fn renew(version: Option<Mut<Self>>) -> BuiltAs {
        let new = Self::default().0;
        version.into_iter().for_each(|mut version| version.0 = new);
        NotCloned(Some(new))
    }
}

impl BuiltAs {
    #[inline]
    pub(crate) fn is_current<C: Component>(&self, version: Option<&CacheVersion<C>>) -> bool {
        (self.0).is_some_and(|built| version.is_none_or(|version| version.0 == built))
    }
}
