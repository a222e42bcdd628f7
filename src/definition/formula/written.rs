//! A formula as a definition has it: its text, and what that compiles to.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Deserializer, de};

use super::{
    error::FormulaError,
    expression::Expression,
    parser::parse,
    variable::{StatLink, Variable},
};
use crate::definition::{StatId, StatIndex, round_significant};

/// A number, or text such as `"10 + 0.2 * source.spell_power"`. Both convert into it.
///
/// Text that is exactly a stat's id is that stat. A formula is checked when its definitions are
/// built. To evaluate one in your own code, see [`Definitions::compile`](crate::definition::Definitions::compile).
///
/// It can also be a field of [your own data](crate::manual::ron_format#your-own-data).
///
/// - Overflow saturates.
/// - Comparisons and rounding use 12 significant digits. So `floor(1.15 * 100)` is 115, and `0.1 + 0.2 == 0.3` is
///   true. Results are the same on every platform, bit for bit.
/// - A stat holds 12 digits. A stat of `1 / 3` is 0.333333333333, so three times that is a little less than 1. A
///   `rate` or a `regen` is rounded to a billionth. Use `round` if you need a whole number.
#[derive(Clone)]
pub struct Formula {
    written: Written,
    /// Text has this once the definitions have been built.
    parsed: Option<Box<Result<Expression, FormulaError>>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Written {
    Number(f64),
    Text(Arc<str>),
}

impl Formula {
    fn new(written: Written) -> Self {
        let parsed = None;
        Self { written, parsed }
    }

    /// The number, if it was written as one.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        match self.written {
            Written::Number(number) => Some(number),
            Written::Text(_) => None,
        }
    }

    /// The text, if it was written as text.
    pub fn as_text(&self) -> Option<&str> {
        match &self.written {
            Written::Number(_) => None,
            Written::Text(text) => Some(text),
        }
    }

    /// `find_stat` gives the stat with exactly this id. `arguments` name the game's own values.
    pub(crate) fn parse(&mut self, find_stat: impl Fn(&str) -> Option<StatId>, arguments: &[&str]) {
        self.parsed = self.as_text().map(|text| {
            Box::new(
                match find_stat(text).filter(|_| !arguments.contains(&text)) {
                    Some(id) => Ok(Expression::of_variable(Variable::Stat(StatLink::unlinked(
                        id,
                    )))),
                    None => parse(text, arguments),
                },
            )
        });
    }

    /// Its mistakes, once it has been parsed. `check` says what is wrong with a name.
    pub(crate) fn mistakes(
        &self,
        mut check: impl FnMut(&Variable) -> Result<(), String>,
    ) -> Vec<FormulaError> {
        let text = match &self.written {
            Written::Number(number) if number.is_finite() => return Vec::new(),
            Written::Number(number) => {
                let problem = format_args!("{number} is not a finite number");
                return vec![FormulaError::of_whole(problem)];
            }
            Written::Text(text) => text,
        };
        // Such text may be a misspelt id, like "max helth" or "move-sped". Then that is the mistake.
        let may_be_id = |it: char| it.is_alphanumeric() || " _-".contains(it);
        let is_like_id = text.starts_with(char::is_alphabetic)
            && text.chars().all(may_be_id)
            && !text
                .split(' ')
                .any(|word| ["-", "and", "or", "not"].contains(&word));
        let mistakes = match self.parsed.as_deref() {
            None => Vec::new(),
            Some(Err(error)) => vec![error.clone()],
            Some(Ok(expression)) => {
                let names = expression.variables.iter();
                let problems = names.filter_map(|(name, at)| Some((check(name).err()?, *at)));
                let place = |(problem, offset)| FormulaError::at(text, offset, problem);
                problems.map(place).collect()
            }
        };
        let has_number = text.split('-').any(|part| part.parse::<f64>().is_ok());
        let knows_no_name = mistakes.len() >= self.variables().count().max(1);
        if is_like_id
            && knows_no_name
            && !has_number
            && let Err(problem) = check(&Variable::Stat(StatLink::unlinked((**text).into())))
        {
            return vec![FormulaError::of_whole(problem)];
        }
        mistakes
    }

    #[inline]
    pub(super) fn expression(&self) -> Option<&Expression> {
        self.parsed.as_deref()?.as_ref().ok()
    }

    pub(crate) fn is_parsed(&self) -> bool {
        self.expression().is_some()
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &Variable> {
        let all = self.expression().into_iter().flat_map(|it| &it.variables);
        all.map(|(variable, _)| variable)
    }

    /// The actor's own stats that it reads.
    pub(crate) fn stats(&self) -> impl Iterator<Item = &StatLink> {
        self.variables().filter_map(|variable| match variable {
            Variable::Stat(stat) => Some(stat),
            _ => None,
        })
    }

    /// Those, and its copies of linked stats: all that a live formula follows.
    pub(crate) fn followed(&self) -> impl Iterator<Item = StatIndex> {
        self.variables().filter_map(|variable| match variable {
            Variable::Stat(stat) | Variable::Linked(_, stat) => Some(stat.index),
            _ => None,
        })
    }

    pub(crate) fn variables_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        let expression = self.parsed.as_deref_mut().into_iter().flatten();
        expression
            .flat_map(|it| &mut it.variables)
            .map(|(variable, _)| variable)
    }

    /// The value is not rounded, so that more can be computed from it.
    #[inline]
    pub(crate) fn evaluate(&self, read: impl Fn(&Variable) -> f64) -> f64 {
        match self.written {
            Written::Number(number) => number,
            Written::Text(_) => self.expression().map_or(0.0, |it| it.evaluate(&read)),
        }
    }

    /// Its value for an actor with nothing but the definitions' own stats.
    pub fn default_value(&self) -> f64 {
        self.rounded(|it| it.evaluate(Variable::default_value))
    }

    /// A plain number as it is, or else the result of `evaluate`, rounded as a stat is.
    #[inline]
    pub(crate) fn rounded(&self, evaluate: impl FnOnce(&Self) -> f64) -> f64 {
        self.as_number()
            .unwrap_or_else(|| round_significant(evaluate(self)))
    }
}

impl From<f64> for Formula {
    fn from(number: f64) -> Self {
        Self::new(Written::Number(number))
    }
}

impl From<i32> for Formula {
    fn from(number: i32) -> Self {
        f64::from(number).into()
    }
}

impl From<u32> for Formula {
    fn from(number: u32) -> Self {
        f64::from(number).into()
    }
}

impl From<&str> for Formula {
    fn from(text: &str) -> Self {
        Self::new(Written::Text(text.into()))
    }
}

impl From<String> for Formula {
    fn from(text: String) -> Self {
        Self::new(Written::Text(text.into()))
    }
}

impl From<StatId> for Formula {
    fn from(stat: StatId) -> Self {
        stat.as_str().into()
    }
}

impl From<&Formula> for Formula {
    fn from(formula: &Formula) -> Self {
        formula.clone()
    }
}

/// Two formulas are equal if they are written alike.
impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

/// Prints it as it was written.
impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.written {
            Written::Number(number) => fmt::Display::fmt(number, f),
            Written::Text(text) => f.pad(text),
        }
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.written {
            Written::Number(number) => fmt::Debug::fmt(number, f),
            Written::Text(text) => fmt::Debug::fmt(text, f),
        }
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FormulaVisitor)
    }
}

struct FormulaVisitor;

impl<'de> de::Visitor<'de> for FormulaVisitor {
    type Value = Formula;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a number, or a formula in quotes such as "2 * strength""#)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Formula, D::Error> {
        Formula::deserialize(inner)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Formula, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Formula, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u128<E: de::Error>(self, number: u128) -> Result<Formula, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i128<E: de::Error>(self, number: i128) -> Result<Formula, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Formula, E> {
        Ok(number.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Formula, E> {
        Ok(text.into())
    }
}
