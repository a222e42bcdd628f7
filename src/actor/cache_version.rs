//! Detecting that the game has assigned another value to a component that holds a cache.
//!
//! An assignment, as in `*stats = old`, runs no hook. So the cache and its entity each hold a version
//! that is unique to one build. A clone has none, and a value that was moved has that of another.

use std::{
    marker::PhantomData,
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
};

use bevy::prelude::*;

/// In a cache: the version that it was built as, if it has been built.
#[derive(Debug, Default)]
pub(crate) struct BuiltAs(pub(crate) Option<NonZeroU32>);

impl Clone for BuiltAs {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// On an entity: the version of the latest build of its component `C`.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct CacheVersion<C: Component>(NonZeroU32, PhantomData<C>);

impl<C: Component> Default for CacheVersion<C> {
    fn default() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        // Small, to fit the padding of a cache. It wraps, but only recent versions are compared.
        let next = NonZeroU32::MIN.saturating_add(NEXT.fetch_add(1, Ordering::Relaxed));
        Self(next, PhantomData)
    }
}

impl<C: Component> CacheVersion<C> {
    /// Makes every earlier build stale, and returns the version for a new one.
    pub(crate) fn renew(version: Option<Mut<Self>>) -> BuiltAs {
        let new = Self::default().0;
        version.into_iter().for_each(|mut version| version.0 = new);
        BuiltAs(Some(new))
    }
}

impl BuiltAs {
    #[inline]
    pub(crate) fn is_current<C: Component>(&self, version: Option<&CacheVersion<C>>) -> bool {
        (self.0).is_some_and(|built| version.is_none_or(|version| version.0 == built))
    }
}
