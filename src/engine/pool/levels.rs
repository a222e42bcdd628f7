//! Levels: at what values a pool enters and leaves them.
//!
//! A level is entered at its mark, and left as soon as the value is outside. If regeneration has brought the
//! pool in, regeneration must take it a margin further, or an effect that turns the regeneration around would
//! switch without end. A level is judged as if its own effect did not change `max`, for the same reason.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    set::Pools,
    state::{Mover, PoolState},
};
use crate::definition::{
    Amount, Direction, EffectId, Ladder, Level, PoolDefinition, Resize, Rung, Side,
};

/// Whether a level is left only beyond its margin: a hundredth of `max`, or 1 without a `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Margin {
    None,
    Holds,
}

/// A level that a pool is in.
pub(super) type Entered = (Level, Margin);

#[derive(Clone, Debug, Default)]
pub(super) struct Levels {
    /// For each of its definition's ladder.
    pub(super) rungs: SmallVec<[RungState; 1]>,
    /// Those that a patch has taken away, or the game with the pool. It must leave them.
    pub(super) lost: Vec<Entered>,
    /// The rung that it crosses next: for each `Margin`, and in that for each `Direction`. `None` in the middle
    /// of crossings, so that one move across many levels reads them only twice.
    nearest: Option<[[Option<u32>; 2]; 2]>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct RungState {
    pub(super) entered: Option<Margin>,
    /// Present while it is entered, if its effect may change `max`.
    pub(super) max_without_effect: Option<Amount>,
    /// `None` if no value would cross it.
    next: Option<Threshold>,
}

/// Which way the value must move to cross a level, and for each `Margin` how far.
#[derive(Clone, Debug)]
struct Threshold(Direction, [Amount; 2]);

#[inline]
fn is_reached(value: &Amount, way: Direction, at: &Amount) -> bool {
    match way {
        Direction::Up => value >= at,
        Direction::Down => value <= at,
    }
}

impl RungState {
    fn threshold(
        &self,
        (level, rung): (&Level, &Rung),
        pool: &PoolDefinition,
        max: Option<&Amount>,
    ) -> Option<Threshold> {
        let judged_max = self.max_without_effect.as_ref().or(max);
        if judged_max.is_some_and(Amount::is_zero) {
            return None;
        }
        let value_at = |mark: &Amount| {
            let value =
                judged_max.map_or_else(|| mark.clone(), |max| max.times_ratio(mark, &Amount::ONE));
            match (pool.resize, self.max_without_effect.as_ref().zip(max)) {
                (Resize::Ratio, Some((without, with))) => value.times_ratio(with, without),
                (Resize::Shift, Some((without, with))) if value >= Amount::ONE => {
                    &(&value + with) - without
                }
                _ => value,
            }
        };
        let sharp = |way, at: Amount| Some(Threshold(way, [at.clone(), at]));
        let (inward, outward) = match level.side {
            Side::AtMost => (Direction::Down, Direction::Up),
            Side::AtLeast => (Direction::Up, Direction::Down),
        };
        let mark = value_at(&level.mark.into());
        let margin = match (self.entered, &rung.until, max) {
            (None, ..) => return sharp(inward, mark),
            (_, Some(until), _) if value_at(until) != mark => {
                return sharp(outward, value_at(until));
            }
            (Some(Margin::None), ..) => Amount::ZERO,
            (Some(Margin::Holds), _, Some(max)) => {
                max.times_ratio(&Amount::ONE, &Amount::new(100.0))
            }
            (Some(Margin::Holds), _, None) => Amount::ONE,
        };
        let edges = [Amount::BILLIONTH, margin.max(Amount::BILLIONTH)];
        match level.side {
            // No value is outside these.
            Side::AtMost
                if max.is_some() && !pool.overfill && Amount::from(level.mark) >= Amount::ONE =>
            {
                None
            }
            Side::AtLeast if mark.is_zero() => None,
            Side::AtMost => {
                // A full pool has left the margin.
                let [outside, beyond] = edges.map(|edge| &mark + &edge);
                let beyond = max
                    .map_or(&beyond, |max| (&beyond).min(max))
                    .max(&outside)
                    .clone();
                Some(Threshold(outward, [outside, beyond]))
            }
            Side::AtLeast => Some(Threshold(outward, edges.map(|edge| &mark - &edge))),
        }
    }
}

impl PoolState {
    pub(super) fn ladder(&self) -> Option<&Ladder> {
        self.definition.as_ref().map(|own| &own.ladder)
    }

    pub(super) fn entered_levels(&self) -> impl Iterator<Item = Entered> {
        let rungs = self
            .ladder()
            .into_iter()
            .flat_map(Ladder::keys)
            .zip(self.levels.iter().flat_map(|own| &own.rungs));
        let entered = rungs.filter_map(|(&level, rung)| Some((level, rung.entered?)));
        entered.chain(self.levels.iter().flat_map(|own| own.lost.iter().copied()))
    }

    /// Gives it a definition, and puts it in these levels of that. One that a patch has only moved counts.
    pub(super) fn set_levels(
        &mut self,
        definition: Option<Arc<PoolDefinition>>,
        mut lost: Vec<Entered>,
    ) {
        let mut rungs = SmallVec::<[RungState; 1]>::new();
        if let Some(ladder) = definition.as_ref().map(|own| &own.ladder) {
            rungs.resize(ladder.len(), RungState::default());
            lost.retain(|(level, margin)| {
                ladder
                    .get_index_of(level)
                    .inspect(|&rung| rungs[rung].entered = Some(*margin))
                    .is_none()
            });
            lost.retain(|(old, margin)| {
                let mut free = ladder
                    .keys()
                    .zip(&mut rungs)
                    .filter(|(_, rung)| rung.entered.is_none());
                let moved = free.find(|(new, _)| (new.effect, new.side) == (old.effect, old.side));
                moved
                    .map(|(_, rung)| rung.entered = Some(*margin))
                    .is_none()
            });
        }
        self.levels = (rungs.len() + lost.len() > 0).then(|| {
            Box::new(Levels {
                rungs,
                lost,
                nearest: None,
            })
        });
        self.definition = definition;
        self.find_thresholds();
    }

    /// It must follow each change to `max`.
    pub(super) fn find_thresholds(&mut self) {
        (0..self.levels.as_ref().map_or(0, |own| own.rungs.len()))
            .for_each(|rung| self.find_threshold(rung));
        self.find_nearest_levels();
    }

    /// It must follow each change to a rung, and [`find_nearest_levels`](Self::find_nearest_levels) the last.
    pub(super) fn find_threshold(&mut self, rung: usize) {
        if let Some((levels, pool)) = self.levels.as_mut().zip(self.definition.as_ref()) {
            let (own, level) = (&mut levels.rungs[rung], pool.ladder.get_index(rung));
            own.next = level.and_then(|level| own.threshold(level, pool, self.max.as_ref()));
            levels.nearest = None;
        }
    }

    pub(super) fn find_nearest_levels(&mut self) {
        let Some(levels) = &mut self.levels else {
            return;
        };
        let mut nearest = [[None; 2]; 2];
        for (rung, Threshold(way, values)) in (0..)
            .zip(&levels.rungs)
            .filter_map(|(at, own)| Some((at, own.next.as_ref()?)))
        {
            for (best, value) in nearest
                .iter_mut()
                .map(|ways| &mut ways[*way as usize])
                .zip(values)
            {
                if best.is_none_or(|(_, other)| !is_reached(value, *way, other)) {
                    *best = Some((rung, value));
                }
            }
        }
        levels.nearest = Some(nearest.map(|ways| ways.map(|best| best.map(|(rung, _)| rung))));
    }

    #[inline]
    fn nearest_level(&self, way: Direction, margin: Margin) -> Option<&Amount> {
        let levels = self.levels.as_ref()?;
        let rung = levels.nearest?[margin as usize][way as usize]?;
        Some(&levels.rungs[rung as usize].next.as_ref()?.1[margin as usize])
    }

    /// How far `value` is from the next level that lies that way. Zero if it is there or beyond.
    #[inline]
    pub(super) fn distance_to_level(
        &self,
        value: &Amount,
        way: Direction,
        margin: Margin,
    ) -> Option<Amount> {
        let at = self.nearest_level(way, margin)?;
        Some(if way == Direction::Up {
            at - value
        } else {
            value - at
        })
    }

    #[inline]
    pub(super) fn is_at_level(&self, value: &Amount, margin: Margin) -> bool {
        let is_there = |way| {
            self.nearest_level(way, margin)
                .is_some_and(|at| is_reached(value, way, at))
        };
        is_there(Direction::Up) || is_there(Direction::Down)
    }

    /// Whether only regeneration has brought it to where it is.
    pub(super) fn has_drifted(&self) -> bool {
        self.mover == Mover::Regen && self.committed_max == self.max
    }

    /// Any move but regeneration ends a margin, and so does a new `max`.
    #[inline]
    fn margin(&self) -> Margin {
        if self.mover == Mover::Other || self.committed_max != self.max {
            Margin::None
        } else {
            Margin::Holds
        }
    }

    /// Whether it may have to enter or leave a level now.
    #[inline]
    pub(super) fn must_cross(&self) -> bool {
        self.levels.as_ref().is_some_and(|own| {
            !own.lost.is_empty()
                || own.nearest.is_none()
                || self
                    .unfrozen()
                    .is_some_and(|line| self.is_at_level(&line.value, self.margin()))
        })
    }

    /// Those of these rungs that it must enter or leave now.
    pub(super) fn crossed(
        &self,
        rungs: impl DoubleEndedIterator<Item = usize>,
    ) -> impl DoubleEndedIterator<Item = usize> {
        let (value, margin) = (self.unfrozen().map(|line| line.value), self.margin());
        rungs.filter(move |&rung| {
            let next = self
                .levels
                .as_ref()
                .and_then(|own| own.rungs[rung].next.as_ref());
            next.zip(value.as_ref())
                .is_some_and(|(Threshold(way, at), value)| {
                    is_reached(value, *way, &at[margin as usize])
                })
        })
    }
}

impl Pools {
    /// Whether a new `max` has brought one of them to a level.
    pub(crate) fn has_resized(&self) -> bool {
        self.0.states.iter().any(|state| {
            state.value.is_some() && state.committed_max != state.max && state.must_cross()
        })
    }

    /// The effects of the levels that it is in.
    pub(crate) fn level_effects(&self) -> impl Iterator<Item = EffectId> {
        self.0
            .states
            .iter()
            .flat_map(PoolState::entered_levels)
            .map(|(level, _)| level.effect)
    }
}
