//! How a stat comes to its value, step by step.

use super::{
    evaluate::{Origin, evaluate},
    state::Stats,
    tagged::TaggedStats,
};
use crate::definition::{Op, StatId, Tags, round_significant};
use crate::error::StatError;

/// How a stat comes to its value, for a tooltip.
///
/// The base, the inputs, the formula and the contributions add up to `unclamped`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breakdown {
    /// The actor's base.
    pub base: f64,
    /// The stats that it is derived from.
    pub inputs: Vec<StatInput>,
    /// What its `formula` adds, if it has one.
    pub formula: Option<f64>,
    /// The modifiers, in the order in which they apply.
    pub modifiers: Vec<Contribution>,
    /// The result before `min` and `max`.
    pub unclamped: f64,
    /// The final value.
    pub value: f64,
}

/// What one stat adds to another that is derived from it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StatInput {
    /// The stat that is read.
    pub id: StatId,
    /// Its final value times its factor.
    pub amount: f64,
}

/// What one modifier did to a stat.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// The effect or source that it comes from.
    pub origin: Origin,
    /// The modifier, with its stacks and magnitude folded in.
    pub op: Op,
    /// By how much it moved the value.
    pub amount: f64,
}

impl Stats {
    /// How a stat comes to its value.
    ///
    /// # Errors
    ///
    /// As for [`get`](Self::get).
    pub fn breakdown(&self, stat: impl Into<StatId>) -> Result<Breakdown, StatError> {
        self.breakdown_for(stat, Tags::NONE)
    }

    /// How a stat comes to the value of [`get_for`](Self::get_for).
    ///
    /// # Errors
    ///
    /// As for [`get`](Self::get).
    pub fn breakdown_for(
        &self,
        stat: impl Into<StatId>,
        tags: impl Into<Tags>,
    ) -> Result<Breakdown, StatError> {
        let (cache, index) = self.look_up(stat.into())?;
        let (node, base) = (cache.definitions.node(index), cache.base(index));
        let all = TaggedStats::new(cache, tags.into(), Default::default());
        let inputs = node.inputs.iter().map(|&(input, factor)| {
            let id = cache.definitions.node(input).id;
            let amount = round_significant(factor * all.value(input));
            StatInput { id, amount }
        });
        let mut contributions = Vec::new();
        let mut before = node.start(base, |input| all.value(input));
        let unclamped = all.apply(index, before);
        all.with_modifiers(index, |modifiers| {
            evaluate(before, modifiers, node.percent_floor, |modifier, after| {
                contributions.push(Contribution {
                    origin: modifier.origin(),
                    op: modifier.kind.with_weight(modifier.weight),
                    amount: round_significant(after - before),
                });
                before = after;
            })
        });
        Ok(Breakdown {
            base,
            inputs: inputs.collect(),
            formula: (node.formula_value(|input| all.value(input))).map(round_significant),
            modifiers: contributions,
            unclamped: round_significant(unclamped),
            value: all.value(index),
        })
    }
}
