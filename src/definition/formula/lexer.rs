//! Splitting a formula into tokens.

use super::{error::FormulaError, operator::Operator};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Word(&'a str),
    /// An id in single quotes, in which `''` stands for one.
    Quoted(String),
    Operator(Operator),
    Not,
    Open,
    Close,
    Comma,
    Dot,
    End,
}

/// The tokens with their byte offsets. The last is `End`.
pub(super) fn tokens(text: &str) -> Result<Vec<(usize, Token<'_>)>, FormulaError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let offset = text.len() - rest.len();
        // After a dot comes an id, even one such as `or` or `2nd`.
        let is_id = matches!(tokens.last(), Some((_, Token::Dot))) && rest.starts_with(is_in_word);
        let (token, length) = if is_id {
            (Token::Word(word(rest)), word(rest).len())
        } else {
            first_token(rest).map_err(|problem| FormulaError::at(text, offset, problem))?
        };
        tokens.push((offset, token));
        rest = rest[length..].trim_start();
    }
    tokens.push((text.len(), Token::End));
    Ok(tokens)
}

/// With its length in bytes.
fn first_token(text: &str) -> Result<(Token<'_>, usize), &'static str> {
    let mut symbols = Operator::SYMBOLS.into_iter();
    if let Some((symbol, operator)) = symbols.find(|(symbol, _)| text.starts_with(symbol)) {
        if text.starts_with("**") {
            return Err("write a power with `^`");
        }
        return Ok((Token::Operator(operator), symbol.len()));
    }
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(text),
        [b'(', ..] => Ok((Token::Open, 1)),
        [b')', ..] => Ok((Token::Close, 1)),
        [b',', ..] => Ok((Token::Comma, 1)),
        [b'.', ..] => Ok((Token::Dot, 1)),
        [b'\'', ..] => quoted(text),
        [b'=', ..] => Err("compare with `==`"),
        [b'&', ..] => Err("write `and`"),
        [b'|', ..] => Err("write `or`"),
        [b'!', ..] => Err("write `not`"),
        [b'%', ..] => Err("`%` comes right after a number, as in `20%`"),
        _ => match word(text) {
            "" => Err("this character has no meaning; an id that has it goes in single quotes"),
            "and" => Ok((Token::Operator(Operator::And), 3)),
            "or" => Ok((Token::Operator(Operator::Or), 2)),
            "not" => Ok((Token::Not, 3)),
            word => Ok((Token::Word(word), word.len())),
        },
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn word(text: &str) -> &str {
    &text[..text.find(|it| !is_in_word(it)).unwrap_or(text.len())]
}

fn number(text: &str) -> Result<(Token<'_>, usize), &'static str> {
    let mut previous = ' ';
    let end = text.find(|character: char| {
        let is_sign = matches!((previous, character), ('e' | 'E', '+' | '-'));
        previous = character;
        !(is_in_word(character) || character == '.' || is_sign)
    });
    let (digits, rest) = text.split_at(end.unwrap_or(text.len()));
    match digits.parse::<f64>() {
        Err(_) => Err("this is not a number such as `2.5`, `1e6` or `20%`"),
        Ok(value) if value.is_infinite() => Err("this number is too large"),
        Ok(value) if rest.starts_with('%') => Ok((Token::Number(value / 100.0), digits.len() + 1)),
        Ok(value) => Ok((Token::Number(value), digits.len())),
    }
}

fn quoted(text: &str) -> Result<(Token<'_>, usize), &'static str> {
    let mut length = 0;
    while text[length..].starts_with('\'') {
        length += 2 + text[length + 1..]
            .find('\'')
            .ok_or("this quote is never closed")?;
    }
    let id = text[1..length - 1].replace("''", "'");
    Ok((Token::Quoted(id), length))
}
