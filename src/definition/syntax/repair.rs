//! Turning an error of the parser into what to write.
//!
//! Each kind of slip proposes a text for a value near the error. The file is parsed again with each, and
//! the first that takes the parser past the place is the advice. So a kind of slip is known once for
//! every field, and no advice is given that would not parse there.

use std::ops::Range;

use ron::error::SpannedError;

use super::{
    excerpt::{Excerpt, byte_at},
    tokens::{Kind, Token, end_of_value, span_of, tokens},
};
use crate::definition::{
    Mistake, explain_ron_error, ron_options, round_significant, schema::set::Sections,
};

/// A larger file is not parsed dozens of times.
const LARGEST_REPAIRED: usize = 1 << 20;

/// Given a value as it is written, each says why it may be wrong, and what to write instead.
const SLIPS: &[fn(&str) -> Option<(&'static str, String)>] = &[
    |value| {
        let percent: f64 = value
            .trim_matches('"')
            .strip_suffix('%')?
            .trim()
            .replace(',', ".")
            .parse()
            .ok()?;
        Some((
            "a percentage is a fraction",
            round_significant(percent / 100.0).to_string(),
        ))
    },
    |value| {
        let (_, decimals) = value.split_once(',')?;
        let number = value.replace(',', ".");
        let why = match decimals.len() {
            3 => "a number has no comma between thousands, and a decimal has a point",
            _ => "a decimal has a point",
        };
        number.parse::<f64>().is_ok().then_some((why, number))
    },
    |value| {
        let inside = value.strip_prefix('"')?.strip_suffix('"')?;
        Some(("leave the quotes out", inside.to_owned()))
    },
    |value| {
        let inside = value.trim_matches(['\'', '‘', '’', '“', '”']);
        let is_text = !inside.contains(['"', '\n', '[', '{', '\\']) && !inside.contains(": ");
        is_text.then(|| {
            (
                "an id, a time with units or a formula goes in double quotes",
                format!("\"{inside}\""),
            )
        })
    },
    |value| {
        (!value.contains('\n')).then(|| ("a list goes in square brackets", format!("[{value}]")))
    },
    |value| {
        value
            .chars()
            .all(char::is_alphabetic)
            .then(|| ("it needs a name in brackets", format!("{value}(\"name\")")))
    },
    |value| {
        Some((
            "`Absorb` takes all that it can",
            format!("AbsorbUpTo({}", value.strip_prefix("Absorb(")?),
        ))
    },
    |value| {
        let (kind, amount) = value.strip_prefix("Hit(")?.split_once(',')?;
        Some((
            "a hit's parts are named",
            format!("Hit(kind: {kind}, amount:{amount}"),
        ))
    },
];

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
    let (all, failed) = (tokens(text, 0..text.len()), bytes_of(text, error));
    let repair = || (text.len() <= LARGEST_REPAIRED).then(|| repair(text, &all, failed.end))?;
    let (marked, message) = match &error.code {
        _ if all.is_empty() => (failed.clone(), "the file is empty".into()),
        _ if let Some(space) = odd_space(text, &failed) => (
            space,
            "this is a special space, as in text from a web page: replace each with a plain one"
                .into(),
        ),
        ron::Error::NoSuchStructField {
            expected, found, ..
        }
        | ron::Error::NoSuchEnumVariant {
            expected, found, ..
        } => (
            failed.clone(),
            nearest(found, expected).unwrap_or_else(|| explain_ron_error(&error.code)),
        ),
        ron::Error::ExceededRecursionLimit => (failed.clone(), explain_ron_error(&error.code)),
        other => repair().unwrap_or_else(|| (failed.clone(), explain_ron_error(other))),
    };
    let entry = entry_at(&all, marked.start).unwrap_or_default();
    let start = error.span.start;
    Mistake {
        excerpt: Some(Excerpt::new(text, marked)),
        ..Mistake::new(file, Some((start.line, start.col)), entry + &message)
    }
}

/// One that looks like any other, and at which the parser has stopped.
fn odd_space(text: &str, failed: &Range<usize>) -> Option<Range<usize>> {
    [failed.start, failed.end].into_iter().find_map(|from| {
        let rest = text[from..].trim_ascii_start();
        let (at, next) = (text.len() - rest.len(), rest.chars().next()?);
        (next.is_whitespace() || next == '\u{200B}').then(|| at..at + next.len_utf8())
    })
}

fn nearest(found: &str, known: &[&str]) -> Option<String> {
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let likeness = |name: &str| strsim::jaro_winkler(&plain(name), &plain(found));
    let name = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(name) > 0.8).then(|| format!("there is no `{found}` here: write `{name}`"))
}

/// The bytes of a slip near the error, and the advice for it.
fn repair(text: &str, all: &[Token], failed_at: usize) -> Option<(Range<usize>, String)> {
    let last = all.partition_point(|token| token.start < failed_at);
    let values =
        (last.saturating_sub(4).max(1)..all.len().min(last + 2)).filter_map(|at| value_at(all, at));
    let values = Vec::from_iter(values);
    let mut edits = SLIPS
        .iter()
        .flat_map(|slip| values.iter().map(move |bytes| (slip, bytes)));
    edits.find_map(|(slip, bytes)| {
        let (why, new) = slip(&text[bytes.clone()])?;
        let edited = [&text[..bytes.start], &new, &text[bytes.end..]].concat();
        let next = all
            .iter()
            .find(|token| token.start >= bytes.end.max(failed_at));
        let is_mended = parse(&edited).err().is_none_or(|error| {
            let reached = bytes_of(&edited, &error).end + bytes.len();
            next.is_some_and(|next| reached > next.end() + new.len())
        });
        is_mended.then(|| (bytes.clone(), format!("{why}: write `{new}`")))
    })
}

/// The value or the key that starts at a token. A comma between two digits is part of it.
fn value_at(all: &[Token], first: usize) -> Option<Range<usize>> {
    let mut end = end_of_value(all, first);
    if let Some([whole, comma, decimals]) = all.get(end - 1..end + 2)
        && comma.kind == Kind::Comma
        && decimals.start == whole.end() + 1
        && decimals.text.starts_with(|it: char| it.is_ascii_digit())
    {
        end = end_of_value(all, end + 1);
    }
    let value = &all[first..end];
    match all[first - 1].kind {
        Kind::Colon => span_of(value),
        Kind::Open | Kind::Comma => {
            let key = value
                .iter()
                .position(|it| !matches!(it.kind, Kind::Word | Kind::Text));
            span_of(
                &value[..key
                    .filter(|&at| value[at].kind == Kind::Colon)
                    .unwrap_or(value.len())],
            )
        }
        _ => None,
    }
}

/// The start of a message about a place, such as `effect "tea": `.
fn entry_at(all: &[Token], byte: usize) -> Option<String> {
    // For each bracket that is open there, the latest key inside it.
    let mut keys = Vec::new();
    for pair in all.windows(2).take_while(|pair| pair[1].end() <= byte) {
        match pair[0].kind {
            Kind::Open => keys.push(None),
            Kind::Close => _ = keys.pop(),
            Kind::Comma => *keys.last_mut()? = None,
            _ if pair[1].kind == Kind::Colon => *keys.last_mut()? = Some(pair[0]),
            _ => {}
        }
    }
    let (section, id) = ((*keys.first()?)?, (*keys.get(1)?)?);
    Some(format!(
        "{} \"{}\": ",
        section.text.strip_suffix('s')?,
        id.value()?
    ))
}
