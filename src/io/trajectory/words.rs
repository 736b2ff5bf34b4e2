//! Splits the rows and comments of trajectories into words.

use crate::io::error::Fault;

/// Far more than any file has, and few enough to list.
pub(super) const MAX_COLUMNS: usize = 1 << 16;

/// Quotes and brackets keep a word with spaces together.
pub(super) fn words(mut row: &str) -> Result<Vec<&str>, Fault> {
    let mut words = Vec::new();
    while !row.is_empty() {
        if words.len() == MAX_COLUMNS {
            return Err(Fault::new(format!("the line has more than the limit of {MAX_COLUMNS} values")));
        }
        let (word, rest) = match enclosed(row) {
            Some((word, rest))
                if row.starts_with('"') || rest.chars().next().is_none_or(char::is_whitespace) =>
            {
                (word, rest)
            }
            // Brackets may be only the start of a species, as in `[NH4]+`.
            Some((_, rest)) => row.split_at(row.len() - until(rest, char::is_whitespace).1.len()),
            None => until(row, char::is_whitespace),
        };
        words.push(word);
        row = rest.trim_start();
    }
    Ok(words)
}

/// Each value of a `key=value` in an extended XYZ comment, with the rest of the comment from its start. The key is in
/// any case. What is quoted holds no key.
pub(super) fn values_of<'a>(comment: &'a str, wanted: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let mut rest = comment.trim_start();
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let (key, after) = quoted(rest, b'"')
                .unwrap_or_else(|| until(rest, |letter| letter == '=' || letter.is_whitespace()));
            rest = after.trim_start();
            if let Some(start) = rest.strip_prefix('=').map(str::trim_start) {
                let (value, after) = enclosed(start)
                    .or_else(|| quoted(start, b'\''))
                    .unwrap_or_else(|| until(start, char::is_whitespace));
                rest = after.trim_start();
                if key.trim_matches('"').eq_ignore_ascii_case(wanted) {
                    return Some((value, start));
                }
            }
        }
        None
    })
}

fn until(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

/// What lies within the quotes or brackets that a text starts with, and what follows them.
fn enclosed(text: &str) -> Option<(&str, &str)> {
    let bracketed = |(open, close): (&str, &str)| {
        let rest = text.strip_prefix(open)?;
        // Stopping at the next opening keeps a line of unclosed ones linear.
        let end = rest[..rest.find(open).unwrap_or(rest.len())].find(close)?;
        Some((&rest[..end], &rest[end + close.len()..]))
    };
    quoted(text, b'"').or_else(|| [("[[", "]]"), ("[", "]"), ("{", "}")].into_iter().find_map(bracketed))
}

/// A backslash escapes a quote, unless the word would then not end properly, as after a Windows folder.
fn quoted(text: &str, quote: u8) -> Option<(&str, &str)> {
    let rest = text.strip_prefix(char::from(quote))?;
    let mut is_escaped = false;
    let end = rest.bytes().position(|byte| {
        let closes = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    let ends_word = |&end: &usize| rest[end + 1..].chars().next().is_none_or(|next| " \t=,;".contains(next));
    let end = end.filter(ends_word).or_else(|| rest.find(char::from(quote)))?;
    Some((&rest[..end], &rest[end + 1..]))
}
