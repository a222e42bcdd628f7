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

/// The values at which a pool next crosses a level. They hold until its `max` or its levels change.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct NearestLevels {
    /// For each `Margin`, and in that for each `Direction`.
    values: [[Option<PoolAmount>; 2]; 2],
    /// Whether it is in a level that a patch has taken away, or the game with the pool.
    has_lost: bool,
}

impl Level {
    /// Which way the value must move to cross it, and to where.
    fn crossed_at(
        self,
        is_entered: bool,
        max: PoolAmount,
        margin: Margin,
    ) -> Option<(Direction, PoolAmount)> {
        let threshold = self.threshold(max);
        let margin = match margin {
            Margin::None => PoolAmount::ZERO,
            Margin::Hundredth => PoolAmount(max.0 / 100),
        };
        match (self.side, is_entered) {
            _ if max.is_zero() => None,
            (Side::AtMost, false) => Some((Direction::Down, threshold)),
            (Side::AtLeast, false) => Some((Direction::Up, threshold)),
            (Side::AtMost, true) if threshold < PoolAmount::MAX => {
                let exit = (threshold + margin).min(max);
                Some((Direction::Up, exit.max(threshold + PoolAmount::BILLIONTH)))
            }
            (Side::AtLeast, true) if !threshold.is_zero() => Some((
                Direction::Down,
                threshold - margin.max(PoolAmount::BILLIONTH),
            )),
            // No value is outside it.
            (_, true) => None,
        }
    }
}

/// Zero if `value` is there or beyond.
#[inline]
fn distance(value: PoolAmount, direction: Direction, to: PoolAmount) -> PoolAmount {
    match direction {
        Direction::Up => to - value,
        Direction::Down => value - to,
    }
}

impl PoolState {
    fn levels(&self) -> impl Iterator<Item = Level> {
        self.definition.iter().flat_map(|it| it.checked_levels())
    }

    fn crossings(&self, margin: Margin) -> impl Iterator<Item = (Level, Direction, PoolAmount)> {
        self.levels().filter_map(move |level| {
            let is_entered = self.entered.contains(&level);
            let (direction, at) =
                level.crossed_at(is_entered, self.max.unwrap_or_default(), margin)?;
            Some((level, direction, at))
        })
    }

    fn lost_level(&self) -> Option<Level> {
        let mut entered = self.entered.iter().copied();
        entered.find(|&entered| self.levels().all(|level| level != entered))
    }

    /// It must follow each change to the definition, to `max` or to the entered levels.
    pub(super) fn find_nearest_levels(&mut self) {
        self.nearest_levels = self.compute_nearest_levels().map(Box::new);
    }

    fn compute_nearest_levels(&self) -> Option<NearestLevels> {
        self.levels().chain(self.entered.iter().copied()).next()?;
        let values = [Margin::None, Margin::Hundredth].map(|margin| {
            self.crossings(margin)
                .fold(
                    [None; 2],
                    |[up, down], (_, direction, at)| match direction {
                        Direction::Up => [Some(up.map_or(at, |up| at.min(up))), down],
                        Direction::Down => [up, down.max(Some(at))],
                    },
                )
        });
        Some(NearestLevels {
            values,
            has_lost: self.lost_level().is_some(),
        })
    }

    /// How far `value` is from the next level that lies that way.
    #[inline]
    pub(super) fn distance_to_level(
        &self,
        value: PoolAmount,
        way: Direction,
        margin: Margin,
    ) -> Option<PoolAmount> {
        let at = self.nearest_levels.as_ref()?.values[margin as usize][way as usize]?;
        Some(distance(value, way, at))
    }

    #[inline]
    pub(super) fn is_at_level(&self, value: PoolAmount, margin: Margin) -> bool {
        let is_there = |way| {
            self.distance_to_level(value, way, margin)
                .is_some_and(PoolAmount::is_zero)
        };
        is_there(Direction::Up) || is_there(Direction::Down)
    }

    fn margin(&self) -> Margin {
        if self.was_moved {
            Margin::None
        } else {
            Margin::Hundredth
        }
    }

    /// Whether it must enter or leave a level now.
    #[inline]
    pub(super) fn must_cross(&self) -> bool {
        debug_assert_eq!(
            self.nearest_levels.as_deref(),
            self.compute_nearest_levels().as_ref()
        );
        self.nearest_levels.as_ref().is_some_and(|nearest| {
            nearest.has_lost
                || self
                    .unfrozen()
                    .is_some_and(|it| self.is_at_level(it.value, self.margin()))
        })
    }

    /// Whether its value is outside a level that it is still in.
    pub(super) fn has_left_a_level(&self) -> bool {
        self.unfrozen().is_some_and(|PoolStatus { value, .. }| {
            let mut exits = self
                .crossings(Margin::None)
                .filter(|(level, ..)| self.entered.contains(level));
            exits.any(|(_, way, at)| distance(value, way, at).is_zero())
        })
    }

    /// The first level that it must enter or leave now.
    fn crossing(&self) -> Option<Crossing> {
        let reached = self.unfrozen().and_then(|PoolStatus { value, .. }| {
            self.crossings(self.margin())
                .find(|&(_, way, at)| distance(value, way, at).is_zero())
        });
        let level = reached
            .map(|(level, ..)| level)
            .or_else(|| self.lost_level())?;
        Some(Crossing {
            pool: self.id,
            level,
            is_entry: !self.entered.contains(&level),
        })
    }

    /// The time until it must be walked. With no level to cross now, its margins hold again.
    #[inline]
    pub(super) fn until_due(&mut self) -> Option<Span> {
        /// Its timer may be a little early before this, which costs at most one more walk.
        const EXACT_WITHIN: Span = Span::from_nanos(1_000_000_000);
        if self.must_cross() {
            return Some(Span::ZERO);
        }
        self.was_moved = false;
        self.until_next_stop(true, EXACT_WITHIN)
    }

    /// The time until its regeneration reaches a level, or makes it full or empty. Beyond `exact_within`
    /// it is an estimate that is never late.
    #[inline]
    pub(super) fn until_next_stop(&self, with_levels: bool, exact_within: Span) -> Option<Span> {
        if self.regen.amount.is_zero() {
            return None;
        }
        let status = self.unfrozen().filter(|it| !it.regen.amount.is_zero())?;
        let (way, room) = (status.regen.direction, status.room(status.regen.direction));
        let to_level = self.distance_to_level(status.value, way, Margin::Hundredth);
        let distance = to_level
            .filter(|_| with_levels)
            .map_or(room, |it| it.min(room));
        if distance.is_zero() {
            return None;
        }
        let at_least = Some(status.regen.time_before(distance)).filter(|&it| it > exact_within);
        at_least.or_else(|| status.time_to_move(way, distance))
    }

    /// Keeps it in each level that a patch has only renamed, or moved.
    pub(super) fn match_levels(&mut self, definitions: &Definitions) {
        let levels = Vec::from_iter(self.levels());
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
        self.find_nearest_levels();
    }
}

impl Pools {
    /// By pool id, and then as listed.
    pub(super) fn next_crossing(&self) -> Option<Crossing> {
        self.set
            .states
            .iter()
            .find(|it| it.must_cross())?
            .crossing()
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
            state.find_nearest_levels();
        }
    }

    /// The effects of the levels that it is in.
    pub(crate) fn level_effects(&self) -> impl Iterator<Item = EffectId> {
        self.set
            .states
            .iter()
            .flat_map(|it| &it.entered)
            .map(|level| level.effect)
    }
}
