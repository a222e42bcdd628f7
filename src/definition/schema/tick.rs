//! An effect's `tick`.

use std::time::Duration;

use super::{fields::schema, lifetime::WrittenTime};
use crate::{
    definition::{Formula, HitId, Lifetime, PoolId},
    time::Span,
};

schema! {
    /// How an effect ticks. A tick is worth `amount * stacks * magnitude`.
    #[serde(default, rename = "Tick")]
    TickDefinition {
        /// The live formula for how fast the period runs.
        maybe_ref rate: Formula => with_rate,
        /// Whether it also ticks as a new instance starts.
        flag on_apply: bool => with_on_apply,
        /// Whether it ticks a last time at expiry, for the part of the period that has passed.
        flag partial: bool => with_partial,
        /// Whether applying the effect again restarts the period.
        flag restart: bool => with_restart,
        /// The pool that each tick adds its worth to, or with `drains` what it has taken.
        maybe fills: PoolId => with_fills,
        /// The pool that each tick takes its worth from.
        maybe drains: PoolId => with_drains,
        /// The kind of hit that each tick deals, in place of `drains` and `fills`.
        maybe hit: HitId => with_hit,
        ..
        every: Option<WrittenTime>,
        amount: Formula = 1.into(),
    }
}

/// A tick worth 1 with no period, as an instant effect has.
impl Default for TickDefinition {
    fn default() -> Self {
        Self::blank()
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

    /// Sets what one tick of one stack is worth, as a live formula.
    #[must_use]
    pub fn with_amount(mut self, amount: impl Into<Formula>) -> Self {
        self.amount = amount.into();
        self
    }

    /// What one tick of one stack is worth.
    pub fn amount(&self) -> &Formula {
        &self.amount
    }

    /// The time between ticks, before any rate.
    pub fn period(&self) -> Option<Duration> {
        self.span().map(Duration::from)
    }

    #[inline]
    pub(crate) fn span(&self) -> Option<Span> {
        self.every.as_ref()?.span()
    }
}
