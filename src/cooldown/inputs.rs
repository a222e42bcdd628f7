//! What the formulas of an actor's cooldowns read.

use bevy::ecs::query::QueryData;

use crate::{
    actor::EffectSummary,
    definition::{CooldownDefinition, Formula, Variable},
    stat::{Stats, live_value, stat_value},
    time::{Rate, Span},
};

#[derive(QueryData)]
#[query_data(derive(Clone, Copy))]
pub(crate) struct Inputs {
    pub(super) stats: Option<&'static Stats>,
    effects: Option<&'static EffectSummary>,
}

impl InputsItem<'_, '_> {
    /// The length of a recharge that starts now.
    #[inline]
    pub(super) fn duration(self, of: &CooldownDefinition) -> Span {
        let scale = |formula| Rate::new(self.value(formula));
        of.scale.as_ref().map_or(Rate::ONE, scale).scale(of.span())
    }

    fn value(self, formula: &Formula) -> f64 {
        formula.evaluate(|variable| match variable {
            Variable::Stat(stat) => stat_value(self.stats, stat),
            _ => self.effects.map_or(0.0, |effects| effects.value(variable)),
        })
    }
}

#[inline]
pub(super) fn rate(of: &CooldownDefinition, stats: Option<&Stats>) -> Rate {
    (of.rate.as_ref()).map_or(Rate::ONE, |rate| Rate::new(live_value(rate, stats)))
}
