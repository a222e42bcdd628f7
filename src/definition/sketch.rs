use std::hash::BuildHasher;

use bevy::platform::hash::FixedHasher;

use super::{EffectDefinition, Tag};

/// Four bytes that say what an effect might be. An actor keeps one beside each instance, so that a
/// search need visit only the likely ones. A match can be false; a mismatch cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sketch {
    /// A hash of the id, or zero for any.
    id: u16,
    /// A bit for each trait, and one of the rest for each tag.
    traits: u16,
}

/// What a search is for.
#[derive(Clone, Copy)]
pub(crate) struct Clue(Sketch);

impl Clue {
    pub(crate) const ANY: Self = Self::with(1 << 0);
    pub(crate) const EXCLUSIVE: Self = Self::with(1 << 1);
    pub(crate) const BLOCKS: Self = Self::with(1 << 2);
    pub(crate) const PACED: Self = Self::with(1 << 3);
    const FIRST_TAG_BIT: u64 = 4;

    const fn with(traits: u16) -> Self {
        Self(Sketch { id: 0, traits })
    }

    #[inline]
    pub(crate) fn twin_of(definition: &EffectDefinition) -> Self {
        let id = definition.sketch.id;
        Self(Sketch { id, ..Self::ANY.0 })
    }

    pub(crate) fn any_tag(tags: &[Tag]) -> Self {
        let bit =
            |tag| Self::FIRST_TAG_BIT + FixedHasher.hash_one(tag) % (16 - Self::FIRST_TAG_BIT);
        Self::with(tags.iter().fold(0, |bits, tag| bits | 1 << bit(tag)))
    }
}

impl Sketch {
    pub(super) fn of(definition: &EffectDefinition) -> Self {
        let clues = [
            Some(Clue::ANY),
            Some(Clue::any_tag(&definition.tags)),
            definition.exclusive.map(|_| Clue::EXCLUSIVE),
            definition.blocks.first().map(|_| Clue::BLOCKS),
            definition.tick_rate().map(|_| Clue::PACED),
        ];
        Self {
            id: FixedHasher.hash_one(definition.id()) as u16,
            traits: clues
                .iter()
                .flatten()
                .fold(0, |bits, clue| bits | clue.0.traits),
        }
    }

    #[inline]
    pub(crate) fn fits(self, Clue(clue): Clue) -> bool {
        self.traits & clue.traits != 0 && (self.id == clue.id || self.id == 0 || clue.id == 0)
    }
}

/// Fits every clue.
impl Default for Sketch {
    fn default() -> Self {
        let (id, traits) = (0, u16::MAX);
        Self { id, traits }
    }
}
