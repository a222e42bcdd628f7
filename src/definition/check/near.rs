//! Finding names that differ by one letter, for the names that need no definition.

use std::hash::{BuildHasher, Hash, Hasher};

use bevy::platform::{collections::HashMap, hash::FixedHasher};
use smallvec::SmallVec;

use crate::definition::Id;

/// Two such names are equal once each has lost a letter at most, so a look-up need not read all the others.
pub(crate) struct NearNames<I>(HashMap<u64, SmallVec<[I; 1]>>);

impl<I> Default for NearNames<I> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

/// Nobody types a longer name.
const LONGEST: usize = 64;
/// More that share a stem are a series.
const MOST_ALIKE: usize = 8;

fn stems(name: &str) -> impl Iterator<Item = u64> {
    let letters = if name.len() <= LONGEST {
        name.chars().count() + 1
    } else {
        0
    };
    (0..letters).map(move |lost| {
        let mut hasher = FixedHasher.build_hasher();
        name.chars()
            .enumerate()
            .filter(|&(at, _)| at != lost)
            .for_each(|(_, letter)| letter.hash(&mut hasher));
        hasher.finish()
    })
}

/// A series such as `wave_1` and `wave_2`, or `key_q` and `key_w`, is no slip.
fn is_slip(a: &str, b: &str) -> bool {
    fn words(name: &str) -> impl Iterator<Item = &str> {
        name.split(|letter: char| !letter.is_alphabetic())
            .filter(|word| word.chars().count() > 1)
    }
    let has_number = |name: &str| name.contains(|letter: char| letter.is_ascii_digit());
    let is_series = words(a).eq(words(b))
        && (has_number(a) || has_number(b) || a.split(['_', ' ', '-']).any(|word| word.len() == 1));
    strsim::osa_distance(a, b) == 1 && a.len().max(b.len()) > 1 && !is_series
}

impl<I: Id> NearNames<I> {
    pub(crate) fn add(&mut self, id: I) {
        for stem in stems(id.name()) {
            let alike = self.0.entry(stem).or_default();
            if alike.len() < MOST_ALIKE && !alike.contains(&id) {
                alike.push(id);
            }
        }
    }

    /// Another name of which this one may be a slip.
    pub(crate) fn near(&self, id: I) -> Option<I> {
        let mut alike = stems(id.name())
            .filter_map(|stem| self.0.get(&stem))
            .flatten()
            .copied();
        alike.find(|other| is_slip(id.name(), other.name()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::definition::SignalId;

    #[test]
    fn a_letter_too_many_too_few_wrong_or_swapped_is_near_and_a_series_is_not() {
        let mut names = NearNames::<SignalId>::default();
        ["turn_start", "wave_1", "key_q", "hit"]
            .into_iter()
            .for_each(|name| names.add(name.into()));
        let near = |name: &str| names.near(name.into()).map(SignalId::as_str);
        assert_eq!(
            [
                "turn_strat",
                "turn_stat",
                "turn_starts",
                "Turn_start",
                "turn start"
            ]
            .map(near),
            [Some("turn_start"); 5]
        );
        assert_eq!(
            ["turn_start", "turn_end", "wave_2", "key_w", "heal"].map(near),
            [None; 5]
        );
    }
}
