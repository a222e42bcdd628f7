//! Fast searches through an actor's effects.
//!
//! Reading an instance is a random access to another entity. So the actor's list has a four-byte
//! mask beside each instance, like a small Bloom filter, and a search reads only the instances
//! whose masks match. A mask may match wrongly, but never fails to match an instance that is
//! wanted.

use std::hash::BuildHasher;

use bevy::platform::hash::FixedHasher;

use crate::definition::{EffectDefinition, EffectId, Suppression, Tag, When};

/// A summary of an effect: its id, its tags and which features it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EffectMask {
    /// A hash of the id, or zero for any.
    id: u16,
    /// One bit for each feature. Tags are hashed into the other bits.
    bits: u16,
}

/// What a search is for.
#[derive(Clone, Copy)]
pub(crate) struct EffectFilter(EffectMask);

impl EffectFilter {
    pub(crate) const ANY: Self = Self::with(1 << 0);
    pub(crate) const SUPPRESSION: Self = Self::with(1 << 1);
    pub(crate) const BLOCKS: Self = Self::with(1 << 2);
    pub(crate) const LIVE_FORMULAS: Self = Self::with(1 << 3);
    pub(crate) const READ_BY_COOLDOWNS: Self = Self::with(1 << 4);
    pub(crate) const WALKS_TICKS: Self = Self::with(1 << 5);
    pub(crate) const HAS_INTERESTS: Self = Self::with(1 << 6);
    const FIRST_TAG_BIT: u64 = 7;

    const fn with(bits: u16) -> Self {
        Self(EffectMask { id: 0, bits })
    }

    #[inline]
    pub(crate) fn same_id(definition: &EffectDefinition) -> Self {
        let id = definition.derived.mask.id;
        Self(EffectMask { id, ..Self::ANY.0 })
    }

    pub(crate) fn with_id(id: EffectId) -> Self {
        let id = FixedHasher.hash_one(id) as u16;
        Self(EffectMask { id, ..Self::ANY.0 })
    }

    pub(crate) fn any_tag(tags: &[Tag]) -> Self {
        let bit =
            |tag| Self::FIRST_TAG_BIT + FixedHasher.hash_one(tag) % (16 - Self::FIRST_TAG_BIT);
        Self::with(tags.iter().fold(0, |bits, tag| bits | 1 << bit(tag)))
    }
}

impl EffectMask {
    /// The rest of what is derived must be there already.
    pub(crate) fn of(definition: &EffectDefinition) -> Self {
        let derived = &definition.derived;
        let filters = [
            Some(EffectFilter::ANY),
            Some(EffectFilter::any_tag(&definition.tags)),
            (derived.suppression != Suppression::None).then_some(EffectFilter::SUPPRESSION),
            definition.blocks.first().map(|_| EffectFilter::BLOCKS),
            derived
                .has_live_formulas
                .then_some(EffectFilter::LIVE_FORMULAS),
            derived
                .is_read_by_cooldowns
                .then_some(EffectFilter::READ_BY_COOLDOWNS),
            derived.walks_ticks.then_some(EffectFilter::WALKS_TICKS),
            (derived.interests != Interests::default()).then_some(EffectFilter::HAS_INTERESTS),
        ];
        Self {
            id: EffectFilter::with_id(definition.id()).0.id,
            bits: filters
                .iter()
                .flatten()
                .fold(0, |bits, filter| bits | filter.0.bits),
        }
    }

    #[inline]
    pub(crate) fn may_match(self, EffectFilter(filter): EffectFilter) -> bool {
        self.bits & filter.bits != 0 && (self.id == filter.id || self.id == 0 || filter.id == 0)
    }
}

/// Matches every filter.
impl Default for EffectMask {
    fn default() -> Self {
        let (id, bits) = (0, u16::MAX);
        Self { id, bits }
    }
}

/// The signals, uses and tags that some rules wait for, each hashed to one bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Interests(u32);

impl Interests {
    pub(crate) fn of(causes: impl IntoIterator<Item = When>) -> Self {
        let bit = |when| 1 << (FixedHasher.hash_one(when) % u64::from(u32::BITS));
        Self(causes.into_iter().fold(0, |bits, when| bits | bit(when)))
    }

    pub(crate) fn add(&mut self, others: Self) {
        self.0 |= others.0;
    }

    pub(crate) fn may_overlap(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}
