//! Finding an entry, a field and a place in a formula in the text of a file that has parsed.

use std::{ops::Range, sync::OnceLock};

use bevy::platform::collections::HashMap;

use super::tokens::{Kind, Token, items, span_of, tokens};
use crate::definition::Id;

/// Each entry's bytes, by its section and its id. Of two with one id, it has the first.
type Outline = HashMap<(String, String), Range<usize>>;

#[derive(Debug)]
pub(crate) struct FileText {
    pub(crate) text: String,
    /// Only a file with mistakes or warnings needs it.
    outline: OnceLock<Outline>,
}

/// What a message is about, within its entry.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// What the message names: it starts with the path of a field, as in `tick: fills: `, and may then
    /// quote a value.
    Named,
    /// A character of this formula, counted from 1.
    Formula(&'a str, usize),
}

impl FileText {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            outline: OnceLock::new(),
        }
    }

    /// The bytes at which an entry starts, and those that a message is about.
    pub(crate) fn locate<I: Id>(
        &self,
        id: I,
        message: &str,
        subject: Subject,
    ) -> Option<(usize, Range<usize>)> {
        let key = (format!("{}s", I::KIND), id.to_string());
        let bytes = self
            .outline
            .get_or_init(|| self.outline())
            .get(&key)?
            .clone();
        let entry = tokens(&self.text, bytes.clone());
        let (field, rest) = follow_path(&entry, message);
        let texts = field
            .unwrap_or(&entry[1..])
            .iter()
            .filter_map(|token| Some((token, token.value()?)));
        let exact = texts.filter_map(|(token, value)| match subject {
            Subject::Named => rest
                .split('"')
                .nth(1)
                .is_some_and(|quoted| quoted == value)
                .then(|| token.span()),
            Subject::Formula(formula, position) => {
                (value == formula).then(|| place_in(token, formula, position))
            }
        });
        let span = exact
            .take(1)
            .find(|_| field.is_some() || matches!(subject, Subject::Formula(..)));
        Some((
            bytes.start,
            span.or(field.and_then(span_of)).unwrap_or(entry[0].span()),
        ))
    }

    fn outline(&self) -> Outline {
        let all = tokens(&self.text, 0..self.text.len());
        // An attribute such as `#![enable(..)]` may come first.
        let start = all
            .windows(2)
            .position(|pair| pair[0].kind == Kind::Word && pair[1].kind == Kind::Colon);
        let mut outline = Outline::new();
        for section in items(&all[start.unwrap_or(1).saturating_sub(1).min(all.len())..]) {
            for entry in items(section) {
                if let Some((id, bytes)) = entry[0].value().zip(span_of(entry)) {
                    outline
                        .entry((section[0].text.to_owned(), id))
                        .or_insert(bytes);
                }
            }
        }
        outline
    }
}

/// The innermost field that a message names, and the rest of the message.
fn follow_path<'t, 'a, 'm>(
    entry: &'t [Token<'a>],
    mut message: &'m str,
) -> (Option<&'t [Token<'a>]>, &'m str) {
    let mut found = None;
    while let Some((name, rest)) = message.split_once(": ") {
        let inside = items(found.unwrap_or(entry));
        let number = name
            .rsplit_once(' ')
            .and_then(|(_, number)| number.parse::<usize>().ok());
        let next = match number {
            Some(number) => inside.get(number.wrapping_sub(1)),
            None => inside.iter().find(|item| item[0].text == name),
        };
        let Some(&next) = next else { break };
        (found, message) = (Some(next), rest);
    }
    (found, message)
}

/// With escapes in it, all of the text stands for the place.
fn place_in(token: &Token, formula: &str, position: usize) -> Range<usize> {
    let Some(start) = token.text.rfind(formula).map(|at| token.start + at) else {
        return token.span();
    };
    let (at, first) = formula
        .char_indices()
        .nth(position - 1)
        .unwrap_or((formula.len(), '"'));
    let name = formula[at..]
        .split(|it: char| !it.is_alphanumeric() && !"_.".contains(it))
        .next();
    start + at..start + at + name.map_or(0, str::len).max(first.len_utf8())
}
