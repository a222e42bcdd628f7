//! An entry of `pools`.

use std::time::Duration;

use serde::Deserialize;

use super::{entry::entry, fields::schema, lifetime::WrittenTime};
use crate::{
    definition::{Basin, Formula, HasFormulas, Ladder, Lifetime, PoolId, PoolLevel, Scope},
    time::{Offline, Span},
};

entry! {
    /// An amount that fills and drains, such as health or gold. Each `with_` method sets the RON
    /// field of the same name.
    PoolDefinition(PoolId) {
        /// The live formula for the most that it holds.
        maybe_ref max: Formula => with_max,
        /// What it holds at first, if that is not `max`.
        maybe start: f64 => with_start,
        /// The live formula for what it gains each `per`. A negative value drains it.
        maybe_ref regen: Formula => with_regen,
        /// Whether gains may pass `max`.
        flag overfill: bool => with_overfill,
        /// What its value does when `max` changes.
        value resize: Resize => with_resize,
        /// The pool from which a drain takes what it cannot take from this one.
        maybe spill: PoolId => with_spill,
        /// Its levels.
        list levels: PoolLevel => with_level,
        /// What happens to it while the game is closed. It cannot be [`Offline::Drop`].
        value offline: Offline => with_offline,
        ..
        per: Option<WrittenTime>,
        #[serde(default)]
        delay: WrittenTime,
        runs_for: Option<WrittenTime>,
        #[serde(skip)]
        ladder: Ladder,
        #[serde(skip)]
        basin: Basin,
    }
}

/// What a pool's value does when its `max` changes. It is then cut to the new `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum Resize {
    /// It stays.
    #[default]
    Keep,
    /// It keeps its fraction of `max`. From a `max` of 0 it stays.
    Ratio,
    /// It moves as far as `max` does, but not down past 1. An empty pool stays empty.
    Shift,
}

impl PoolDefinition {
    /// An empty pool with no `max`, that does not regenerate.
    pub fn new(id: impl Into<PoolId>) -> Self {
        Self::named(id.into())
    }

    /// Sets the time in which it gains its `regen`.
    #[must_use]
    pub fn with_per(mut self, per: Duration) -> Self {
        self.per = Some(Lifetime::Timed(per).into());
        self
    }

    /// Sets how long a positive `regen` waits after a drain or a cost.
    #[must_use]
    pub fn with_delay(mut self, delay: Duration) -> Self {
        self.delay = Lifetime::Timed(delay).into();
        self
    }

    /// Stops its `regen` after this much of one absence.
    #[must_use]
    pub fn with_runs_for(mut self, time: Duration) -> Self {
        self.runs_for = Some(Lifetime::Timed(time).into());
        self
    }

    /// The time in which it gains its `regen`.
    pub fn per(&self) -> Duration {
        self.per_span().into()
    }

    /// How long a positive `regen` waits after a drain or a cost.
    pub fn delay(&self) -> Duration {
        self.delay_span().into()
    }

    /// How much of one absence its `regen` goes on for.
    pub fn runs_for(&self) -> Option<Duration> {
        self.runs_for.as_ref()?.span().map(Duration::from)
    }

    pub(crate) fn per_span(&self) -> Span {
        (self.per.as_ref().and_then(WrittenTime::span)).unwrap_or(Duration::from_secs(1).into())
    }

    pub(crate) fn delay_span(&self) -> Span {
        self.delay.span().unwrap_or_default()
    }
}

impl HasFormulas for PoolDefinition {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        let fields = [("max", &self.max), ("regen", &self.regen)];
        (fields.into_iter()).filter_map(|(field, it)| Some((field, Scope::Live, it.as_ref()?)))
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        self.max.iter_mut().chain(&mut self.regen)
    }
}
