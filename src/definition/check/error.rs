//! A mistake in the definitions, with its place.

use std::{error::Error, fmt, sync::RwLock};

use annotate_snippets::{Group, Level, Renderer};
use bevy::platform::collections::HashMap;
use serde::{Deserialize, Serialize};

use crate::definition::{Id, StaticName, deserialize_name, shorten, syntax::excerpt::Excerpt};

/// One mistake in the definitions, or one of their [warnings](crate::definition::Definitions::warnings).
///
/// It prints as `file:line:column: entry: what is wrong`. With `{:#}` it also shows that line with a
/// caret, and any further help.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The file, or the name given to a [`DefinitionSet`](crate::definition::DefinitionSet).
    pub file: String,
    /// The line and column, from 1: of the fault itself for syntax and types, else of its entry.
    pub position: Option<(usize, usize)>,
    /// What is wrong, starting with the entry where there is one.
    pub message: String,
    pub(crate) excerpt: Option<Excerpt>,
    pub(crate) help: Option<String>,
}

impl Mistake {
    pub(crate) fn new(file: &str, position: Option<(usize, usize)>, why: impl ToString) -> Self {
        Self {
            file: file.to_owned(),
            position,
            message: shorten(why.to_string()),
            excerpt: None,
            help: None,
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some((line, column)) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.message)?;
        if !f.alternate() {
            return Ok(());
        }
        if let Some(excerpt) = &self.excerpt {
            let group = Group::with_level(Level::ERROR).element(excerpt.snippet());
            write!(
                f,
                "\n{}",
                Renderer::plain().term_width(120).render(&[group])
            )?;
        }
        self.help
            .iter()
            .try_for_each(|help| write!(f, "\n  = help: {help}"))
    }
}

/// Why definitions were refused. It prints every mistake, one to a line, or with `{:#}` each with its
/// line of the file.
///
/// For common syntax errors, the message says what to write instead: missing or extra quotes, a decimal comma, a
/// percent sign, or a misspelt field. This works for files of up to 1 MiB.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DefinitionError(pub(crate) Vec<Mistake>);

impl DefinitionError {
    /// Every mistake that was found. A file that does not parse gives only its first.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.0
    }
}

impl From<Mistake> for DefinitionError {
    fn from(mistake: Mistake) -> Self {
        Self(vec![mistake])
    }
}

impl fmt::Display for DefinitionError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let print = |it: &Mistake| {
            if f.alternate() {
                format!("{it:#}")
            } else {
                it.to_string()
            }
        };
        let lines = Vec::from_iter(self.0.iter().map(print));
        f.write_str(&lines.join("\n"))
    }
}

/// As with `{:#}`, so that `unwrap` and `?` in `main` are readable.
impl fmt::Debug for DefinitionError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

impl Error for DefinitionError {}

/// An id that has no definition. It prints with the nearest name that has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UnknownId<I> {
    /// The id that was asked for.
    pub id: I,
    /// The defined id of that kind that is spelt most like it.
    pub nearest: Option<I>,
    #[serde(deserialize_with = "deserialize_name")]
    kind: StaticName,
}

/// Names longer than this are not compared: the cost is the product of the lengths.
const LONGEST_COMPARED: usize = 128;

pub(crate) fn unknown<I: Id>(id: I, known: impl Iterator<Item = I>) -> UnknownId<I> {
    let comparable = |id: &I| id.as_ref().len() <= LONGEST_COMPARED;
    let wanted = id.as_ref().to_lowercase();
    let nearest = known
        .filter(|other| comparable(&id) && comparable(other))
        .min_by_key(|other| strsim::osa_distance(&wanted, &other.as_ref().to_lowercase()));
    let kind = I::KIND;
    UnknownId { id, nearest, kind }
}

/// Remembers nearest names. Finding one compares every id, and a game may ask each frame.
#[derive(Debug)]
pub(crate) struct NearestNames<I>(RwLock<HashMap<I, UnknownId<I>>>);

impl<I: Id> NearestNames<I> {
    /// It starts over at this size, which bounds its memory.
    const LIMIT: usize = 1024;

    pub(crate) fn new() -> Self {
        Self(RwLock::default())
    }

    pub(crate) fn get(&self, id: I, known: impl Iterator<Item = I>) -> UnknownId<I> {
        let remembered = self.0.read().ok().and_then(|all| all.get(&id).copied());
        remembered.unwrap_or_else(|| {
            let found = unknown(id, known);
            if let Ok(mut all) = self.0.write() {
                if all.len() >= Self::LIMIT {
                    all.clear();
                }
                all.insert(id, found);
            }
            found
        })
    }
}

impl<I: fmt::Display> fmt::Display for UnknownId<I> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { id, nearest, kind } = self;
        write!(f, "no {kind} \"{}\" is defined", shorten(id.to_string()))?;
        match nearest {
            Some(nearest) => write!(f, "; the nearest is \"{nearest}\""),
            None => write!(f, "; add it to a file given to `BuffsPlugin::load`"),
        }
    }
}

impl<I: fmt::Display + fmt::Debug> Error for UnknownId<I> {}
