//! Stats by index, as an actor computes them.

use crate::definition::{
    CooldownId, Formula, LinkId, PercentFloor, PoolId, StatDefinition, StatId, Variable,
    number::{rounded_sum, sum},
    round_significant,
};

/// A stat's place in one set of definitions. A stat comes after all that it is derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    pub(crate) percent_floor: PercentFloor,
    pub(crate) inputs: Vec<(StatIndex, f64)>,
    pub(crate) formula: Option<Formula>,
    pub(crate) dependents: Vec<StatIndex>,
    /// The final value for an actor with no base or modifier on it or on its inputs.
    pub(crate) default_value: f64,
    pub(crate) readers: Readers,
}

/// What keeps something computed from a stat, and must follow when that changes.
#[derive(Debug, Default)]
pub(crate) struct Readers {
    /// Whether a live formula of some effect reads it.
    pub(crate) effects: bool,
    /// By their `max` or `regen`.
    pub(crate) pools: Vec<PoolId>,
    /// By their `rate`.
    pub(crate) cooldowns: Vec<CooldownId>,
    /// Those through which other actors read it.
    pub(crate) links: Vec<LinkId>,
    /// Whether an effect with `capture: Live` reads it from its source.
    pub(crate) captures: bool,
}

impl Readers {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        !self.effects
            && self.pools.is_empty()
            && self.cooldowns.is_empty()
            && self.links.is_empty()
            && !self.captures
    }
}

impl StatNode {
    pub(super) fn new(stat: &StatDefinition, inputs: Vec<(StatIndex, f64)>) -> Self {
        Self {
            id: stat.id(),
            base: stat.base,
            min: stat.min.unwrap_or(f64::MIN),
            max: stat.max.unwrap_or(f64::MAX),
            percent_floor: PercentFloor::for_min(stat.min),
            inputs,
            formula: stat.formula.clone(),
            dependents: Vec::new(),
            default_value: 0.0,
            readers: Readers::default(),
        }
    }

    /// One that is 0, and derived from nothing.
    pub(super) fn plain(id: StatId) -> Self {
        Self::new(&StatDefinition::new(id, 0.0), Vec::new())
    }

    /// Whether a stat, a pool or a rate is kept in line with it. If not, it is read only as something happens.
    pub(crate) fn is_followed(&self) -> bool {
        !self.dependents.is_empty() || !self.readers.is_empty()
    }

    /// The stats of its `from` and of its formula.
    pub(crate) fn all_inputs(&self) -> impl Iterator<Item = StatIndex> {
        let read = self.formula.iter().flat_map(Formula::followed);
        (self.inputs.iter().map(|&(input, _)| input)).chain(read)
    }

    /// `base` plus what the inputs and the formula add.
    #[inline]
    pub(crate) fn start(&self, base: f64, value_of: impl Fn(StatIndex) -> f64) -> f64 {
        let total = self.inputs.iter().fold(base, |total, &(input, factor)| {
            sum(total, factor * value_of(input))
        });
        (self.formula_value(value_of)).map_or(total, |value| rounded_sum(total, value))
    }

    #[inline]
    pub(crate) fn formula_value(&self, value_of: impl Fn(StatIndex) -> f64) -> Option<f64> {
        Some(self.formula.as_ref()?.evaluate(|variable| match variable {
            Variable::Stat(stat) | Variable::Linked(_, stat) => value_of(stat.index),
            other => other.default_value(),
        }))
    }

    /// Rounds, then applies the limits.
    #[inline]
    pub(crate) fn finish(&self, value: f64) -> f64 {
        round_significant(value).max(self.min).min(self.max)
    }
}
