//! An entry of `stats`.

use super::{entry::entry, fields::schema, set::Pairs};
use crate::definition::{Formula, HasFormulas, Scope, StatId};

entry! {
    /// A stat: its base, its limits and what it is derived from.
    StatDefinition(StatId) {
        /// The base of an actor that has not set its own.
        value base: f64 => with_base,
        /// The lowest final value.
        maybe min: f64 => with_min,
        /// The highest final value.
        maybe max: f64 => with_max,
        /// The live formula whose value is added to the base.
        maybe_ref formula: Formula => with_formula,
        ..
        #[serde(default)]
        from: Pairs<StatId, f64>,
    }
}

impl StatDefinition {
    /// A stat with no limits.
    pub fn new(id: impl Into<StatId>, base: f64) -> Self {
        Self::named(id.into()).with_base(base)
    }

    /// Adds `factor` times another stat's final value to the base.
    #[must_use]
    pub fn with_from(mut self, stat: impl Into<StatId>, factor: f64) -> Self {
        self.from.0.push((stat.into(), factor));
        self
    }

    /// The stats that it is derived from, with their factors: the RON field `from`.
    pub fn inputs(&self) -> impl Iterator<Item = (StatId, f64)> {
        self.from.0.iter().copied()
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
