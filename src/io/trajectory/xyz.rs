//! Chemical and extended XYZ: a count, a comment that may describe the columns and the cell, and a row for each atom.

use glam::{DMat3, DVec3};

use super::lines::Lines;
use super::{Cell, Header, numbers};
use crate::io::columns::{Columns, Schema};
use crate::io::{Fault, text};

/// Far more than any file has, and few enough to list.
const MAX_COLUMNS: usize = 1 << 16;

/// A line such as `12` or `12 atoms`.
pub(super) fn count(line: &str) -> Option<u64> {
    line.to_lowercase().trim_end_matches("atoms").trim_end().parse().ok()
}

pub(super) fn read_header(lines: &mut Lines) -> Result<Header, Fault> {
    let first = lines.next_filled()?.unwrap_or_default();
    let not_a_count = || {
        Fault::new(format!(
            "{:?} is not the count that starts a frame: the one before may be too low",
            text::excerpt(first)
        ))
    };
    let count = count(first).ok_or_else(not_a_count)?;
    let (line, comment) = (lines.number + 1, lines.next()?.unwrap_or_default().to_owned());
    let value = |key| value_of(&comment, key);

    let cell =
        value("lattice").map(|lattice| cell(lattice, value("origin"), value("pbc"), line)).transpose()?;
    let (names, width) = match value("properties") {
        Some(properties) => column_names(properties).map(|names| (names.clone(), Some(names.len())))?,
        None if count == 0 => (vec!["x", "y", "z"], None),
        None => (implied_names(&comment, &words(lines.peek()?.unwrap_or_default()))?, None),
    };
    let columns =
        Columns::named(Schema::Particles, &names)?.ok_or_else(|| Fault::new("Properties lacks pos:R:3"))?;
    Ok(Header { count, columns, width, id: None, cell, is_scaled: false })
}

/// For a frame without `Properties`, from its comment and its first row.
fn implied_names<'a>(comment: &'a str, row: &[&str]) -> Result<Vec<&'a str>, Fault> {
    let headings = words(comment.trim_start_matches(['#', ' ']));
    if headings.len() == row.len() && Columns::named(Schema::Particles, &headings)?.is_some() {
        return Ok(headings);
    }
    let is_whole = |word: &&str| word.parse::<u64>().is_ok();
    let has_symbol = match row {
        [first, ..] if !text::is_number(first) => true,
        [first, second, _, _, _, ..] if is_whole(first) && is_whole(second) => {
            return Err(Fault::new(
                "it is unclear which columns are x, y and z: name them all in the comment line",
            ));
        }
        [first, _, _, _, ..] => is_whole(first),
        _ => false,
    };
    Ok(["", "x", "y", "z"][usize::from(!has_symbol)..].to_vec())
}

/// Quotes keep a word with spaces together.
pub(super) fn words(mut row: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while !row.is_empty() {
        let (word, rest) = first_word(row);
        words.push(word);
        row = rest;
    }
    words
}

fn first_word(text: &str) -> (&str, &str) {
    let closed = |open, close| text.strip_prefix(open)?.split_once(close);
    let nested = || text.starts_with("[[").then(|| text.split_once("]]")).flatten();
    let enclosed = closed('"', '"').or_else(nested).or_else(|| closed('[', ']')).or_else(|| closed('{', '}'));
    let (word, rest) = enclosed.or_else(|| text.split_once(char::is_whitespace)).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Of a `key=value` in the comment, whose key is in any case.
fn value_of<'a>(comment: &'a str, wanted: &str) -> Option<&'a str> {
    let mut rest = comment;
    while let Some((before, after)) = rest.split_once('=') {
        let value;
        (value, rest) = first_word(after.trim_start());
        if before
            .split_whitespace()
            .next_back()
            .is_some_and(|key| key.trim_matches('"').eq_ignore_ascii_case(wanted))
        {
            return Some(value);
        }
    }
    None
}

/// One for each field, from triples of a name, a type and a count.
fn column_names(properties: &str) -> Result<Vec<&str>, Fault> {
    let (parts, mut names) = (properties.split(':').collect::<Vec<_>>(), Vec::new());
    for property in parts.chunks(3) {
        let count = property
            .get(2)
            .and_then(|count| count.parse().ok())
            .filter(|&count: &usize| count <= MAX_COLUMNS - names.len().min(MAX_COLUMNS));
        match (property[0].to_lowercase().as_str(), count) {
            (_, None) => return Err(Fault::new("Properties must be triples of a name, a type and a count")),
            ("pos" | "position" | "positions", Some(3)) => names.extend(["x", "y", "z"]),
            ("radius" | "radii" | "diameter", Some(1)) => names.push(property[0]),
            (_, Some(count)) => names.extend(std::iter::repeat_n("", count)),
        }
    }
    Ok(names)
}

fn cell(lattice: &str, corner: Option<&str>, pbc: Option<&str>, line: usize) -> Result<Cell, Fault> {
    fn items(list: &str) -> Vec<&str> {
        list.split([' ', '\t', ',', '[', ']']).filter(|item| !item.is_empty()).collect()
    }
    let flag = |flag: &&str| match flag.to_lowercase().as_str() {
        "t" | "true" | "1" => Some(true),
        "f" | "false" | "0" => Some(false),
        _ => None,
    };
    let periodic = items(pbc.unwrap_or("T T T"))
        .iter()
        .map(flag)
        .collect::<Option<Vec<_>>>()
        .and_then(|flags| flags.try_into().ok());
    Ok(Cell {
        corner: corner
            .map_or(Ok(DVec3::ZERO), |corner| numbers(&items(corner), "Origin").map(DVec3::from))?,
        sides: DMat3::from_cols_array(&numbers(&items(lattice), "Lattice")?),
        periodic: periodic.ok_or_else(|| Fault::new("pbc must be three of T and F"))?,
        line,
    })
}
