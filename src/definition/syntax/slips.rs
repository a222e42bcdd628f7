//! The kinds of slip that people make in RON, each as the edits that would undo it.

use std::ops::Range;

use super::tokens::{Kind, Token, end_of_value, span_of};
use crate::definition::round_significant;

pub(super) struct Edit {
    pub(super) bytes: Range<usize>,
    pub(super) text: String,
    pub(super) advice: String,
}

/// A token near the error, which may be the start of a slip.
struct Place<'a> {
    file: &'a str,
    before: Option<&'a Token<'a>>,
    token: &'a Token<'a>,
    /// From the token to the end of the file.
    rest: &'a [Token<'a>],
    /// What the parser has said.
    said: &'a str,
}

/// Where two edits do equally well, the earlier kind wins.
const SLIPS: &[fn(&Place) -> Vec<Edit>] = &[
    percent_sign,
    comma_in_number,
    space_in_number,
    clock_time,
    unescaped_text,
    foreign_sign,
    foreign_quotes,
    foreign_word,
    misspelt_name,
    needless_quotes,
    colon_for_brackets,
    missing_separator,
    missing_list,
    wrong_brackets,
    missing_quotes,
    missing_shape,
];

pub(super) fn propose_edits(file: &str, all: &[Token], failed_at: usize, said: &str) -> Vec<Edit> {
    let last = all.partition_point(|token| token.start < failed_at);
    let place = |at: usize| Place {
        file,
        before: all.get(at.wrapping_sub(1)),
        token: &all[at],
        rest: &all[at..],
        said,
    };
    let places = Vec::from_iter((last.saturating_sub(4)..all.len().min(last + 2)).map(place));
    let mut edits = Vec::from_iter(SLIPS.iter().flat_map(|slip| places.iter().flat_map(slip)));
    if let Some(first) = all
        .first()
        .filter(|first| last <= 2 && first.kind == Kind::Word)
    {
        let advice = "the whole file goes between `(` and `)`".into();
        edits.push(Edit {
            bytes: first.start..file.len(),
            text: format!("({}\n)", &file[first.start..]),
            advice,
        });
    }
    edits
}

fn write(bytes: Range<usize>, text: String, why: &str) -> Edit {
    Edit {
        bytes,
        advice: format!("{why}: write `{text}`"),
        text,
    }
}

impl Place<'_> {
    fn word(&self) -> Option<&str> {
        (self.token.kind == Kind::Word).then_some(self.token.text)
    }

    /// The name of the field or the variant whose value starts here.
    fn owner(&self) -> &str {
        let before = self.file[..self.token.start]
            .trim_end()
            .trim_end_matches([':', '('])
            .trim_end();
        before
            .rsplit(|it: char| !it.is_alphanumeric() && it != '_')
            .next()
            .unwrap_or_default()
    }

    /// From here, as long as the characters are digits or one of these.
    fn digits_with(&self, signs: &str) -> &str {
        let mut runs = self.file[self.token.start..]
            .split(|it: char| !it.is_ascii_digit() && !signs.contains(it));
        runs.next().unwrap_or_default().trim_end_matches([',', ' '])
    }

    fn first_bytes(&self, text: &str) -> Range<usize> {
        self.token.start..self.token.start + text.len()
    }

    /// The value or the key that starts here.
    fn phrase(&self) -> Option<(Range<usize>, &str)> {
        let starts = self
            .before
            .is_none_or(|it| matches!(it.kind, Kind::Open | Kind::Comma | Kind::Colon));
        let value = &self.rest[..end_of_value(self.rest, 0)];
        let key = value
            .iter()
            .position(|it| it.kind != Kind::Word)
            .filter(|&at| value[at].kind == Kind::Colon);
        let is_value = self.before.is_some_and(|it| it.kind == Kind::Colon);
        let bytes = span_of(&value[..key.filter(|_| !is_value).unwrap_or(value.len())])
            .filter(|_| starts)?;
        Some((bytes.clone(), &self.file[bytes]))
    }
}

/// `1,5` and `10,000`.
fn comma_in_number(place: &Place) -> Vec<Edit> {
    let number = place.digits_with("-,");
    let Some((_, decimals)) = number
        .split_once(',')
        .filter(|(whole, _)| whole.parse::<i64>().is_ok())
    else {
        return Vec::new();
    };
    let (bytes, decimal) = (place.first_bytes(number), number.replace(',', "."));
    if decimals.split(',').any(|group| group.len() != 3) {
        return vec![write(bytes, decimal, "a decimal has a point")];
    }
    let mut edit = write(bytes, number.replace(',', ""), "a number has no comma");
    edit.advice
        .extend((decimals.len() == 3).then(|| format!(", or `{decimal}` if that is a decimal")));
    vec![edit]
}

fn space_in_number(place: &Place) -> Vec<Edit> {
    let number = place.digits_with("- ");
    let mut groups = number.split(' ').skip(1).peekable();
    let is_grouped = groups.peek().is_some() && groups.all(|group| group.len() == 3);
    Vec::from_iter(is_grouped.then(|| {
        write(
            place.first_bytes(number),
            number.replace(' ', ""),
            "a number has no space",
        )
    }))
}

fn percent_sign(place: &Place) -> Vec<Edit> {
    const SHARES: [&str; 8] = [
        "PercentAdd",
        "PercentMult",
        "Pandemic",
        "chance",
        "at_least",
        "at_most",
        "scale",
        "rate",
    ];
    let text = place
        .token
        .value()
        .map_or(place.digits_with("-+.,% "), |_| place.token.text);
    let number = text.trim_matches('"').strip_suffix('%');
    let Some(percent) = number.and_then(|it| it.trim().replace(',', ".").parse::<f64>().ok())
    else {
        return Vec::new();
    };
    let share = round_significant(percent / 100.0);
    let mut edit = write(
        place.first_bytes(text),
        share.to_string(),
        "a percentage is a fraction",
    );
    match place.owner() {
        "Flat" => {
            edit.advice =
                format!("`Flat` adds an amount: for a percentage write `PercentAdd({share})`")
        }
        owner if SHARES.contains(&owner) => {}
        _ => {
            edit.advice +=
                &format!(", or for a share of a stat a formula such as `\"{share} * max_health\"`")
        }
    }
    vec![edit]
}

/// `Daily(04:00)`, `Daily(4)` and `duration: 1:30`.
fn clock_time(place: &Place) -> Vec<Edit> {
    let text = place.digits_with(":");
    let (large, small) = text.split_once(':').unwrap_or((text, "0"));
    let (Ok(large), Ok(small)) = (large.parse::<u8>(), small.parse::<u8>()) else {
        return Vec::new();
    };
    let field = place.file[..place.token.start]
        .rsplit(':')
        .next()
        .unwrap_or_default();
    if field.contains("Daily") || field.contains("Weekly") {
        let time = format!("\"{large:02}:{small:02}\"");
        return vec![write(
            place.first_bytes(text),
            time,
            "a time of day is text",
        )];
    }
    let mut edit = write(
        place.first_bytes(text),
        format!("\"{large}m {small}s\""),
        "a time has units",
    );
    edit.advice += &format!(", or `\"{large}h {small}m\"`");
    Vec::from_iter(text.contains(':').then_some(edit))
}

/// A Windows path, and quotes inside a text.
fn unescaped_text(place: &Place) -> Vec<Edit> {
    let Token { text, start, .. } = *place.token;
    if !text.starts_with('"') {
        return Vec::new();
    }
    if text.contains('\\') {
        return vec![write(
            place.token.span(),
            text.replace('\\', "/"),
            "a backslash starts an escape",
        )];
    }
    let is_joined = |pair: &&[Token]| pair[0].kind != Kind::Text || pair[0].end() == pair[1].start;
    let value = &place.rest[..end_of_value(place.rest, 0)];
    let whole = span_of(value).map(|bytes| &place.file[bytes]);
    let whole = whole
        .filter(|it| !it.contains('\n') && value.windows(2).next().filter(is_joined).is_some());
    let inside = whole.and_then(|it| it.strip_prefix('"')?.strip_suffix('"'));
    let escape = |inside: &str| {
        write(
            start..start + inside.len() + 2,
            format!("{inside:?}"),
            "a quote inside a text has a backslash",
        )
    };
    Vec::from_iter(inside.map(escape))
}

/// `Flat: 1`.
fn colon_for_brackets(place: &Place) -> Vec<Edit> {
    let [name, colon, ..] = place.rest else {
        return Vec::new();
    };
    let is_variant = name.text.starts_with(char::is_uppercase) && colon.kind == Kind::Colon;
    let value = span_of(&place.rest[2..end_of_value(place.rest, 2)]).filter(|_| is_variant);
    let edit = |value: Range<usize>| {
        write(
            name.start..value.end,
            format!("{}({})", name.text, &place.file[value]),
            "its value goes in brackets",
        )
    };
    Vec::from_iter(value.map(edit))
}

/// A bare value where more is needed.
fn missing_shape(place: &Place) -> Vec<Edit> {
    let Some((bytes, value)) = place
        .phrase()
        .filter(|_| place.before.is_some_and(|it| it.kind == Kind::Colon))
    else {
        return Vec::new();
    };
    let shapes = match place.owner() {
        "resets" if value.to_lowercase().contains("week") => vec![r#"Weekly(Mon, "04:00")"#.into()],
        "resets" => vec![r#"Daily("04:00")"#.into()],
        _ => {
            let fields =
                ["base", "duration", "every", "max"].map(|field| format!("({field}: {value})"));
            [&fields[..], &[format!(r#"{{"some_id": {value}}}"#)]].concat()
        }
    };
    shapes
        .into_iter()
        .map(|shape| write(bytes.clone(), shape, "this takes more than a value"))
        .collect()
}

/// The punctuation of other languages.
fn foreign_sign(place: &Place) -> Vec<Edit> {
    let Token { text, start, .. } = *place.token;
    let edit = match text {
        "=" => write(place.token.span(), ":".into(), "a colon follows a name"),
        ";" => write(place.token.span(), ",".into(), "a comma separates"),
        "," if place.before.is_some_and(|it| it.kind == Kind::Comma) => Edit {
            bytes: place.token.span(),
            text: String::new(),
            advice: "there are two commas: remove one".into(),
        },
        _ if text.starts_with('#') => write(
            start..start + 1,
            "//".into(),
            "a comment starts with two slashes",
        ),
        _ => return Vec::new(),
    };
    vec![edit]
}

/// `'tea'`, and the curly quotes of a word processor.
fn foreign_quotes(place: &Place) -> Vec<Edit> {
    const QUOTES: [char; 8] = ['\'', '`', '‘', '’', '“', '”', '„', '«'];
    let line = place.file[place.token.start..]
        .lines()
        .next()
        .unwrap_or_default();
    let straighten = |inside: &str| {
        let (length, closing) = inside
            .char_indices()
            .find(|(_, it)| QUOTES.contains(it) || "»\"".contains(*it))?;
        let bytes = place.token.start
            ..place.token.start + line.len() - inside.len() + length + closing.len_utf8();
        Some(write(
            bytes,
            format!("\"{}\"", &inside[..length]),
            "text goes in straight double quotes",
        ))
    };
    line.strip_prefix(QUOTES)
        .and_then(straighten)
        .into_iter()
        .collect()
}

/// `True`, `yes` and `null`, and `3.0` for a whole number.
fn foreign_word(place: &Place) -> Vec<Edit> {
    let word = place.token.text.trim_matches('"').to_lowercase();
    let (text, why) = match &*word {
        "true" | "yes" | "on" | "1" => ("true", "this is `true` or `false`"),
        "false" | "no" | "off" | "0" => ("false", "this is `true` or `false`"),
        "null" | "nil" | "none" => ("None", "leave the field out, or say that there is nothing"),
        _ => match word.strip_suffix(".0") {
            Some(whole) => (whole, "this is a whole number"),
            None => return Vec::new(),
        },
    };
    vec![write(place.token.span(), text.into(), why)]
}

/// The parser quotes the name that it has found, and then those that it knows.
fn misspelt_name(place: &Place) -> Vec<Edit> {
    let found = place
        .word()
        .filter(|word| place.said.split('`').nth(1) == Some(word));
    let Some((found, (_, expected))) = found.zip(place.said.split_once(", expected")) else {
        return Vec::new();
    };
    let known = Vec::from_iter(expected.split('`').skip(1).step_by(2));
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let likeness = |name: &&str| strsim::jaro_winkler(&plain(name), &plain(found));
    let nearest = known
        .iter()
        .copied()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let edit = |name: &str| {
        write(
            place.token.span(),
            name.into(),
            &format!("there is no `{found}` here"),
        )
    };
    nearest
        .filter(|name| likeness(name) > 0.8)
        .map(edit)
        .into_iter()
        .collect()
}

/// `"Refresh"`, `"5"`, and the field names of JSON.
fn needless_quotes(place: &Place) -> Vec<Edit> {
    let Some(value) = place.token.value().filter(|value| !value.is_empty()) else {
        return Vec::new();
    };
    let capitalized = String::from_iter(
        value
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(value.chars().skip(1)),
    );
    [value, capitalized]
        .map(|text| write(place.token.span(), text, "leave the quotes out"))
        .into()
}

fn missing_separator(place: &Place) -> Vec<Edit> {
    let follows = place
        .before
        .filter(|it| matches!(it.kind, Kind::Text | Kind::Word | Kind::Close));
    let Some(before) =
        follows.filter(|_| matches!(place.token.kind, Kind::Text | Kind::Word | Kind::Open))
    else {
        return Vec::new();
    };
    let add = |(sign, name)| Edit {
        bytes: before.span(),
        text: format!("{}{sign}", before.text),
        advice: format!("a {name} is missing after this"),
    };
    [(",", "comma"), (":", "colon")].map(add).into()
}

fn missing_list(place: &Place) -> Vec<Edit> {
    let value = place
        .phrase()
        .filter(|_| place.before.is_some_and(|it| it.kind == Kind::Colon));
    let edit = |(bytes, text): (_, &str)| {
        let shown = if text.len() > 40 || text.contains('\n') {
            "..."
        } else {
            text
        };
        Edit {
            bytes,
            text: format!("[{text}]"),
            advice: format!("this is a list, even with one item: write `[{shown}]`"),
        }
    };
    value.map(edit).into_iter().collect()
}

fn wrong_brackets(place: &Place) -> Vec<Edit> {
    let mut last = 0;
    while place.token.kind == Kind::Open
        && place
            .rest
            .get(last)
            .is_some_and(|it| last == 0 || it.kind == Kind::Comma)
    {
        last = end_of_value(place.rest, last + 1);
    }
    let Some(closing) = place
        .rest
        .get(last)
        .filter(|it| last > 0 && it.kind == Kind::Close)
    else {
        return Vec::new();
    };
    let inside = &place.file[place.token.end()..closing.start];
    let kinds = [
        ("(", ")", "fields go"),
        ("[", "]", "a list goes"),
        ("{", "}", "entries by id go"),
    ];
    let edit = |(open, close, what)| Edit {
        bytes: place.token.start..closing.end(),
        text: format!("{open}{inside}{close}"),
        advice: format!("{what} between `{open}` and `{close}`"),
    };
    kinds
        .into_iter()
        .filter(|it| it.0 != place.token.text)
        .map(edit)
        .collect()
}

/// An id, a time with units, or a formula.
fn missing_quotes(place: &Place) -> Vec<Edit> {
    let phrase = place
        .phrase()
        .filter(|(_, text)| !text.contains(['"', '\n', '[', '{', '\\']) && !text.contains(": "));
    let quote = |(bytes, text): (_, &str)| {
        write(
            bytes,
            format!("\"{text}\""),
            "an id, a time with units or a formula goes in quotes",
        )
    };
    phrase.map(quote).into_iter().collect()
}
