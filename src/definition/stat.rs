use super::{StatId, entry::entry, set::Pairs};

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

    /// The lowest final value.
    pub fn min(&self) -> Option<f64> {
        self.min
    }

    /// The highest final value.
    pub fn max(&self) -> Option<f64> {
        self.max
    }
}

/// A stat's place in one set of definitions. A stat comes after all that it is derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StatIndex(pub(super) u32);

impl StatIndex {
    pub(super) fn position(self) -> usize {
        self.0 as usize
    }
}

/// A stat as the computation sees it.
#[derive(Debug)]
pub(crate) struct StatNode {
    pub(crate) id: StatId,
    pub(crate) base: f64,
    pub(super) min: f64,
    pub(super) max: f64,
    pub(crate) inputs: Vec<(StatIndex, f64)>,
    pub(crate) dependents: Vec<StatIndex>,
    /// The final value on an actor that has touched neither it nor its inputs.
    pub(crate) untouched: f64,
    /// Whether some effect's ticks run at this stat's rate.
    pub(crate) paces_ticks: bool,
    /// Whether some cooldown does.
    pub(crate) paces_recharges: bool,
}

impl StatNode {
    /// `base` plus what the inputs add.
    #[inline]
    pub(crate) fn start(&self, base: f64, value_of: impl Fn(StatIndex) -> f64) -> f64 {
        self.inputs.iter().fold(base, |sum, &(input, factor)| {
            super::sum(sum, factor * value_of(input))
        })
    }

    /// Rounds, then applies the limits.
    #[inline]
    pub(crate) fn finish(&self, value: f64) -> f64 {
        super::tidy(value).max(self.min).min(self.max)
    }
}
