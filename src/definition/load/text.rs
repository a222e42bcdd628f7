use std::borrow::Cow;

use ron::{Options, extensions::Extensions};

/// Far deeper than any valid file, and far shallower than the stack.
const MAX_NESTING: usize = 128;

pub(crate) fn ron_options() -> Options {
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(MAX_NESTING)
}

/// Reads text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let text = match bytes {
        [] => return Err("the file is empty".into()),
        // RON starts with an ASCII character, so a zero beside the first byte means UTF-16.
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes)?.into(),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes)?.into(),
        _ => Cow::from(str::from_utf8(bytes).map_err(|error| {
            let valid = &bytes[..error.valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            format!("line {line} is not UTF-8: save the file as UTF-8 or UTF-16")
        })?),
    };
    Ok(match text.strip_prefix('\u{FEFF}') {
        Some(rest) => rest.to_owned().into(),
        None => text,
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd) = bytes.as_chunks();
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .ok()
        .filter(|_| odd.is_empty())
        .ok_or_else(|| "the text is broken UTF-16: save the file again as UTF-8".to_owned())
}
