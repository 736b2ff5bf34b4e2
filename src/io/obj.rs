//! Wavefront OBJ: vertices, faces and lines. Groups, materials, normals and textures are passed over.

use std::io::{self, Write};

use super::error::{Fault, push};
use super::faces::Faces;
use super::origin::Origin;
use super::text::{self, NumberParser};
use crate::bodies::BodyData;

#[derive(Default)]
struct Reader {
    body: BodyData,
    faces: Faces,
    numbers: NumberParser,
    corners: Vec<u32>,
    /// The highest vertex number so far, from 1, and its line. Its vertex may be still to come.
    highest: (u32, usize),
}

pub(super) fn read(origin: &Origin, text: &str) -> Result<BodyData, Fault> {
    text::check_lines(text, text::MAX_LINE)?;
    let (mut reader, mut continued) = (Reader::default(), String::new());
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        // A name may end in a backslash too, and must not swallow the next line.
        let may_continue =
            !continued.is_empty() || matches!(line.split_whitespace().next(), Some("v" | "f" | "l"));
        if let Some(start) = line.strip_suffix('\\').filter(|_| may_continue) {
            continued.extend([start, " "]);
            continue;
        }
        let statement = if continued.is_empty() { line } else { &(std::mem::take(&mut continued) + line) };
        reader.read_statement(origin, statement, number).map_err(|fault| fault.on_line(number))?;
    }

    let Reader { mut body, faces, highest: (highest, line), .. } = reader;
    let count = body.positions.len();
    if highest as usize > count {
        return Err(
            Fault::new(format!("vertex {highest} is out of range, since the file has {count}")).on_line(line)
        );
    }
    if count == 0 {
        return Err(Fault::new("the file holds no vertex"));
    }
    body.source.unfinished_line = text::unfinished_line(text);
    faces.add_to(body)
}

impl Reader {
    fn read_statement(&mut self, origin: &Origin, statement: &str, line: usize) -> Result<(), Fault> {
        // Files that were joined end to end keep their byte order marks.
        let mut words = statement.trim_start_matches('\u{feff}').split_whitespace();
        match words.next().unwrap_or_default() {
            "v" | "V" => push(&mut self.body.positions, origin.position(&mut self.numbers, &mut words)?),
            "f" | "F" | "fo" => {
                self.read_corners(words, line)?;
                self.faces.push(&self.corners)
            }
            "l" | "L" => {
                self.read_corners(words, line)?;
                if self.corners.len() < 2 {
                    return Err(Fault::new("a line needs 2 vertices or more"));
                }
                self.corners.windows(2).try_for_each(|ends| push(&mut self.body.segments, [ends[0], ends[1]]))
            }
            "curv" | "surf" => Err(Fault::new("free-form curves and surfaces are not read: export polygons")),
            keyword if keyword.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_') => Ok(()),
            "curv2" => Ok(()),
            _ => Err(Fault::new(format!("{:?} is not an OBJ statement", text::excerpt(statement)))),
        }
    }

    fn read_corners<'a>(&mut self, words: impl Iterator<Item = &'a str>, line: usize) -> Result<(), Fault> {
        self.corners.clear();
        for word in words {
            let written: Option<i64> = word.split('/').next().and_then(|number| number.parse().ok());
            // A negative number counts back from the latest vertex.
            let number =
                written.map(
                    |number| if number < 0 { self.body.positions.len() as i64 + 1 + number } else { number },
                );
            let Some(number @ 1..) = number.and_then(|number| u32::try_from(number).ok()) else {
                return Err(Fault::new(format!(
                    "{:?} names no vertex: they count from 1, or back from -1",
                    text::excerpt(word)
                )));
            };
            if number > self.highest.0 {
                self.highest = (number, line);
            }
            push(&mut self.corners, number - 1)?;
        }
        Ok(())
    }
}

pub(super) fn write(body: &BodyData, out: &mut impl Write) -> io::Result<()> {
    body.positions.iter().try_for_each(|[x, y, z]| writeln!(out, "v {x:?} {y:?} {z:?}"))?;
    body.triangles.iter().try_for_each(|[a, b, c]| writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1))?;
    body.segments.iter().try_for_each(|[a, b]| writeln!(out, "l {} {}", a + 1, b + 1))
}
