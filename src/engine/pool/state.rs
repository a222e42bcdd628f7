//! One pool of one actor.
//!
//! The stored value belongs to the `max` under which it was last committed. `start`, and the effect
//! of a new `max`, show in every read, but are committed only when time passes or the pool is
//! changed. So gear that is put on at spawn counts, and swapping two equal buffs costs nothing.

use std::{mem, sync::Arc};

use super::{
    late_gear::LateGear,
    levels::{Levels, Margin},
    line::{Line, Regen},
    tally::Tally,
};
use crate::definition::{Amount, Direction, Formula, PoolDefinition, PoolId, Resize};
use crate::engine::{HasId, Inputs, stat::Stats};
use crate::time::{Moment, Span};

#[derive(Clone, Debug)]
pub(crate) struct PoolState {
    pub(super) id: PoolId,
    /// Whether the game has given it to the actor, and not only the actor's kind.
    pub(super) is_own: bool,
    /// Whether it has come from a save.
    pub(super) is_saved: bool,
    /// `None` if the actor lacks the pool, or it is not defined. Its state is then only carried.
    pub(super) definition: Option<Arc<PoolDefinition>>,
    /// `None` until it has started.
    pub(super) value: Option<Amount>,
    pub(super) committed_max: Option<Amount>,
    pub(super) carry: i64,
    pub(super) delay: Span,
    /// When the value was as it is stored.
    pub(super) as_of: Moment,
    /// No later than when it reaches a level or an end.
    pub(super) due: Moment,
    /// `None` if it has no levels, and is in none.
    pub(super) levels: Option<Box<Levels>>,
    pub(super) mover: Mover,
    pub(super) max: Option<Amount>,
    /// An absence keeps `max` as it is.
    pub(super) is_max_held: bool,
    pub(super) late_gear: Option<Box<LateGear>>,
    pub(super) regen: Regen,
    pub(super) pace: Pace,
    /// Present in a jump.
    pub(super) tally: Option<Box<Tally>>,
}

/// What has moved a pool, until its levels have been crossed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mover {
    Nothing,
    Regen,
    Other,
}

/// Whether a pool is empty, and whether it is full.
pub(super) type Ends = (bool, bool);

/// Whether an actor's pools have yet to be given the absence since its save.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Ageing {
    Awaited,
    #[default]
    Done,
}

/// What a skip or an absence lets a pool do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pace {
    Normal,
    /// A negative `regen` stands still.
    RisingOnly,
    /// All `regen` stands still.
    Stopped,
    /// Nothing changes it.
    Frozen,
    /// A patch has added it since the absence. Nothing changes it, and a drain goes on to its `spill`.
    Absent,
}

impl Pace {
    #[inline]
    pub(super) fn is_still(self) -> bool {
        matches!(self, Self::Frozen | Self::Absent)
    }
}

impl HasId for PoolState {
    type Id = PoolId;

    #[inline]
    fn id(&self) -> PoolId {
        self.id
    }
}

impl PoolState {
    pub(super) fn new(id: PoolId) -> Self {
        Self {
            id,
            is_own: false,
            is_saved: false,
            definition: None,
            value: None,
            committed_max: None,
            carry: 0,
            delay: Span::ZERO,
            as_of: Moment::default(),
            due: Moment::default(),
            levels: None,
            mover: Mover::Nothing,
            max: None,
            is_max_held: false,
            late_gear: None,
            regen: Regen::NONE,
            pace: Pace::Normal,
            tally: None,
        }
    }

    pub(super) fn has_started(&self) -> bool {
        self.value.is_some() || self.entered_levels().next().is_some()
    }

    /// Whether a patch has added it, so that it was not there for the absence that is to be applied.
    pub(super) fn is_newer_than_save(&self, ageing: Ageing) -> bool {
        ageing == Ageing::Awaited && !self.is_saved && !self.has_started()
    }

    /// `None` if the actor lacks it.
    #[inline(always)]
    pub(super) fn line(&self, now: Moment) -> Option<Line<'_>> {
        let mut line = self.stored()?;
        if !self.pace.is_still() {
            line.pass(now.since(self.as_of));
        }
        Some(line)
    }

    /// Its [`line`](Self::line) at `as_of`.
    #[inline(always)]
    pub(super) fn stored(&self) -> Option<Line<'_>> {
        let definition = self.definition.as_ref()?;
        let mut value = match &self.value {
            Some(value) if self.committed_max == self.max => value.clone(),
            _ => self.uncommitted_value(definition),
        };
        if let Some(max) = self
            .max
            .as_ref()
            .filter(|&max| !definition.overfill && value > *max)
        {
            value = max.clone();
        }
        let regenerates = match self.pace {
            Pace::Normal => true,
            Pace::RisingOnly => self.regen.direction == Direction::Up,
            Pace::Stopped | Pace::Frozen | Pace::Absent => false,
        };
        let regen = if regenerates {
            &self.regen
        } else {
            const { &Regen::NONE }
        };
        Some(Line {
            value,
            max: self.max.as_ref(),
            carry: self.carry,
            regen,
            delay: self.delay,
        })
    }

    #[inline(never)]
    fn uncommitted_value(&self, definition: &PoolDefinition) -> Amount {
        let Some(value) = &self.value else {
            return definition
                .start
                .map(Amount::new)
                .or_else(|| self.max.clone())
                .unwrap_or_default();
        };
        let value = match (definition.resize, &self.committed_max, &self.max) {
            (Resize::Ratio, Some(old), Some(new)) if !old.is_zero() => value.times_ratio(new, old),
            (Resize::Shift, Some(old), Some(new)) if !value.is_zero() => {
                (&(value + new) - old).max(value.clone().min(Amount::ONE))
            }
            _ => value.clone(),
        };
        value.min(Amount::most().clone())
    }

    /// As [`stored`](Self::stored), unless it is frozen or absent.
    #[inline(always)]
    pub(super) fn unfrozen(&self) -> Option<Line<'_>> {
        self.stored().filter(|_| !self.pace.is_still())
    }

    /// The most that a gain can fill it to.
    #[inline]
    pub(super) fn capacity(&self) -> &Amount {
        let overfills = self.definition.as_ref().is_some_and(|it| it.overfill);
        self.max
            .as_ref()
            .filter(|_| !overfills)
            .unwrap_or_else(|| Amount::most())
    }

    /// Stores a value under the current `max`. Returns the end that it has reached by this, if any.
    #[inline]
    pub(super) fn commit(
        &mut self,
        value: Amount,
        (was_empty, was_full): Ends,
    ) -> Option<Direction> {
        let emptied = (value.is_zero() && !was_empty).then_some(Direction::Down);
        let is_full = self.max.as_ref().is_some_and(|max| value >= *max);
        self.tally.iter_mut().for_each(|tally| tally.note(&value));
        self.value = Some(value);
        if self.committed_max != self.max {
            self.committed_max = self.max.clone();
        }
        emptied.or((is_full && !was_full).then_some(Direction::Up))
    }

    /// Stores the value that it shows.
    pub(super) fn commit_shown(&mut self) {
        if let Some(value) = self.stored().map(|line| line.value) {
            self.commit(value, Ends::default());
        }
    }

    /// Returns the end that it has reached meanwhile, if any.
    #[inline]
    pub(super) fn pass_to(&mut self, now: Moment) -> Option<Direction> {
        let span = now.since(mem::replace(&mut self.as_of, now));
        if span.is_zero() || self.pace == Pace::Absent {
            return None;
        }
        let mut line = self.stored()?;
        let before = (line.value.is_zero(), line.is_full());
        // A frozen pool is only committed, so that it keeps the value that it shows.
        if self.pace != Pace::Frozen {
            line.pass(span);
        }
        let Line {
            value,
            carry,
            delay,
            ..
        } = line;
        (self.carry, self.delay, self.mover) = (carry, delay, Mover::Regen);
        self.pass_grace(span);
        self.commit(value, before)
    }

    /// The time until it crosses a level, or regeneration makes it full or empty. With no level to cross
    /// now, its margins hold again.
    #[inline]
    pub(super) fn until_due(&mut self) -> Option<Span> {
        /// A longer time is a quick estimate that is never late, which costs at most one more look.
        const EXACT_WITHIN: Span = Span::from_nanos(1_000_000_000);
        if self.must_cross() {
            return Some(Span::ZERO);
        }
        self.mover = Mover::Nothing;
        if self.regen.amount.is_zero() {
            return None;
        }
        let line = self
            .unfrozen()
            .filter(|line| !line.regen.amount.is_zero())?;
        let way = line.regen.direction;
        let to_level = self.distance_to_level(&line.value, way, Margin::Holds);
        let distance = to_level
            .into_iter()
            .chain(line.room(way))
            .min()
            .filter(|far| !far.is_zero())?;
        let at_least = Some(line.regen.time_before(&distance)).filter(|&wait| wait > EXACT_WITHIN);
        at_least.or_else(|| line.time_to_move(way, &distance))
    }

    /// Reads `max` and `regen`, and returns whether either has changed.
    pub(super) fn follow(&mut self, stats: Option<&Stats>) -> bool {
        let Some(definition) = &self.definition else {
            return false;
        };
        let number = definition
            .regen
            .as_ref()
            .map_or(0.0, |regen| exact(regen, stats));
        let direction = if number < 0.0 {
            Direction::Down
        } else {
            Direction::Up
        };
        let regen = Regen {
            amount: Amount::new(number.abs()),
            direction,
            per: definition.per_span(),
        };
        let has_new_regen = regen != self.regen;
        self.regen = regen;
        let max = (!self.is_max_held).then(|| self.read_max(stats));
        let Some(max) = max.filter(|max| *max != self.max) else {
            return has_new_regen;
        };
        self.max = max;
        self.find_thresholds();
        true
    }

    pub(super) fn read_max(&mut self, stats: Option<&Stats>) -> Option<Amount> {
        let max = self.max_by(stats)?;
        Some(self.max_with_late_gear(max))
    }

    pub(super) fn max_by(&self, stats: Option<&Stats>) -> Option<Amount> {
        Some(Amount::new(exact(
            self.definition.as_ref()?.max.as_ref()?,
            stats,
        )))
    }
}

fn exact(formula: &Formula, stats: Option<&Stats>) -> f64 {
    formula.rounded(|formula| Inputs::of_stats(stats).value(formula))
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate};

    const RESIZED: &str = r#"(
        stats: {"top": (base: 100)},
        pools: {"keep": (max: "top", start: 50), "ratio": (max: "top", start: 50, resize: Ratio), "health": (max: "top")},
        effects: {
            "big": (duration: 2, modifiers: [(stat: "top", op: Flat(100))]),
            "void": (duration: 1, modifiers: [(stat: "top", op: Override(-5))]),
        },
    )"#;

    #[test]
    fn a_new_max_keeps_the_value_or_the_ratio() {
        at_any_rate(RESIZED, |rig| {
            let values = |rig: &mut Rig| ["keep", "ratio"].map(|id| rig.pool("hero", id));
            assert_eq!(values(rig), [50.0, 50.0]);
            rig.play("1");
            rig.apply("hero", "big");
            assert_eq!(values(rig), [50.0, 100.0]);
            rig.play("3");
            assert_eq!(values(rig), [50.0, 50.0]);
            rig.apply("hero", "void");
            rig.play("2");
            assert_eq!(values(rig), [0.0, 0.0]);
        });
    }

    #[test]
    fn a_buff_that_comes_and_goes_leaves_a_ratio_as_it_was() {
        let mut rig = Rig::new(
            &RESIZED
                .replace("base: 100", "base: 90")
                .replace("Flat(100)", "Flat(10)"),
        );
        rig.drain("hero", "ratio", 20.0);
        for _ in 0..3 {
            rig.apply("hero", "big");
            rig.play("3");
        }
        assert_eq!(rig.pool("hero", "ratio"), 30.0);
    }

    #[test]
    fn a_shift_follows_the_max_but_neither_kills_nor_revives() {
        let mut rig = Rig::new(
            r#"(
            stats: {"top": (base: 100)},
            pools: {"health": (max: "top", resize: Shift)},
            effects: {"stand": (duration: 2, modifiers: [(stat: "top", op: Flat(30))])},
        )"#,
        );
        for (name, wound, during, after) in [("a", 10.0, 120.0, 90.0), ("b", 100.0, 0.0, 0.0)] {
            rig.drain(name, "health", wound);
            rig.apply(name, "stand");
            assert_eq!(rig.pool(name, "health"), during);
            rig.play("2");
            assert_eq!(rig.pool(name, "health"), after);
        }
        rig.apply("a", "stand");
        rig.drain("a", "health", 100.0);
        rig.play("2");
        assert_eq!(rig.pool("a", "health"), 1.0);
    }
}
