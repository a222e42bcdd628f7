//! A game's own formulas.

use super::{read::stat_value, state::Stats};
use crate::definition::{Definitions, Formula, FormulaError, Variable, finite, round_significant};

/// A formula of the game's own, checked and ready to evaluate with no allocation. It takes
/// `ARGUMENTS` values from the game, beside the stats.
///
/// It stays right after a hot reload, but then finds its stats by name, which is slower. Compile it
/// again on [`DefinitionsChanged`](crate::definition::DefinitionsChanged).
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// # fn main() -> Result {
/// let definitions = Definitions::from_ron(r#"(stats: {"armor": (base: 25), "power": (base: 2)})"#)?;
/// let damage = definitions.compile_with("hit * source.power * 100 / (100 + armor)", ["hit"])?;
/// # let (victim, attacker) = (Stats::default(), Stats::default());
/// assert_eq!(damage.evaluate_with(&victim, Some(&attacker), [10.0]), 16.0);
/// # Ok(()) }
/// ```
///
/// It cannot read a link. Read a stat that does.
#[derive(Clone, Debug)]
pub struct CompiledFormula<const ARGUMENTS: usize = 0>(Formula);

impl Definitions {
    /// Checks and compiles a formula for the game's own use. It may read an actor's stats, and those
    /// of a second actor as `source.name`.
    ///
    /// # Errors
    ///
    /// With its first mistake, or if the definitions have not loaded.
    pub fn compile(&self, formula: impl Into<Formula>) -> Result<CompiledFormula, FormulaError> {
        self.compile_with(formula, [])
    }

    /// As [`compile`](Self::compile), with names for values that the game passes in. Such a name
    /// hides a stat that has it too.
    ///
    /// # Errors
    ///
    /// As for `compile`.
    pub fn compile_with<const ARGUMENTS: usize>(
        &self,
        formula: impl Into<Formula>,
        arguments: [&str; ARGUMENTS],
    ) -> Result<CompiledFormula<ARGUMENTS>, FormulaError> {
        self.link(formula.into(), &arguments).map(CompiledFormula)
    }
}

impl CompiledFormula {
    /// Its value, rounded as a stat is. With no `source`, those stats are the definitions' own.
    pub fn evaluate(&self, actor: &Stats, source: Option<&Stats>) -> f64 {
        self.evaluate_with(actor, source, [])
    }
}

impl<const ARGUMENTS: usize> CompiledFormula<ARGUMENTS> {
    /// As [`evaluate`](CompiledFormula::evaluate), with the arguments in the order of their names.
    /// NaN counts as 0.
    pub fn evaluate_with(
        &self,
        actor: &Stats,
        source: Option<&Stats>,
        arguments: [f64; ARGUMENTS],
    ) -> f64 {
        let arguments = arguments.map(|it| if it.is_nan() { 0.0 } else { finite(it) });
        round_significant(self.0.evaluate(|variable| match variable {
            Variable::Stat(stat) => stat_value(Some(actor), stat),
            Variable::Source(stat) => stat_value(source, stat),
            Variable::Argument(index) => arguments[*index],
            other => other.default_value(),
        }))
    }

    /// The formula, as it was written.
    pub fn formula(&self) -> &Formula {
        &self.0
    }
}
