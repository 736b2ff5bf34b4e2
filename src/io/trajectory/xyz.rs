//! Chemical and extended XYZ: a count, a comment that may describe the columns and the cell, and a row for each atom.

use glam::{DMat3, DVec3};

use super::elements::unclear;
use super::lines::Lines;
use super::words::{MAX_COLUMNS, values_of, words};
use super::{Cell, Header, IMAGE_FLAGS, image_flags, numbers};
use crate::io::columns::{Columns, Schema};
use crate::io::error::Fault;
use crate::io::{ids, text};

/// The columns that are guessed where a row starts with a whole number.
const AFTER_NUMBER: [&str; 4] = ["element?", "x", "y", "z"];
/// How often a comment may say `lattice =` in prose before its key. Each looks ahead, so this keeps the search linear.
const MAX_REPEATS: usize = 8;

/// A line such as `12` or `12 atoms`.
pub(super) fn count(line: &str) -> Option<u64> {
    line.to_lowercase().trim_end_matches("atoms").trim_end().parse().ok()
}

/// Whether the lines after a count are a frame's. A table may start with its count too, but has neither keys nor species.
pub(super) fn follows_count(lines: &mut Lines) -> Result<bool, Fault> {
    let comment = lines.next()?.unwrap_or_default();
    if properties(comment).is_some() || lattice(comment).is_some() {
        return Ok(true);
    }
    let row: Vec<_> = lines.next_filled()?.unwrap_or_default().split_whitespace().take(4).collect();
    Ok(row.iter().map(|word| text::is_number(word)).eq([false, true, true, true]))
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
    let value = |key| values_of(&comment, key).next().map(|(value, _)| value);

    // Once a comment has one key of extended XYZ, no other is taken for prose.
    let (lattice, properties) = match (lattice(&comment), properties(&comment)) {
        (None, None) => (None, None),
        (lattice, properties) => {
            (lattice.or_else(|| value("lattice")), properties.or_else(|| value("properties")))
        }
    };
    let cell =
        lattice.map(|lattice| cell(lattice, value("origin"), value("pbc"), line)).transpose()?.flatten();
    let (names, width) = match properties {
        Some(properties) => column_names(properties).map(|names| (names.clone(), Some(names.len())))?,
        None if count == 0 => (vec!["x", "y", "z"], None),
        None => (implied_names(&comment, &words(lines.peek()?.unwrap_or_default())?)?, None),
    };
    let columns =
        Columns::named(Schema::Particles, &names)?.ok_or_else(|| Fault::new("Properties lacks pos:R:3"))?;
    let (images, guesses_element) = (image_flags(&names), names == AFTER_NUMBER);
    let (is_scaled, is_unwrapped, is_planar) = (false, false, false);
    Ok(Header {
        count,
        columns,
        width,
        images,
        unwrapped: None,
        cell,
        is_scaled,
        is_unwrapped,
        is_planar,
        guesses_element,
    })
}

/// The value of `Lattice`, unless it is prose such as `lattice = 5.43 A`. One that is damaged still starts with a vector.
fn lattice(comment: &str) -> Option<&str> {
    let starts_with_vector = |rest: &str| {
        let words =
            rest.split([' ', '\t', ',', '[', ']', '{', '}', '"', '\'']).filter(|word| !word.is_empty());
        words.take(3).filter(|word| text::is_number(word)).count() == 3
    };
    let mut values = values_of(comment, "lattice").take(MAX_REPEATS);
    values.find(|(value, rest)| items(value).len() == 9 || starts_with_vector(rest)).map(|(value, _)| value)
}

/// The value of `Properties`, unless it is prose.
fn properties(comment: &str) -> Option<&str> {
    values_of(comment, "properties").map(|(value, _)| value).find(|value| value.contains(':'))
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
            (name, Some(1)) if ids::rank(name).is_some() || IMAGE_FLAGS.contains(&name) => {
                names.push(property[0])
            }
            (_, Some(count)) => names.extend(std::iter::repeat_n("", count)),
        }
    }
    Ok(names)
}

fn items(list: &str) -> Vec<&str> {
    list.split([' ', '\t', ',', '[', ']']).filter(|item| !item.is_empty()).take(MAX_COLUMNS).collect()
}

/// `None` for a lattice of zeros, which programs write for a system without a cell.
fn cell(lattice: &str, corner: Option<&str>, pbc: Option<&str>, line: usize) -> Result<Option<Cell>, Fault> {
    let lattice = DMat3::from_cols_array(&numbers(&items(lattice), "Lattice")?);
    if lattice == DMat3::ZERO {
        return Ok(None);
    }
    let flag = |flag: &&str| match flag.to_lowercase().as_str() {
        "t" | "true" | "1" => Some(true),
        "f" | "false" | "0" => Some(false),
        _ => None,
    };
    let periodic = match pbc {
        Some(pbc) => {
            items(pbc).iter().map(flag).collect::<Option<Vec<_>>>().and_then(|flags| flags.try_into().ok())
        }
        // A slab or a wire has zeros for the vectors that it lacks.
        None => Some([0, 1, 2].map(|axis| lattice.col(axis) != DVec3::ZERO)),
    };
    Ok(Some(Cell {
        corner: corner
            .map_or(Ok(DVec3::ZERO), |corner| numbers(&items(corner), "Origin").map(DVec3::from))?,
        lattice,
        periodic: periodic.ok_or_else(|| Fault::new("pbc must be three of T and F"))?,
        line,
    }))
}
