//! Binding pools to the definitions, to the actor's kind, and to the stats that they read.

use smallvec::SmallVec;

use super::{set::Pools, state::PoolState};
use crate::definition::{Definitions, KindDefinition, Level};
use crate::engine::stat::Stats;
use crate::event::{EventTime, MissingDefinition};

impl Pools {
    pub(crate) fn bind(
        &mut self,
        definitions: &Definitions,
        kind: Option<&KindDefinition>,
        stats: Option<&Stats>,
        missing: &mut Vec<MissingDefinition>,
    ) {
        self.edit_all(|_| {});
        let is_renamed = |state: &PoolState| definitions.current_pool(state.id) != state.id;
        let mut states = self.0.states.take_sorted();
        let renamed = Vec::from_iter(states.iter().filter(|state| is_renamed(state)).cloned());
        states.retain(|state| !is_renamed(state));
        self.0.states = states.into();
        for old in renamed {
            self.adopt(PoolState {
                id: definitions.current_pool(old.id),
                ..old
            });
        }
        let of_kind = kind.map_or(&[][..], |kind| &kind.whole().pools);
        of_kind.iter().for_each(|&id| _ = self.state_or_new(id));
        self.0.states = self.0.states.take_sorted().into();
        let mut is_of_kind = SmallVec::<[_; 16]>::from_elem(false, self.0.states.len());
        of_kind
            .iter()
            .filter_map(|&id| self.0.states.slot(id))
            .for_each(|slot| is_of_kind[slot] = true);

        let now = self.0.now();
        for (state, is_of_kind) in self.0.states.iter_mut().zip(is_of_kind) {
            let definition = definitions.shared_pool(state.id);
            missing.extend(
                definition
                    .is_none()
                    .then_some(MissingDefinition::Pool(state.id)),
            );
            let definition = definition.filter(|_| state.is_own || is_of_kind);
            // A patch may have shortened either.
            if let Some(definition) = definition {
                state.carry %= definition.per_span().nanos().cast_signed();
                state.delay = state.delay.min(definition.delay_span());
            }
            let rename = |(level, margin): (Level, _)| {
                (
                    Level {
                        effect: definitions.current_effect(level.effect),
                        ..level
                    },
                    margin,
                )
            };
            state.set_levels(
                definition.cloned(),
                state.entered_levels().map(rename).collect(),
            );
            (state.as_of, state.due) = (now, now);
            state.follow(stats);
        }
        self.0.definitions = Some(definitions.share());
        self.0.wake_by(now);
    }

    /// Takes in a pool's state, unless the pool with that id has started.
    pub(super) fn adopt(&mut self, other: PoolState) {
        let state = self.state_or_new(other.id);
        let is_own = state.is_own || other.is_own;
        if state.value.is_none() {
            *state = other;
        }
        state.is_own = is_own;
    }

    /// Follows a direct edit of the stats, ahead of the next walk. Returns whether that has changed a pool.
    #[inline]
    pub(crate) fn follow_changed(&mut self, stats: Option<&Stats>) -> bool {
        let mut has_changed = false;
        for readers in stats.into_iter().flat_map(Stats::changed_readers) {
            for slot in self.0.states.slots_of(&readers.pools) {
                has_changed |= self.edit(slot, EventTime::NOW, |state, _| state.follow(stats));
            }
        }
        has_changed
    }
}
