//! Why a formula was refused.

use std::fmt::{self, Display};

use thiserror::Error;

/// Why a formula was refused. It prints what is wrong, and where.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub struct FormulaError {
    problem: String,
    position: usize,
    /// The text around the mistake, unless that would only repeat it.
    excerpt: Option<String>,
}

impl FormulaError {
    /// How many characters are quoted on each side of the mistake.
    const CONTEXT: usize = 40;

    /// A mistake that starts at the byte `offset` of `text`.
    pub(crate) fn at(text: &str, offset: usize, problem: impl Display) -> Self {
        let before = text[..offset].chars().count();
        let skipped = before.saturating_sub(Self::CONTEXT);
        let mut rest = text.chars().skip(skipped);
        let quoted = String::from_iter(rest.by_ref().take(2 * Self::CONTEXT));
        let ellipsis = |is_cut| if is_cut { "..." } else { "" };
        let (start, end) = (ellipsis(skipped > 0), ellipsis(rest.next().is_some()));
        Self {
            problem: problem.to_string(),
            position: before + 1,
            excerpt: Some(format!("{start}{quoted}{end}")),
        }
    }

    pub(crate) fn of_whole(problem: impl Display) -> Self {
        Self {
            problem: problem.to_string(),
            position: 1,
            excerpt: None,
        }
    }

    /// The character at which the mistake starts, counted from 1.
    pub fn position(&self) -> usize {
        self.position
    }
}

impl Display for FormulaError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.problem)?;
        match &self.excerpt {
            Some(text) => write!(f, " (at character {} of {text:?})", self.position),
            None => Ok(()),
        }
    }
}
