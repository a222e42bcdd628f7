use super::{Origin, StatError, Stats, term::evaluate};
use crate::definition::{Op, StatId, tidy};

/// How a stat comes to its value, for a tooltip.
///
/// The base, the inputs and the contributions add up to `unclamped`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breakdown {
    /// The actor's base.
    pub base: f64,
    /// The stats that it is derived from.
    pub inputs: Vec<StatInput>,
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
        let (sheet, index) = self.look_up(stat.into())?;
        let node = sheet.definitions.node(index);
        let base = sheet.base(index);
        let inputs = node.inputs.iter().map(|&(input, factor)| {
            let id = sheet.definitions.node(input).id;
            let amount = tidy(factor * sheet.value(input));
            StatInput { id, amount }
        });
        let mut modifiers = Vec::new();
        let mut before = node.start(base, |input| sheet.value(input));
        let unclamped = evaluate(before, sheet.terms(index), |term, after| {
            modifiers.push(Contribution {
                origin: term.origin(),
                op: term.kind.weighing(term.weight),
                amount: tidy(after - before),
            });
            before = after;
        });
        Ok(Breakdown {
            base,
            inputs: inputs.collect(),
            modifiers,
            unclamped: tidy(unclamped),
            value: sheet.value(index),
        })
    }
}
