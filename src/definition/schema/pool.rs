use std::time::Duration;

use serde::Deserialize;

use super::{entry::entry, lifetime::WrittenTime};
use crate::{
    definition::{Formula, HasFormulas, Level, Lifetime, PoolId, PoolLevel, Scope},
    time::{Offline, Span},
};

entry! {
    /// An amount that fills and drains, such as health or gold. Each `with_` method sets the RON
    /// field of the same name.
    PoolDefinition(PoolId) {
        max: Option<Formula>,
        start: Option<f64>,
        regen: Option<Formula>,
        per: Option<WrittenTime>,
        #[serde(default)]
        delay: WrittenTime,
        #[serde(default)]
        overfill: bool,
        #[serde(default)]
        resize: Resize,
        spill: Option<PoolId>,
        #[serde(default)]
        levels: Vec<PoolLevel>,
        #[serde(default)]
        offline: Offline,
        runs_for: Option<WrittenTime>,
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
}

impl PoolDefinition {
    /// An empty pool with no `max`, that does not regenerate.
    pub fn new(id: impl Into<PoolId>) -> Self {
        Self::blank(id.into())
    }

    /// Sets the most that it holds, as a live formula.
    #[must_use]
    pub fn with_max(mut self, max: impl Into<Formula>) -> Self {
        self.max = Some(max.into());
        self
    }

    /// Sets what it holds at first, in place of `max`.
    #[must_use]
    pub fn with_start(mut self, start: f64) -> Self {
        self.start = Some(start);
        self
    }

    /// Sets what it gains each `per`, as a live formula. A negative one drains it.
    #[must_use]
    pub fn with_regen(mut self, regen: impl Into<Formula>) -> Self {
        self.regen = Some(regen.into());
        self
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

    /// Lets gains pass `max`.
    #[must_use]
    pub fn with_overfill(mut self) -> Self {
        self.overfill = true;
        self
    }

    /// Sets what its value does when `max` changes.
    #[must_use]
    pub fn with_resize(mut self, resize: Resize) -> Self {
        self.resize = resize;
        self
    }

    /// Names the pool from which a drain takes what it cannot take from this one.
    #[must_use]
    pub fn with_spill(mut self, pool: impl Into<PoolId>) -> Self {
        self.spill = Some(pool.into());
        self
    }

    /// Adds a level.
    #[must_use]
    pub fn with_level(mut self, level: PoolLevel) -> Self {
        self.levels.push(level);
        self
    }

    /// Sets what happens while the game is closed. It cannot be [`Offline::Drop`].
    #[must_use]
    pub fn with_offline(mut self, offline: Offline) -> Self {
        self.offline = offline;
        self
    }

    /// Stops its `regen` after this much of one absence.
    #[must_use]
    pub fn with_runs_for(mut self, time: Duration) -> Self {
        self.runs_for = Some(Lifetime::Timed(time).into());
        self
    }

    /// The most that it holds.
    pub fn max(&self) -> Option<&Formula> {
        self.max.as_ref()
    }

    /// What it holds at first, if that is not `max`.
    pub fn start(&self) -> Option<f64> {
        self.start
    }

    /// What it gains each `per`.
    pub fn regen(&self) -> Option<&Formula> {
        self.regen.as_ref()
    }

    /// The time in which it gains its `regen`.
    pub fn per(&self) -> Duration {
        self.per_span().into()
    }

    /// How long a positive `regen` waits after a drain or a cost.
    pub fn delay(&self) -> Duration {
        self.delay_span().into()
    }

    /// Whether gains may pass `max`.
    pub fn overfill(&self) -> bool {
        self.overfill
    }

    /// What its value does when `max` changes.
    pub fn resize(&self) -> Resize {
        self.resize
    }

    /// The pool from which a drain takes what it cannot take from this one.
    pub fn spill(&self) -> Option<PoolId> {
        self.spill
    }

    /// Its levels.
    pub fn levels(&self) -> &[PoolLevel] {
        &self.levels
    }

    /// What happens to it while the game is closed.
    pub fn offline(&self) -> Offline {
        self.offline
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

    pub(crate) fn checked_levels(&self) -> impl Iterator<Item = Level> {
        self.levels.iter().map(PoolLevel::checked)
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
