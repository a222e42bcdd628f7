use super::{entry::entry, set::Pairs};
use crate::definition::{Formula, HasFormulas, Scope, StatId};

entry! {
    /// A stat: its base, its limits and what it is derived from.
    StatDefinition(StatId) {
        #[serde(default)]
        base: f64,
        min: Option<f64>,
        max: Option<f64>,
        #[serde(default)]
        from: Pairs<StatId, f64>,
        formula: Option<Formula>,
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

    /// Adds a formula's value to the base. It follows the stats that it reads.
    #[must_use]
    pub fn with_formula(mut self, formula: impl Into<Formula>) -> Self {
        self.formula = Some(formula.into());
        self
    }

    /// The formula whose value is added to the base.
    pub fn formula(&self) -> Option<&Formula> {
        self.formula.as_ref()
    }

    /// The base of an actor that has not set its own.
    pub fn base(&self) -> f64 {
        self.base
    }

    /// The stats that it is derived from, with their factors: the RON field `from`.
    pub fn inputs(&self) -> impl Iterator<Item = (StatId, f64)> {
        self.from.0.iter().copied()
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

impl HasFormulas for StatDefinition {
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)> {
        self.formula.iter().map(|it| ("formula", Scope::Live, it))
    }

    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        self.formula.iter_mut()
    }
}
