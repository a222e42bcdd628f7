//! What the formulas of an actor's cooldowns read.

use super::Cooldowns;
use crate::{
    actor::EffectSummary,
    definition::{CooldownDefinition, Variable},
    pool::Pools,
    stat::{Stats, live_value, stat_value},
    time::{Rate, Span},
};

#[derive(Clone, Copy, Default)]
pub(super) struct Inputs<'a> {
    /// Without them, `Cooldowns` reads its own copy.
    pub(super) stats: Option<&'a Stats>,
    pub(super) effects: Option<&'a EffectSummary>,
    pub(super) pools: Option<&'a Pools>,
}

/// A query for [`Inputs`].
pub(super) type InputData = (
    Option<&'static Stats>,
    Option<&'static EffectSummary>,
    Option<&'static Pools>,
);

impl<'a>
    From<(
        Option<&'a Stats>,
        Option<&'a EffectSummary>,
        Option<&'a Pools>,
    )> for Inputs<'a>
{
    fn from(
        (stats, effects, pools): (
            Option<&'a Stats>,
            Option<&'a EffectSummary>,
            Option<&'a Pools>,
        ),
    ) -> Self {
        Self {
            stats,
            effects,
            pools,
        }
    }
}

impl Cooldowns {
    #[inline]
    pub(super) fn read(&self, inputs: Inputs, variable: &Variable) -> f64 {
        match variable {
            Variable::Stat(stat) if inputs.stats.is_some() => stat_value(inputs.stats, stat),
            Variable::Stat(stat) => self.state.stats.value(stat),
            Variable::Pool(id) => inputs.pools.map_or(0.0, |pools| pools.value(*id)),
            _ => inputs
                .effects
                .map_or(0.0, |effects| effects.value(variable)),
        }
    }

    #[inline]
    pub(super) fn max_charges(&self, of: &CooldownDefinition, inputs: Inputs) -> u32 {
        of.charges_for(|variable| self.read(inputs, variable))
    }

    /// The length of a recharge that starts now.
    #[inline]
    pub(super) fn duration(&self, of: &CooldownDefinition, inputs: Inputs) -> Span {
        let scale = of
            .scale
            .as_ref()
            .map(|it| it.evaluate(|variable| self.read(inputs, variable)));
        scale.map_or(of.span(), |scale| of.span().scaled(scale))
    }
}

#[inline]
pub(super) fn rate(of: &CooldownDefinition, stats: Option<&Stats>) -> Rate {
    let usual = of.schedule.map_or(Rate::ONE, |_| Rate::ZERO);
    (of.rate.as_ref()).map_or(usual, |rate| Rate::new(live_value(rate, stats)))
}
