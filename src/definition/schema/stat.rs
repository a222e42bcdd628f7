use super::{entry::entry, set::Pairs};
use crate::definition::StatId;

entry! {
    /// A stat: its base, its limits and what it is derived from.
    StatDefinition(StatId) {
        #[serde(default)]
        base: f64,
        min: Option<f64>,
        max: Option<f64>,
        #[serde(default)]
        from: Pairs<StatId, f64>,
    }
}

impl StatDefinition {
    /// A stat with no limits.
    pub fn new(id: impl Into<StatId>, base: f64) -> Self {
        let blank = Self::blank(id.into());
        Self { base, ..blank }
    }

    /// Sets the lowest final value.
    #[must_use]
    pub fn with_min(mut self, min: f64) -> Self {
        self.min = Some(min);
        self
    }

    /// Sets the highest final value.
    #[must_use]
    pub fn with_max(mut self, max: f64) -> Self {
        self.max = Some(max);
        self
    }

    /// Adds `factor` times another stat's final value to the base.
    #[must_use]
    pub fn with_from(mut self, stat: impl Into<StatId>, factor: f64) -> Self {
        self.from.0.push((stat.into(), factor));
        self
    }

    /// The base of an actor that has not set its own.
    pub fn base(&self) -> f64 {
        self.base
    }

    /// The stats that it is derived from, with their factors: the RON field `from`.
    pub fn inputs(&self) -> &[(StatId, f64)] {
        &self.from.0
    }

    /// The lowest final value.
    pub fn min(&self) -> Option<f64> {
        self.min
    }

    /// The highest final value.
    pub fn max(&self) -> Option<f64> {
        self.max
    }
}
