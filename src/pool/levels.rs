//! Levels: when a pool enters and leaves them.
//!
//! A level is entered at its threshold. A gain, a drain or a cost leaves it as soon as the value is
//! outside. Regeneration and a new `max` must go a margin further, so that an effect which turns the
//! regeneration around cannot make its level flicker.

use super::{Pools, state::PoolState, status::PoolStatus};
use crate::{
    definition::{Definitions, Direction, EffectId, Level, PoolAmount, PoolId, Side},
    time::Span,
};

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub(super) pool: PoolId,
    pub(super) level: Level,
    pub(super) is_entry: bool,
}

/// How far beyond its threshold a level is left.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Margin {
    None,
    /// Of `max`, or as far as empty or full.
    Hundredth,
}

impl PoolState {
    /// For each level, which way and how far the value must move to cross it.
    pub(super) fn level_distances(
        &self,
        status: PoolStatus,
        margin: Margin,
    ) -> impl Iterator<Item = (Level, Direction, PoolAmount)> {
        let (value, max) = (status.value, status.max.unwrap_or_default());
        let levels = if max.is_zero() { &[] } else { &self.levels[..] };
        levels.iter().filter_map(move |&(level, is_entered)| {
            let threshold = level.threshold(max);
            let margin = PoolAmount(if margin == Margin::None {
                0
            } else {
                max.0 / 100
            });
            let (direction, distance) = match (level.side, is_entered) {
                (Side::AtMost, false) => (Direction::Down, value - threshold),
                (Side::AtLeast, false) => (Direction::Up, threshold - value),
                (Side::AtMost, true) if threshold < PoolAmount::MAX => {
                    let exit = (threshold + margin)
                        .min(max)
                        .max(threshold + PoolAmount::BILLIONTH);
                    (Direction::Up, exit - value)
                }
                (Side::AtLeast, true) if !threshold.is_zero() => (
                    Direction::Down,
                    value - (threshold - margin.max(PoolAmount::BILLIONTH)),
                ),
                // No value is outside it.
                (_, true) => return None,
            };
            Some((level, direction, distance))
        })
    }

    /// The first level that it must enter or leave now.
    pub(super) fn crossing(&self) -> Option<Crossing> {
        if self.levels.is_empty() && self.entered.is_empty() {
            return None;
        }
        let margin = if self.was_moved {
            Margin::None
        } else {
            Margin::Hundredth
        };
        let mut distances = self
            .unfrozen()
            .into_iter()
            .flat_map(|it| self.level_distances(it, margin));
        let reached = distances.find(|(.., distance)| distance.is_zero());
        // A patch may have taken the level away, or the game the pool.
        let is_gone = |entered: &Level| self.levels.iter().all(|(level, _)| level != entered);
        let gone = || {
            self.entered
                .iter()
                .copied()
                .take_while(|_| self.has_lost_levels)
                .find(is_gone)
        };
        let level = reached.map(|(level, ..)| level).or_else(gone)?;
        let is_entry = !self.entered.contains(&level);
        Some(Crossing {
            pool: self.id,
            level,
            is_entry,
        })
    }

    /// The time until it must be walked. With no level to cross now, its margins hold again.
    #[inline]
    pub(super) fn until_due(&mut self) -> Option<Span> {
        if self.crossing().is_some() {
            return Some(Span::ZERO);
        }
        self.was_moved = false;
        self.until_next_stop(true)
    }

    /// The time until its regeneration reaches a level, or makes it full or empty.
    pub(super) fn until_next_stop(&self, with_levels: bool) -> Option<Span> {
        if self.regen.amount.is_zero() {
            return None;
        }
        let status = self.unfrozen().filter(|it| !it.regen.amount.is_zero())?;
        let way = status.regen.direction;
        let levels = self.level_distances(status, Margin::Hundredth);
        let ahead = levels.filter(|&(_, direction, _)| with_levels && direction == way);
        let distance =
            (ahead.map(|(.., distance)| distance)).fold(status.room(way), PoolAmount::min);
        status
            .time_to_move(way, distance)
            .filter(|it| !it.is_zero())
    }

    /// Keeps it in each level that a patch has only renamed, or moved.
    pub(super) fn match_levels(&mut self, definitions: &Definitions) {
        let levels = Vec::from_iter(self.definition.iter().flat_map(|it| it.checked_levels()));
        for at in 0..self.entered.len() {
            let old = &mut self.entered[at];
            old.effect = definitions.current_effect(old.effect);
            let old = *old;
            let is_moved = |new: &&Level| {
                (new.effect, new.side) == (old.effect, old.side) && !self.entered.contains(new)
            };
            if let Some(&new) = levels
                .iter()
                .find(is_moved)
                .filter(|_| !levels.contains(&old))
            {
                self.entered[at] = new;
            }
        }
        self.levels = Vec::from_iter(levels.iter().map(|it| (*it, self.entered.contains(it))));
        self.has_lost_levels = self.entered.iter().any(|it| !levels.contains(it));
    }
}

impl Pools {
    /// By pool id, and then as listed.
    pub(super) fn next_crossing(&self) -> Option<Crossing> {
        self.inner.states.iter().find_map(PoolState::crossing)
    }

    pub(super) fn cross(
        &mut self,
        Crossing {
            pool,
            level,
            is_entry,
        }: Crossing,
    ) {
        if let Some(state) = self.state_mut(pool) {
            state.entered.retain(|entered| *entered != level);
            state.entered.extend(is_entry.then_some(level));
            let same = state.levels.iter_mut().filter(|it| it.0 == level);
            same.for_each(|(_, is_entered)| *is_entered = is_entry);
        }
    }

    /// The effects of the levels that it is in.
    pub(crate) fn level_effects(&self) -> impl Iterator<Item = EffectId> {
        self.inner
            .states
            .iter()
            .flat_map(|it| &it.entered)
            .map(|level| level.effect)
    }
}
