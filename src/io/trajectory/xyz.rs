//! Chemical and extended XYZ: a count, a comment that may describe the columns and the cell, and a row for each atom.

use glam::{DMat3, DVec3};

use super::elements::unclear;
use super::lines::Lines;
use super::words::{MAX_COLUMNS, value_of, words};
use super::{Cell, Header, IMAGE_FLAGS, image_flags, numbers};
use crate::io::columns::{Columns, Schema};
use crate::io::{Fault, ids, text};

/// The columns that are guessed where a row starts with a whole number.
const AFTER_NUMBER: [&str; 4] = ["element?", "x", "y", "z"];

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
        None => (implied_names(&comment, &words(lines.peek()?.unwrap_or_default())?)?, None),
    };
    let columns =
        Columns::named(Schema::Particles, &names)?.ok_or_else(|| Fault::new("Properties lacks pos:R:3"))?;
    let (images, guesses_element) = (image_flags(&names), names == AFTER_NUMBER);
    Ok(Header { count, columns, width, images, cell, is_scaled: false, is_unwrapped: false, guesses_element })
}

/// For a frame without `Properties`, from its comment and its first row.
fn implied_names<'a>(comment: &'a str, row: &[&str]) -> Result<Vec<&'a str>, Fault> {
    let headings = words(comment.trim_start_matches(['#', ' '])).unwrap_or_default();
    if headings.len() == row.len() && Columns::named(Schema::Particles, &headings)?.is_some() {
        return Ok(headings);
    }
    let is_whole = |word: &&str| word.parse::<u64>().is_ok();
    match row {
        [first, ..] if !text::is_number(first) => Ok(vec!["", "x", "y", "z"]),
        [first, second, _, _, _, ..] if is_whole(first) && is_whole(second) => Err(unclear()),
        [first, _, _, _, ..] if is_whole(first) => Ok(AFTER_NUMBER.into()),
        _ => Ok(vec!["x", "y", "z"]),
    }
}

/// One for each field, from triples of a name, a type and a count.
fn column_names(properties: &str) -> Result<Vec<&str>, Fault> {
    let (parts, mut names) =
        (properties.split(':').take(3 * MAX_COLUMNS + 1).collect::<Vec<_>>(), Vec::new());
    for property in parts.chunks(3) {
        let count = property
            .get(2)
            .and_then(|count| count.parse().ok())
            .filter(|&count: &usize| count <= MAX_COLUMNS - names.len().min(MAX_COLUMNS));
        match (property[0].to_lowercase().as_str(), count) {
            (_, None) => return Err(Fault::new("Properties must be triples of a name, a type and a count")),
            ("pos" | "position" | "positions", Some(3)) => names.extend(["x", "y", "z"]),
            ("image" | "images" | "periodic_image", Some(3)) => names.extend(IMAGE_FLAGS),
            ("radius" | "radii" | "diameter", Some(1)) => names.push(property[0]),
            (name, Some(1)) if ids::is_name(name) || IMAGE_FLAGS.contains(&name) => names.push(property[0]),
            (_, Some(count)) => names.extend(std::iter::repeat_n("", count)),
        }
    }
    Ok(names)
}

fn cell(lattice: &str, corner: Option<&str>, pbc: Option<&str>, line: usize) -> Result<Cell, Fault> {
    fn items(list: &str) -> Vec<&str> {
        list.split([' ', '\t', ',', '[', ']']).filter(|item| !item.is_empty()).take(MAX_COLUMNS).collect()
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
