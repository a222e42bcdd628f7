//! Stats by index, as an actor computes them.

use crate::definition::{StatId, number::sum, round_significant};

/// A stat's place in one set of definitions. A stat comes after all that it is derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StatIndex(pub(crate) u32);

impl StatIndex {
    pub(crate) fn position(self) -> usize {
        self.0 as usize
    }
}

/// A stat with its inputs and dependents resolved to indexes.
#[derive(Debug)]
pub(crate) struct StatNode {
    pub(crate) id: StatId,
    pub(crate) base: f64,
    pub(crate) min: f64,
    pub(crate) max: f64,
    pub(crate) inputs: Vec<(StatIndex, f64)>,
    pub(crate) dependents: Vec<StatIndex>,
    /// The final value for an actor with no base or modifier on it or on its inputs.
    pub(crate) default_value: f64,
    /// Whether it is the `rate` of some effect's ticks.
    pub(crate) is_tick_rate: bool,
    /// Whether it is the `rate` of some cooldown.
    pub(crate) is_recharge_rate: bool,
}

impl StatNode {
    /// `base` plus what the inputs add.
    #[inline]
    pub(crate) fn start(&self, base: f64, value_of: impl Fn(StatIndex) -> f64) -> f64 {
        self.inputs.iter().fold(base, |total, &(input, factor)| {
            sum(total, factor * value_of(input))
        })
    }

    /// Rounds, then applies the limits.
    #[inline]
    pub(crate) fn finish(&self, value: f64) -> f64 {
        round_significant(value).max(self.min).min(self.max)
    }
}
