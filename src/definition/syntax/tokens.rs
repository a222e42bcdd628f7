//! Splitting RON into tokens, without its comments. It accepts any text, since it serves error messages.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Text,
    /// A run of anything else: a name, a number, or a slip such as `10m`.
    Word,
    Open,
    Close,
    Comma,
    Colon,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// What a text stands for, without its quotes and escapes.
    pub(super) fn value(&self) -> Option<String> {
        (self.kind == Kind::Text).then(|| ron::from_str(self.text).ok())?
    }
}

/// The tokens of a part of a file.
pub(super) fn tokens(file: &str, part: Range<usize>) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), part.start);
    while let Some(first) = file[start..part.end].chars().next() {
        let rest = &file[start..part.end];
        let (kind, length) = match first {
            '(' | '[' | '{' => (Some(Kind::Open), 1),
            ')' | ']' | '}' => (Some(Kind::Close), 1),
            ',' => (Some(Kind::Comma), 1),
            ':' => (Some(Kind::Colon), 1),
            '=' | ';' => (Some(Kind::Word), 1),
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            _ if rest.starts_with("/*") => (None, comment_length(rest)),
            _ => text_length(rest).map_or_else(
                || (Some(Kind::Word), word_length(rest)),
                |it| (Some(Kind::Text), it),
            ),
        };
        tokens.extend(kind.map(|kind| Token {
            kind,
            text: &rest[..length],
            start,
        }));
        start += length;
    }
    tokens
}

/// The index after the value that starts at `first`: that of the next comma or closing bracket on its level.
pub(super) fn end_of_value(tokens: &[Token], first: usize) -> usize {
    let mut depth = 0_usize;
    let length = tokens[first..].iter().position(|token| {
        let is_end = depth == 0 && matches!(token.kind, Kind::Comma | Kind::Close);
        depth = (depth + usize::from(token.kind == Kind::Open))
            .saturating_sub(usize::from(token.kind == Kind::Close));
        is_end
    });
    length.map_or(tokens.len(), |length| first + length)
}

/// The items between the first bracket of a value and its partner.
pub(super) fn items<'t, 'a>(value: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut items = Vec::new();
    let mut before = value.iter().position(|token| token.kind == Kind::Open);
    while let Some(first) = before.map(|it| it + 1) {
        let end = end_of_value(value, first);
        items.extend(Some(&value[first..end]).filter(|item| !item.is_empty()));
        before = value
            .get(end)
            .filter(|token| token.kind == Kind::Comma)
            .map(|_| end);
    }
    items
}

pub(super) fn span_of(tokens: &[Token]) -> Option<Range<usize>> {
    Some(tokens.first()?.start..tokens.last()?.end())
}

/// They nest.
fn comment_length(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while at < text.len() {
        let change = match &text.as_bytes()[at..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        (depth, at) = (depth + change, at + if change == 0 { 1 } else { 2 });
        if depth == 0 {
            break;
        }
    }
    at
}

fn text_length(text: &str) -> Option<usize> {
    if let Some(raw) = text.strip_prefix('r') {
        let hashes = &raw[..raw.len() - raw.trim_start_matches('#').len()];
        let inside = raw[hashes.len()..].strip_prefix('"')?;
        let end = inside.find(&format!("\"{hashes}"));
        return Some(end.map_or(text.len(), |end| {
            text.len() - inside.len() + end + 1 + hashes.len()
        }));
    }
    let mut is_escaped = false;
    let end = text.strip_prefix('"')?.find(|character| {
        let is_end = character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_end
    });
    Some(end.map_or(text.len(), |end| end + 2))
}

fn word_length(text: &str) -> usize {
    let is_end = |&(at, character): &(usize, char)| {
        character.is_whitespace()
            || "()[]{},:=;\"".contains(character)
            || text[at..].starts_with("//")
            || text[at..].starts_with("/*")
    };
    text.char_indices()
        .skip(1)
        .find(is_end)
        .map_or(text.len(), |(at, _)| at)
}
