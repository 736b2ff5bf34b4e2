//! STL, as text or binary. Equal corners are welded, and numbered as they first appear.

use std::collections::HashMap;
use std::io::{self, Write};

use glam::Vec3;

use super::columns::NAMES;
use super::decode;
use super::error::{Fault, push};
use super::faces::Faces;
use super::origin::Origin;
use super::text::{self, NumberParser};
use crate::bodies::{BodyData, Source};

const TITLE_SIZE: usize = 80;
/// A normal, three corners and two spare bytes.
const FACET_SIZE: usize = 50;
/// Room for a text's first facet, in any encoding.
const KEYWORD_WINDOW: usize = 1 << 12;

pub(super) fn read(origin: &Origin, bytes: Vec<u8>) -> Result<BodyData, Fault> {
    let mut welder = Welder::default();
    match binary_facets(&bytes)? {
        Some(facets) => read_binary(origin, facets, &mut welder)?,
        None => {
            let text = decode::bytes(&bytes)?;
            drop(bytes);
            text::check_lines(&text, text::MAX_LINE)?;
            read_text(origin, &text, &mut welder)?;
        }
    }
    if welder.positions.is_empty() {
        return Err(Fault::new("the file holds no triangle"));
    }
    let source = Source { is_triangle_soup: true, ..Source::default() };
    welder.faces.add_to(BodyData { positions: welder.positions, source, ..BodyData::default() })
}

/// `None` for a text. A binary file's title may hold anything, "solid" too, so what follows the title decides.
fn binary_facets(file: &[u8]) -> Result<Option<&[u8]>, Fault> {
    let Some((count, facets)) = file.get(TITLE_SIZE..).and_then(<[u8]>::split_first_chunk) else {
        return Ok(None);
    };
    let count = u32::from_le_bytes(*count) as usize;
    if facets.len() / FACET_SIZE == count {
        return Ok((!has_text_keyword(&facets[..facets.len().min(KEYWORD_WINDOW)])).then_some(facets));
    }
    // A text may be padded with NULs at its end.
    let has_inner_nul = || file.iter().rev().skip_while(|&&byte| byte == 0).any(|&byte| byte == 0);
    if has_text_keyword(facets) || !has_inner_nul() {
        return Ok(None);
    }
    Err(Fault::new(format!(
        "the header promises {count} triangles of {FACET_SIZE} bytes, but {} bytes follow",
        facets.len()
    )))
}

/// Whether the bytes that are not zero spell `endloop`, which closes every facet of a text.
fn has_text_keyword(bytes: &[u8]) -> bool {
    let mut latest = 0u64;
    bytes.iter().filter(|&&byte| byte != 0).any(|byte| {
        latest = latest << 8 | u64::from(byte.to_ascii_lowercase());
        latest.to_be_bytes().ends_with(b"endloop")
    })
}

fn read_binary(origin: &Origin, facets: &[u8], welder: &mut Welder) -> Result<(), Fault> {
    for facet in facets.chunks_exact(FACET_SIZE) {
        let [_, corners @ ..] = bytemuck::pod_read_unaligned::<[[[u8; 4]; 3]; 4]>(&facet[..48]);
        for corner in corners {
            let on =
                |axis: usize| origin.number(f32::from_le_bytes(corner[axis]).into(), NAMES[axis], Some(axis));
            welder.add_corner(origin, [on(0)?, on(1)?, on(2)?])?;
        }
        welder.end_facet()?;
    }
    Ok(())
}

fn read_text(origin: &Origin, text: &str, welder: &mut Welder) -> Result<(), Fault> {
    let (mut numbers, mut in_solid) = (NumberParser::default(), false);
    let mut read_line = |line: &str| {
        // Files that were joined keep their byte-order marks.
        let mut words = line.trim_start_matches('\u{feff}').split_whitespace();
        while let Some(word) = words.next() {
            match word.to_ascii_lowercase().as_str() {
                "vertex" => welder.add_corner(origin, origin.position(&mut numbers, &mut words)?)?,
                "endloop" => welder.end_facet()?,
                "normal" => drop(words.nth(2)),
                "facet" | "endfacet" | "outer" | "loop" if welder.corners.is_empty() => in_solid = true,
                keyword @ ("solid" | "endsolid" | "end" | "color") if welder.corners.is_empty() => {
                    in_solid = !keyword.starts_with("end");
                    // The rest of the line is a name, unless the whole file is on it.
                    if words.clone().filter(|word| word.eq_ignore_ascii_case("vertex")).count() < 3 {
                        break;
                    }
                    words.find(|word| word.eq_ignore_ascii_case("facet"));
                }
                _ => {
                    return Err(Fault::new(format!(
                        "{:?} does not belong here in an STL file",
                        text::excerpt(word)
                    )));
                }
            }
        }
        Ok(())
    };
    for (number, line) in (1..).zip(text.trim_end_matches(['\0', '\x1a']).lines()) {
        read_line(line).map_err(|fault| fault.on_line(number))?;
    }
    if in_solid || !welder.corners.is_empty() {
        return Err(Fault::new("the file is cut short: it ends without endsolid"));
    }
    Ok(())
}

#[derive(Default)]
struct Welder {
    positions: Vec<[f32; 3]>,
    numbers: HashMap<[u32; 3], u32>,
    faces: Faces,
    /// Of the facet that is being read.
    corners: Vec<u32>,
}

impl Welder {
    fn add_corner(&mut self, origin: &Origin, position: [f32; 3]) -> Result<(), Fault> {
        self.numbers.try_reserve(1).map_err(io::Error::from)?;
        let next = self.positions.len() as u32;
        // Adding zero gives both zeros the same bits.
        let number = *self.numbers.entry(position.map(|x| (x + 0.0).to_bits())).or_insert(next);
        if number == next {
            push(&mut self.positions, position)?;
        } else {
            origin.forget_position();
        }
        push(&mut self.corners, number)
    }

    fn end_facet(&mut self) -> Result<(), Fault> {
        self.faces.push(&self.corners)?;
        self.corners.clear();
        Ok(())
    }
}

pub(super) fn write(body: &BodyData, out: &mut impl Write) -> io::Result<()> {
    out.write_all(&[b' '; TITLE_SIZE])?;
    out.write_all(&(body.triangles.len() as u32).to_le_bytes())?;
    for triangle in &body.triangles {
        let [a, b, c] = triangle.map(|corner| Vec3::from(body.positions[corner as usize]));
        let vectors = [(b - a).cross(c - a).normalize_or_zero(), a, b, c];
        out.write_all(
            vectors.map(|vector| vector.to_array().map(f32::to_le_bytes)).as_flattened().as_flattened(),
        )?;
        out.write_all(&[0; 2])?;
    }
    Ok(())
}
