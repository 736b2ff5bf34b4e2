//! Geomview's OFF, as text. Normals, colours and texture coordinates follow the values on their lines, and are passed over.

use std::str::SplitWhitespace;

use super::error::{Fault, push};
use super::faces::{Faces, vertex};
use super::origin::Origin;
use super::text::{self, NumberParser};
use crate::bodies::BodyData;

pub(super) fn read(origin: &Origin, text: &str) -> Result<BodyData, Fault> {
    text::check_lines(text, text::MAX_LINE)?;
    let mut number = 0;
    let lines = text.lines().inspect(|_| number += 1).map(|line| line.split('#').next().unwrap_or_default());
    let read = read_lines(origin, lines.map(str::trim).filter(|line| !line.is_empty()));
    let (mut body, faces) = read.map_err(|fault| fault.on_line(number.max(1)))?;
    body.source.unfinished_line = text::unfinished_line(text);
    faces.add_to(body)
}

fn read_lines<'a>(
    origin: &Origin,
    mut lines: impl Iterator<Item = &'a str>,
) -> Result<(BodyData, Faces), Fault> {
    let counts = match after_keyword(lines.next().ok_or_else(|| Fault::new("the file is empty"))?)? {
        "" => lines.next().unwrap_or_default(),
        counts => counts,
    };
    let mut counts = counts.split_whitespace();
    let vertex_count = count(&mut counts, "the number of vertices")?;
    let face_count = count(&mut counts, "the number of faces")?;
    let mut next = |what: &str, promised: u64, found: u64| {
        let short = || Fault::new(format!("the file promises {promised} {what}, and ends after {found}"));
        lines.next().map(str::split_whitespace).ok_or_else(short)
    };

    let (mut body, mut faces, mut numbers) = (BodyData::default(), Faces::default(), NumberParser::default());
    for found in 0..vertex_count {
        let mut words = next("vertices", vertex_count, found)?;
        push(&mut body.positions, origin.position(&mut numbers, &mut words)?)?;
    }
    let mut corners = Vec::new();
    for found in 0..face_count {
        let mut words = next("faces", face_count, found)?;
        corners.clear();
        for _ in 0..count(&mut words, "the number of a face's vertices")? {
            push(&mut corners, vertex(count(&mut words, "a face's vertex")? as f64, vertex_count)?)?;
        }
        // A face of one vertex marks a point, which is a vertex already.
        if corners.len() != 1 {
            faces.push_or_segment(&corners, &mut body.segments)?;
        }
    }
    match lines.next() {
        Some(_) => Err(Fault::new("the data goes on beyond the counts in the header")),
        None => Ok((body, faces)),
    }
}

/// What follows the keyword on the first line. The keyword is optional, and ModelNet writes no space after it.
fn after_keyword(line: &str) -> Result<&str, Fault> {
    let Some(at) = line.as_bytes().windows(3).position(|word| word.eq_ignore_ascii_case(b"OFF")) else {
        let has_counts = line.starts_with(|first: char| first.is_ascii_digit());
        return has_counts
            .then_some(line)
            .ok_or_else(|| Fault::new("not an OFF file: it does not start with OFF"));
    };
    let (prefix, rest) = (&line[..at], line[at + 3..].trim_start());
    // `4` and `n` change the number of coordinates.
    if !prefix.chars().all(|letter| "STCNstc".contains(letter)) || rest.starts_with(['B', 'b']) {
        let line = text::excerpt(line);
        return Err(Fault::new(format!(
            "{line:?} is not read: save it as a text OFF file in three dimensions"
        )));
    }
    Ok(rest)
}

fn count(words: &mut SplitWhitespace<'_>, name: &str) -> Result<u64, Fault> {
    text::whole_number(words.next().unwrap_or_default(), name)
}
