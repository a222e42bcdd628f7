//! What a formula reads.

use super::{by_id::Slot, walk::Walk};
use crate::definition::{CauseValue, Formula, Key, Variable};
use crate::engine::{
    effect::{Instance, Instances, Status},
    pool::Pools,
    rule::RuleTurn,
    stat::{CapturedStats, Stats, stat_value},
};
use crate::time::{Rate, Span};

#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    /// Without them, the stats are the definitions' own.
    pub(crate) stats: Option<&'a Stats>,
    pub(crate) effects: Option<&'a Instances>,
    pub(crate) pools: Option<&'a Pools>,
    /// The stats of the source.
    pub(crate) captured: &'a CapturedStats,
    pub(crate) turn: Option<&'a RuleTurn>,
    /// An instance that is starting, and does not count yet.
    pub(crate) starting: Option<Slot>,
}

impl<'a> Inputs<'a> {
    /// Enough for a live formula.
    #[inline]
    pub(crate) fn of_stats(stats: Option<&'a Stats>) -> Self {
        Self {
            stats,
            effects: None,
            pools: None,
            captured: CapturedStats::NONE,
            turn: None,
            starting: None,
        }
    }

    #[inline]
    pub(crate) fn with_source(self, captured: &'a CapturedStats) -> Self {
        Self { captured, ..self }
    }

    #[inline]
    pub(super) fn value(&self, formula: &Formula) -> f64 {
        formula.evaluate(|variable| self.read(variable))
    }

    /// A factor on time. With no formula it is 1.
    #[inline]
    pub(super) fn rate(&self, formula: Option<&Formula>) -> Rate {
        formula.map_or(Rate::ONE, |formula| Rate::new(self.value(formula)))
    }

    /// A duration as it would start now.
    #[inline]
    pub(super) fn scaled(&self, span: Span, scale: Option<&Formula>) -> Span {
        scale.map_or(span, |scale| span.scaled(self.value(scale)))
    }

    #[inline]
    pub(super) fn read(&self, variable: &Variable) -> f64 {
        match (variable, self.turn) {
            (Variable::Stat(stat), _) => stat_value(self.stats, stat),
            (Variable::Source(stat), _) => self.captured.value(stat),
            (&Variable::Pool(id), _) => self.pools.map_or(0.0, |pools| pools.value(id)),
            (&Variable::Stacks(id), _) => {
                let seen = self.seen(Key::Id(id));
                seen.map(|instance| f64::from(instance.stacks)).sum()
            }
            (&Variable::Tag(tag), _) => {
                let mut seen = self.seen(Key::Tag(tag));
                seen.any(|instance| instance.status == Status::Acting)
                    .into()
            }
            (Variable::Cause(CauseValue::Stacks), Some(turn)) => turn.owner.stacks.into(),
            (Variable::Cause(CauseValue::Magnitude), Some(turn)) => turn.owner.magnitude,
            (Variable::Cause(CauseValue::SignalAmount), Some(turn)) => turn.payload.amount,
            (Variable::Cause(_) | Variable::Argument(_), _) => 0.0,
        }
    }

    /// Frozen instances are not seen.
    fn seen(&self, key: Key) -> impl Iterator<Item = &Instance> {
        let found = self.effects.into_iter().flat_map(move |all| all.find(key));
        found.filter_map(|(slot, instance)| {
            (Some(slot) != self.starting && instance.status != Status::Frozen).then_some(instance)
        })
    }
}

impl Walk<'_> {
    /// For a formula that may read a pool, [`catch_up_pools_in`](Self::catch_up_pools_in) must come first.
    #[inline]
    pub(super) fn inputs(&self) -> Inputs<'_> {
        Inputs {
            effects: Some(self.actor.effects),
            pools: self.actor.pools.as_deref(),
            ..Inputs::of_stats(self.actor.stats.as_deref())
        }
    }
}
