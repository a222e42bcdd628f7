//! One pool of one actor.
//!
//! The stored value belongs to the `max` under which it was last committed. `start`, and the effect
//! of a new `max`, show in every read, but are committed only when time passes or the pool is
//! changed. So gear that is put on at spawn counts, and swapping two equal buffs costs nothing.

use std::{mem, sync::Arc};

use super::{
    late_gear::LateGear,
    levels::{Levels, Margin},
    status::{PoolStatus, Regen},
};
use crate::definition::{Direction, Formula, PoolAmount, PoolDefinition, PoolId, Resize};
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
    pub(super) value: Option<PoolAmount>,
    pub(super) committed_max: Option<PoolAmount>,
    pub(super) carry: i64,
    pub(super) delay: Span,
    /// When the value was as it is stored.
    pub(super) as_of: Moment,
    /// No later than when it reaches a level or an end.
    pub(super) due: Moment,
    /// `None` if it has no levels, and is in none.
    pub(super) levels: Option<Box<Levels>>,
    /// A gain, a drain or a cost has moved it, and no time has passed since. So levels are left with no
    /// margin. A new `max` ends that, unless the pool has yet to leave a level by the move.
    pub(super) was_moved: bool,
    pub(super) max: Option<PoolAmount>,
    /// An absence keeps `max` as it is.
    pub(super) is_max_held: bool,
    pub(super) late_gear: Option<Box<LateGear>>,
    pub(super) regen: Regen,
    pub(super) pace: Pace,
}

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
            was_moved: false,
            max: None,
            is_max_held: false,
            late_gear: None,
            regen: Regen::NONE,
            pace: Pace::Normal,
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
    pub(super) fn status(&self, now: Moment) -> Option<PoolStatus> {
        let mut status = self.stored()?;
        if !self.pace.is_still() {
            status.pass(now.since(self.as_of));
        }
        Some(status)
    }

    /// Its [`status`](Self::status) at `as_of`.
    #[inline(always)]
    pub(super) fn stored(&self) -> Option<PoolStatus> {
        let definition = self.definition.as_ref()?;
        let value = match self.value {
            Some(value) if self.committed_max == self.max => value,
            _ => self.uncommitted_value(definition),
        };
        let regenerates = match self.pace {
            Pace::Normal => true,
            Pace::RisingOnly => self.regen.direction == Direction::Up,
            Pace::Stopped | Pace::Frozen | Pace::Absent => false,
        };
        Some(PoolStatus {
            value: value.min(self.capacity()),
            max: self.max,
            carry: self.carry,
            regen: if regenerates { self.regen } else { Regen::NONE },
            delay: self.delay,
        })
    }

    #[inline(never)]
    fn uncommitted_value(&self, definition: &PoolDefinition) -> PoolAmount {
        match (self.value, self.committed_max.zip(self.max)) {
            (None, _) => (definition.start.map(PoolAmount::new).or(self.max)).unwrap_or_default(),
            (Some(value), Some((old, new)))
                if definition.resize == Resize::Ratio && !old.is_zero() =>
            {
                value.times_ratio(new, old)
            }
            (Some(value), _) => value,
        }
    }

    /// As [`stored`](Self::stored), unless it is frozen or absent.
    #[inline(always)]
    pub(super) fn unfrozen(&self) -> Option<PoolStatus> {
        self.stored().filter(|_| !self.pace.is_still())
    }

    /// The most that a gain can fill it to.
    #[inline]
    pub(super) fn capacity(&self) -> PoolAmount {
        let overfills = self.definition.as_ref().is_some_and(|it| it.overfill);
        self.max.filter(|_| !overfills).unwrap_or(PoolAmount::MAX)
    }

    /// Returns the end that it has reached by this, if any.
    #[inline]
    pub(super) fn commit(&mut self, before: &PoolStatus, after: &PoolStatus) -> Option<Direction> {
        (self.value, self.committed_max) = (Some(after.value), after.max);
        (self.carry, self.delay) = (after.carry, after.delay);
        let emptied = (after.is_empty() && !before.is_empty()).then_some(Direction::Down);
        emptied.or((after.is_full() && !before.is_full()).then_some(Direction::Up))
    }

    /// Returns the end that it has reached meanwhile, if any.
    #[inline]
    pub(super) fn pass_to(&mut self, now: Moment) -> Option<Direction> {
        let span = now.since(mem::replace(&mut self.as_of, now));
        if span.is_zero() || self.pace == Pace::Absent {
            return None;
        }
        let before = self.stored()?;
        let mut after = before;
        // A frozen pool is only committed, so that it keeps the value that it shows.
        if self.pace != Pace::Frozen {
            after.pass(span);
        }
        self.was_moved = false;
        self.pass_grace(span);
        self.commit(&before, &after)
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
        self.was_moved = false;
        if self.regen.amount.is_zero() {
            return None;
        }
        let status = self
            .unfrozen()
            .filter(|status| !status.regen.amount.is_zero())?;
        let (way, room) = (status.regen.direction, status.room(status.regen.direction));
        let to_level = self.distance_to_level(status.value, way, Margin::Hundredth);
        let distance =
            Some(to_level.map_or(room, |level| level.min(room))).filter(|far| !far.is_zero())?;
        let at_least = Some(status.regen.time_before(distance)).filter(|&wait| wait > EXACT_WITHIN);
        at_least.or_else(|| status.time_to_move(way, distance))
    }

    /// Reads `max` and `regen`, and returns whether either has changed.
    pub(super) fn follow(&mut self, stats: Option<&Stats>) -> bool {
        let Some(definition) = &self.definition else {
            return false;
        };
        let old = (self.max, self.regen);
        let regen = definition
            .regen
            .as_ref()
            .map_or(0.0, |regen| exact(regen, stats));
        let direction = if regen < 0.0 {
            Direction::Down
        } else {
            Direction::Up
        };
        self.regen = Regen::new(
            PoolAmount::new(regen.abs()),
            direction,
            definition.per_span(),
        );
        let max = if self.is_max_held {
            self.max
        } else {
            self.read_max(stats)
        };
        if max != self.max {
            self.was_moved = self.was_moved && self.has_left_a_level();
            self.max = max;
            self.find_nearest_levels();
        }
        old != (self.max, self.regen)
    }

    pub(super) fn read_max(&mut self, stats: Option<&Stats>) -> Option<PoolAmount> {
        let max = exact(self.definition.as_ref()?.max.as_ref()?, stats);
        Some(self.max_with_late_gear(PoolAmount::new(max)))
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
}
