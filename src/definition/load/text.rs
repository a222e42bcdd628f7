use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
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
        ron::Error::ExceededRecursionLimit => TOO_DEEP.into(),
        other => shorten(other.to_string()),
    }
}

pub(crate) const TOO_DEEP: &str = "it is nested too deeply: look for brackets that are not closed";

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

/// Reads text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    // RON starts with an ASCII character, so a zero beside the first byte means UTF-16.
    let unmarked = match bytes {
        [] => return Err("the file is empty".into()),
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_broken) = unmarked.decode(bytes);
    if is_broken {
        let line = text
            .chars()
            .take_while(|&it| it != char::REPLACEMENT_CHARACTER)
            .filter(|&it| it == '\n')
            .count()
            + 1;
        return Err(format!(
            "line {line} is not {}: save the file as UTF-8 or UTF-16",
            encoding.name()
        ));
    }
    Ok(text)
}
