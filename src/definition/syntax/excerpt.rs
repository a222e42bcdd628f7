//! The marked lines of a file, beneath a message.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Snippet};
use serde::{Deserialize, Serialize};

/// The line that a mistake is on, with the bytes of it that get the caret.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    number: usize,
    /// In three parts, so that no value of this type has a span that is outside it.
    before: String,
    marked: String,
    after: String,
}

impl Excerpt {
    pub(crate) fn new(text: &str, span: Range<usize>) -> Self {
        /// A file may be one very long line.
        const MOST_BYTES: usize = 200;
        let (before, rest) = text.split_at(span.start);
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let rest = rest.lines().next().unwrap_or_default();
        let (marked, after) = rest.split_at(rest.floor_char_boundary(span.len().min(MOST_BYTES)));
        Self {
            number: position_of(text, span.start).0,
            before: before[before
                .ceil_char_boundary(line_start.max(before.len().saturating_sub(MOST_BYTES)))..]
                .to_owned(),
            marked: marked.to_owned(),
            after: after[..after.floor_char_boundary(MOST_BYTES)].to_owned(),
        }
    }

    pub(crate) fn snippet(&self) -> Snippet<'static, annotate_snippets::Annotation<'static>> {
        let Self {
            number,
            before,
            marked,
            after,
        } = self;
        let caret = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        Snippet::source(format!("{before}{marked}{after}"))
            .line_start(*number)
            .annotation(caret)
    }
}

/// The line and the column of a byte, from 1.
pub(crate) fn position_of(text: &str, byte: usize) -> (usize, usize) {
    let before = &text[..byte];
    (
        before.matches('\n').count() + 1,
        before.chars().rev().take_while(|&it| it != '\n').count() + 1,
    )
}

pub(super) fn byte_at(text: &str, line: usize, column: usize) -> usize {
    let start: usize = text
        .split_inclusive('\n')
        .take(line.saturating_sub(1))
        .map(str::len)
        .sum();
    let within = text[start..].char_indices().nth(column.saturating_sub(1));
    within.map_or(text.len(), |(at, _)| start + at)
}
