//! Sets of tags that are as cheap to copy as an id.

use std::{
    fmt,
    ops::Deref,
    sync::{LazyLock, PoisonError, RwLock},
};

use bevy::{platform::collections::HashSet, prelude::*};
use serde::{Deserialize, Deserializer, Serialize};
use smallvec::SmallVec;

use super::Tag;

/// The tags of a hit, or those that a modifier needs. It dereferences to a sorted slice.
///
/// As with an id, each distinct set is kept for the life of the process, so a copy costs nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Reflect, Serialize)]
#[reflect(opaque, Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(transparent)]
pub struct Tags(&'static [Tag]);

impl Tags {
    /// No tag.
    pub const NONE: Self = Self(&[]);

    /// These, and one more.
    #[must_use]
    pub fn with(self, tag: impl Into<Tag>) -> Self {
        self.iter().copied().chain([tag.into()]).collect()
    }

    /// Whether it has this tag.
    #[inline]
    pub fn has(self, tag: impl Into<Tag>) -> bool {
        self.contains(&tag.into())
    }

    #[inline]
    pub(crate) fn has_all(self, wanted: Self) -> bool {
        wanted.iter().all(|&tag| self.has(tag))
    }
}

impl<T: Into<Tag>> FromIterator<T> for Tags {
    fn from_iter<I: IntoIterator<Item = T>>(tags: I) -> Self {
        static SETS: LazyLock<RwLock<HashSet<&[Tag]>>> = LazyLock::new(RwLock::default);
        let mut tags = SmallVec::<[Tag; 8]>::from_iter(tags.into_iter().map(Into::into));
        tags.sort_unstable();
        tags.dedup();
        let known = SETS
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&tags[..])
            .copied();
        Self(known.unwrap_or_else(|| {
            let new: &[Tag] = tags.into_vec().leak();
            SETS.write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(new);
            new
        }))
    }
}

impl<T: Into<Tag>, const N: usize> From<[T; N]> for Tags {
    fn from(tags: [T; N]) -> Self {
        tags.into_iter().collect()
    }
}

impl Deref for Tags {
    type Target = [Tag];

    #[inline]
    fn deref(&self) -> &[Tag] {
        self.0
    }
}

impl fmt::Debug for Tags {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Tags {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Vec::<Tag>::deserialize(input).map(Self::from_iter)
    }
}
