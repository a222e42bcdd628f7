//! One pool of one actor.
//!
//! The stored value belongs to the `max` under which it was last committed. `start`, and the effect
//! of a new `max`, show in every read, but are committed only when time passes or the pool is
//! changed. So gear that is put on at spawn counts, and swapping two equal buffs costs nothing.

use std::sync::Arc;

use super::{
    late_gear::LateGear,
    levels::NearestLevels,
    status::{PoolStatus, Regen},
};
use crate::{
    definition::{Direction, Formula, Level, PoolAmount, PoolDefinition, PoolId, Resize},
    stat::{Stats, live_value},
    time::Span,
};

#[derive(Clone, Debug)]
pub(super) struct PoolState {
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
    /// The levels that it is in.
    pub(super) entered: Vec<Level>,
    /// `None` if it has no levels.
    pub(super) nearest_levels: Option<Box<NearestLevels>>,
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
            entered: Vec::new(),
            nearest_levels: None,
            was_moved: false,
            max: None,
            is_max_held: false,
            late_gear: None,
            regen: Regen::NONE,
            pace: Pace::Normal,
        }
    }

    pub(super) fn has_started(&self) -> bool {
        self.value.is_some() || !self.entered.is_empty()
    }

    /// Whether a patch has added it, so that it was not there for the absence that is to be applied.
    pub(super) fn is_newer_than_save(&self, ageing: Ageing) -> bool {
        ageing == Ageing::Awaited && !self.is_saved && !self.has_started()
    }

    /// `None` if the actor lacks it.
    #[inline(always)]
    pub(super) fn status(&self) -> Option<PoolStatus> {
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

    /// As [`status`](Self::status), unless it is frozen or absent.
    #[inline(always)]
    pub(super) fn unfrozen(&self) -> Option<PoolStatus> {
        self.status().filter(|_| !self.pace.is_still())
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

    /// Lets a span that is not zero pass, and returns the end that it has reached, if any.
    pub(super) fn pass(&mut self, span: Span) -> Option<Direction> {
        let before = self.status().filter(|_| self.pace != Pace::Absent)?;
        let mut after = before;
        // A frozen pool is only committed, so that it keeps the value that it shows.
        if self.pace != Pace::Frozen {
            after.pass(span);
        }
        self.was_moved = false;
        self.pass_grace(span);
        self.commit(&before, &after)
    }

    /// Reads `max` and `regen`, and returns whether either has changed.
    pub(super) fn follow(&mut self, stats: Option<&Stats>) -> bool {
        let Some(definition) = &self.definition else {
            return false;
        };
        let exact = |formula: &Formula| formula.rounded(|it| live_value(it, stats));
        let old = (self.max, self.regen);
        let max = definition.max.as_ref().map(exact).map(PoolAmount::new);
        let regen = definition.regen.as_ref().map_or(0.0, exact);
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
        let max = match self.is_max_held {
            true => self.max,
            false => max.map(|max| self.max_with_late_gear(max)),
        };
        if max != self.max {
            self.was_moved = self.was_moved && self.has_left_a_level();
            self.max = max;
            self.find_nearest_levels();
        }
        old != (self.max, self.regen)
    }
}
