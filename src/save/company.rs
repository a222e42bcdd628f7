//! Actors that can reach each other come back together. A restored one waits a few frames for such keys that
//! are in the save, and that the game has yet to spawn.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{
    SaveKey, Unclaimed,
    record::{ActorRecord, SavedEffect},
};
use crate::{definition::Definitions, offline::MOST_FRAMES_WAITED, time::Offline};

impl ActorRecord {
    pub(super) fn named_keys(&self) -> impl Iterator<Item = &SaveKey> {
        self.keys_where(|_| true)
    }

    /// Those that it can reach, or ends with.
    fn tied_keys<'a>(&'a self, definitions: &'a Definitions) -> impl Iterator<Item = &'a SaveKey> {
        self.keys_where(
            |saved| match definitions.effect(definitions.current_effect(saved.id)) {
                Some(own) => {
                    own.derived.is_tied_to_source
                        || own.ends_with_source
                        || own.derived.is_tied_to_target && saved.target.is_some()
                }
                None => saved.offline == Offline::Run,
            },
        )
    }

    fn keys_where(&self, counts: impl Fn(&&SavedEffect) -> bool) -> impl Iterator<Item = &SaveKey> {
        let sources = self
            .effects
            .iter()
            .filter(|saved| saved.source.key().is_some() || saved.target.is_some())
            .filter(counts)
            .flat_map(|saved| saved.target.iter().chain([&saved.source]));
        let in_actions = self
            .actions
            .iter()
            .flat_map(|action| action.payload.entities.iter().flatten());
        let named = sources
            .chain(self.links.values())
            .filter_map(|end| end.key())
            .chain(in_actions);
        named.filter(|&key| *key != self.key)
    }
}

/// For each actor that waits, how many frames it has.
#[derive(Default)]
pub(crate) struct Patience(EntityHashMap<u8>);

impl Patience {
    /// Those of the actors that are about to get their state which must wait another frame.
    pub(super) fn waiting(&mut self, world: &World, arrivals: &[Entity]) -> EntityHashSet {
        let (unclaimed, definitions) = (
            world.resource::<Unclaimed>(),
            world.resource::<Definitions>(),
        );
        let record_of = |&actor: &Entity| {
            Some((world.get::<SaveKey>(actor)?, actor)).filter(|(key, _)| unclaimed.has(key))
        };
        let arriving = HashMap::<_, _>::from_iter(arrivals.iter().filter_map(record_of));
        let (mut seen, mut waited) = (HashSet::new(), EntityHashMap::new());
        for &first in arriving.keys() {
            let (mut company, mut is_whole, mut next) =
                (Vec::from_iter(seen.insert(first).then_some(first)), true, 0);
            while let Some(record) = company.get(next).and_then(|key| unclaimed.get(key)) {
                next += 1;
                let naming = unclaimed
                    .naming(&record.key)
                    .filter(|other| other.tied_keys(definitions).any(|key| *key == record.key));
                let named = record
                    .tied_keys(definitions)
                    .filter(|key| unclaimed.has(key));
                for key in naming.map(|other| &other.key).chain(named) {
                    is_whole &= arriving.contains_key(key);
                    company.extend((arriving.contains_key(key) && seen.insert(key)).then_some(key));
                }
            }
            let frames = |key: &&SaveKey| self.0.get(&arriving[*key]).copied().unwrap_or(0);
            if !is_whole && company.iter().map(frames).max() < Some(MOST_FRAMES_WAITED) {
                waited.extend(company.iter().map(|key| (arriving[*key], frames(key) + 1)));
            }
        }
        self.0 = waited;
        self.0.keys().copied().collect()
    }
}
