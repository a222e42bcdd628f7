use std::time::Duration;

use serde::Deserialize;

use super::lifetime::WrittenTime;
use crate::{
    definition::{Direction, Formula, Lifetime, PoolId, StatId},
    time::Span,
};

/// How an effect ticks. A tick is worth `amount * stacks * magnitude`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Tick")]
pub struct TickDefinition {
    pub(crate) every: Option<WrittenTime>,
    pub(crate) amount: Formula,
    pub(crate) rate: Option<Formula>,
    pub(crate) on_apply: bool,
    pub(crate) partial: bool,
    pub(crate) restart: bool,
    pub(crate) fills: Option<PoolId>,
    pub(crate) drains: Option<PoolId>,
}

/// A tick worth 1 with no period, as an instant effect has.
impl Default for TickDefinition {
    fn default() -> Self {
        Self {
            every: None,
            amount: 1.0.into(),
            rate: None,
            on_apply: false,
            partial: false,
            restart: false,
            fills: None,
            drains: None,
        }
    }
}

impl TickDefinition {
    /// A tick worth 1, each period.
    pub fn every(period: Duration) -> Self {
        Self {
            every: Some(Lifetime::Timed(period).into()),
            ..Self::default()
        }
    }

    /// Sets what one tick of one stack is worth.
    #[must_use]
    pub fn with_amount(self, amount: f64) -> Self {
        self.with_amount_formula(amount)
    }

    /// Sets what one tick of one stack is worth, as a live formula.
    #[must_use]
    pub fn with_amount_formula(mut self, amount: impl Into<Formula>) -> Self {
        self.amount = amount.into();
        self
    }

    /// Names the stat that sets how fast the period runs.
    #[must_use]
    pub fn with_rate(self, stat: impl Into<StatId>) -> Self {
        self.with_rate_formula(stat.into())
    }

    /// Sets the formula that sets how fast the period runs.
    #[must_use]
    pub fn with_rate_formula(mut self, rate: impl Into<Formula>) -> Self {
        self.rate = Some(rate.into());
        self
    }

    /// Also ticks as a new instance starts.
    #[must_use]
    pub fn with_on_apply(mut self) -> Self {
        self.on_apply = true;
        self
    }

    /// Ticks a last time at expiry, for the part of the period that has passed.
    #[must_use]
    pub fn with_partial(mut self) -> Self {
        self.partial = true;
        self
    }

    /// Restarts the period when the effect is applied again.
    #[must_use]
    pub fn with_restart(mut self) -> Self {
        self.restart = true;
        self
    }

    /// Makes each tick add its worth to a pool.
    #[must_use]
    pub fn with_fills(mut self, pool: impl Into<PoolId>) -> Self {
        self.fills = Some(pool.into());
        self
    }

    /// Makes each tick take its worth from a pool.
    #[must_use]
    pub fn with_drains(mut self, pool: impl Into<PoolId>) -> Self {
        self.drains = Some(pool.into());
        self
    }

    /// The pool that each tick adds its worth to.
    pub fn fills(&self) -> Option<PoolId> {
        self.fills
    }

    /// The pool that each tick takes its worth from.
    pub fn drains(&self) -> Option<PoolId> {
        self.drains
    }

    /// The pools that a tick moves, in order.
    #[inline]
    pub(crate) fn pools(&self) -> impl Iterator<Item = (PoolId, Direction)> + use<> {
        let drained = self.drains.map(|pool| (pool, Direction::Down));
        drained
            .into_iter()
            .chain(self.fills.map(|pool| (pool, Direction::Up)))
    }

    /// What one tick of one stack is worth. A formula is read with the definitions' own stats.
    pub fn amount(&self) -> f64 {
        self.amount.default_value()
    }

    /// What one tick of one stack is worth, as it was written.
    pub fn amount_formula(&self) -> &Formula {
        &self.amount
    }

    /// The time between ticks, before any rate.
    pub fn period(&self) -> Option<Duration> {
        self.span().map(Duration::from)
    }

    /// The formula that sets how fast the period runs.
    pub fn rate(&self) -> Option<&Formula> {
        self.rate.as_ref()
    }

    /// Whether it also ticks as a new instance starts.
    pub fn on_apply(&self) -> bool {
        self.on_apply
    }

    /// Whether it ticks a last time at expiry.
    pub fn partial(&self) -> bool {
        self.partial
    }

    /// Whether applying the effect again restarts the period.
    pub fn restart(&self) -> bool {
        self.restart
    }

    #[inline]
    pub(crate) fn span(&self) -> Option<Span> {
        self.every.as_ref()?.span()
    }
}
