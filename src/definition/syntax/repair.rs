//! Turning an error of the parser into what to write.
//!
//! Each kind of slip proposes edits for the tokens around the error. The file is parsed again with each,
//! and the one with which the parser gets furthest is the advice. So a kind of slip is known once for
//! every field, and no advice is given that would not parse there.

use std::ops::Range;

use ron::error::SpannedError;

use super::{
    excerpt::{Excerpt, byte_at},
    slips::{Edit, propose_edits},
    tokens::{Kind, Token, tokens},
};
use crate::definition::{Mistake, load::text::TOO_DEEP, ron_options, schema::set::Sections};

/// A larger file is not parsed dozens of times.
const LARGEST_REPAIRED: usize = 1 << 20;

pub(crate) fn parse_sections(file: &str, text: &str) -> Result<Sections, Box<Mistake>> {
    parse(text).map_err(|error| explain(file, text, &error).into())
}

fn parse(text: &str) -> Result<Sections, Box<SpannedError>> {
    Ok(ron_options().from_str(text)?)
}

fn bytes_of(text: &str, SpannedError { span, .. }: &SpannedError) -> Range<usize> {
    let start = byte_at(text, span.start.line, span.start.col);
    start..byte_at(text, span.end.line, span.end.col).max(start)
}

fn explain(file: &str, text: &str, error: &SpannedError) -> Mistake {
    let (said, mut span) = (error.code.to_string(), bytes_of(text, error));
    let mut message = said.clone();
    // Within an entry the error has been turned into text, behind the entry's name.
    if said.ends_with(&ron::Error::ExceededRecursionLimit.to_string()) {
        message = format!("{}{TOO_DEEP}", entry_named_in(&said));
    } else if text.len() <= LARGEST_REPAIRED {
        let all = tokens(text, 0..text.len());
        let edits = propose_edits(text, &all, span.end, &said).into_iter();
        let tried = edits.filter_map(|edit| Some((progress(text, &all, &edit, span.end)?, edit)));
        let best = tried.reduce(|best, next| if next.0 > best.0 { next } else { best });
        if let Some((bytes, advice)) = best
            .map(|(_, edit)| (edit.bytes, edit.advice))
            .or_else(|| unclosed(&all, span.end))
        {
            (span, message) = (bytes, format!("{}{advice}", entry_named_in(&said)));
        }
    }
    let start = error.span.start;
    Mistake {
        excerpt: Some(Excerpt::new(text, span)),
        ..Mistake::new(file, Some((start.line, start.col)), message)
    }
}

/// How far into the original text the parser gets with an edit, if that is past the edit and the error.
fn progress(text: &str, all: &[Token], edit: &Edit, failed_at: usize) -> Option<usize> {
    let edited = [
        &text[..edit.bytes.start],
        &edit.text,
        &text[edit.bytes.end..],
    ]
    .concat();
    let Err(error) = parse(&edited) else {
        return Some(usize::MAX);
    };
    let reached =
        (bytes_of(&edited, &error).end + edit.bytes.len()).checked_sub(edit.text.len())?;
    let next = all
        .iter()
        .find(|token| token.start >= edit.bytes.end.max(failed_at))?;
    (reached > next.end()).then_some(reached)
}

/// The start of a message, such as `effect "tea": `.
fn entry_named_in(said: &str) -> &str {
    let is_named = said
        .split_once(" \"")
        .is_some_and(|(kind, _)| kind.chars().all(|it| it.is_ascii_lowercase()));
    said.find("\": ")
        .filter(|_| is_named)
        .map_or("", |end| &said[..end + 3])
}

/// A quote or a bracket that lacks its partner, up to the error.
fn unclosed(all: &[Token], failed_at: usize) -> Option<(Range<usize>, String)> {
    let mut open = Vec::new();
    for token in all.iter().take_while(|token| token.start <= failed_at) {
        match token.kind {
            Kind::Text
                if token.text.starts_with('"')
                    && token.text.contains('\n')
                    && token.end() + 80 > failed_at =>
            {
                return Some((token.span(), "this quote is not closed on its line".into()));
            }
            Kind::Open => open.push(token),
            Kind::Close => match open.pop() {
                Some(first)
                    if ["()", "[]", "{}"].contains(&&*[first.text, token.text].concat()) => {}
                Some(first) => {
                    return Some((
                        first.span(),
                        format!("this `{}` is still open at a `{}`", first.text, token.text),
                    ));
                }
                None => {
                    return Some((
                        token.span(),
                        format!("this `{}` closes nothing", token.text),
                    ));
                }
            },
            _ => {}
        }
    }
    let first = open
        .pop()
        .filter(|_| all.last().is_some_and(|last| last.end() <= failed_at))?;
    Some((
        first.span(),
        format!("this `{}` is never closed", first.text),
    ))
}
