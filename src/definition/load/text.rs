//! How RON is parsed, and how its errors are worded.

use std::borrow::Cow;

use encoding_rs::UTF_8;
use ron::{Options, extensions::Extensions};

/// Far deeper than any valid file, and far shallower than the stack.
const MAX_NESTING: usize = 128;

pub(crate) fn ron_options() -> Options {
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(MAX_NESTING)
}

/// What the parser says, unless that is advice for a programmer.
pub(crate) fn explain_ron_error(error: &ron::Error) -> String {
    match error {
        ron::Error::ExceededRecursionLimit => {
            "it is nested too deeply: look for brackets that are not closed".into()
        }
        other => shorten(other.to_string()),
    }
}

/// A message may quote a file, which may hold anything. Its start and its end say the most.
pub(crate) fn shorten(message: String) -> String {
    const KEPT: usize = 400;
    if message.len() <= 3 * KEPT {
        return message;
    }
    let (start, end) = (
        message.floor_char_boundary(KEPT),
        message.ceil_char_boundary(message.len() - KEPT),
    );
    format!("{}...{}", &message[..start], &message[end..])
}

/// Reads UTF-8, or what a byte order mark names.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let (text, encoding, is_broken) = UTF_8.decode(bytes);
    // UTF-16 without the mark would pass as UTF-8 that is full of zeros.
    match text.find(|it| it == '\0' || is_broken && it == char::REPLACEMENT_CHARACTER) {
        // RON ends a comment only at a line feed.
        None if !text.contains('\n') => Ok(text.replace('\r', "\n").into()),
        None => Ok(text),
        Some(at) => {
            let line = text[..at].matches('\n').count() + 1;
            Err(format!(
                "line {line} is not {}: save the file as UTF-8",
                encoding.name()
            ))
        }
    }
}
