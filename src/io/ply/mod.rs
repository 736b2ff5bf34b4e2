//! PLY, as text or in either byte order: vertices with faces, triangle strips or edges, or else particles.

mod header;
mod records;

use std::io::{self, Write};

use super::columns::{Columns, NAMES, Schema};
use super::error::{Fault, push};
use super::faces::Faces;
use super::origin::Origin;
use super::{ids, text};
use crate::BodyData;
use header::{Element, Encoding, Header};
use records::Data;

const CORNER_LISTS: [&str; 2] = ["vertex_indices", "vertex_index"];

pub(super) fn read(origin: &Origin, file: &[u8]) -> Result<BodyData, Fault> {
    let is_plain = file.trim_ascii_start().get(..2).is_some_and(|start| start.eq_ignore_ascii_case(b"pl"));
    text::check_lines(if is_plain { &[] } else { file }, text::MAX_LINE)?;
    let decoded = (!is_plain).then(|| text::decode(file));
    let (header, encoding, bytes) = Header::split(decoded.as_deref().map_or(file, str::as_bytes))?;
    text::check_lines(if encoding == Encoding::Text { file } else { &[] }, text::MAX_LINE)?;
    let text = text::decode(if encoding == Encoding::Text { bytes } else { &[] });
    let mut data = match encoding {
        Encoding::Text => Data::text(&text, header.lines, !origin.is_zero()),
        Encoding::Binary { big_endian } => Data::Binary { bytes, big_endian },
    };

    let vertices = header.elements.iter().find(|element| element.name == "vertex");
    let vertex_count = vertices.ok_or_else(|| Fault::new("the header has no element named vertex"))?.count;
    let (mut body, mut faces, mut segments) = (BodyData::default(), Faces::default(), Vec::new());
    let mut corners = Vec::new();
    for element in &header.elements {
        match element.name.as_str() {
            "vertex" => body = read_vertices(origin, &mut data, element)?,
            _ if element.count == 0 => {}
            name @ ("face" | "tristrips") => {
                let list = place(element, &CORNER_LISTS, true)?;
                data.read(element, |record| {
                    for values in record[list].split(|&value| name == "tristrips" && value == -1.0) {
                        corners.clear();
                        values
                            .iter()
                            .try_for_each(|&value| push(&mut corners, vertex(value, vertex_count)?))?;
                        if name == "face" { faces.push(&corners) } else { push_strip(&mut faces, &corners) }?;
                    }
                    Ok(())
                })?;
            }
            "edge" => {
                let [a, b] = [place(element, &["vertex1"], false)?, place(element, &["vertex2"], false)?];
                data.read(element, |record| {
                    push(
                        &mut segments,
                        [vertex(record[a][0], vertex_count)?, vertex(record[b][0], vertex_count)?],
                    )
                })?;
            }
            name if place(element, &CORNER_LISTS, true).is_ok() && name != "range_grid" => {
                return Err(Fault::new(format!(
                    "element {name} joins vertices, but only face, tristrips and edge are read"
                )));
            }
            _ => data.read(element, |_| Ok(()))?,
        }
    }
    data.finish()?;
    body.source.unfinished_line = text::unfinished_line(&text).map(|line| header.lines + line);
    faces.add_to(BodyData { segments, ..body })
}

fn read_vertices(origin: &Origin, data: &mut Data<'_>, element: &Element) -> Result<BodyData, Fault> {
    let names = element
        .properties
        .iter()
        .map(|property| if property.length.is_none() { &*property.name } else { "" });
    let columns = Columns::named(Schema::Particles, &names.collect::<Vec<_>>())?;
    let columns = columns.ok_or_else(|| Fault::new("element vertex lacks the properties x, y and z"))?;
    let mut body = columns.empty_body();
    data.read(element, |record| {
        columns.push_id(&mut body, |place| ids::from_number(record[place][0]))?;
        columns.push_row(&mut body, |place, name, axis| origin.number(record[place][0], name, axis))
    })?;
    Ok(body)
}

fn place(element: &Element, names: &[&str], is_list: bool) -> Result<usize, Fault> {
    let mut properties = element.properties.iter();
    let place = properties
        .position(|property| names.contains(&&*property.name) && property.length.is_some() == is_list);
    let kind = if is_list { "list" } else { "property" };
    place.ok_or_else(|| Fault::new(format!("element {} lacks the {kind} {}", element.name, names[0])))
}

fn vertex(value: f64, count: u64) -> Result<u32, Fault> {
    let number = value as u32;
    if f64::from(number) != value || u64::from(number) >= count {
        return Err(Fault::new(format!(
            "vertex {value} is out of range, since the file has {count}, counted from 0"
        )));
    }
    Ok(number)
}

/// A strip repeats a vertex to turn a corner, which makes no triangle.
fn push_strip(faces: &mut Faces, strip: &[u32]) -> Result<(), Fault> {
    let triangles =
        strip.windows(3).enumerate().map(|(place, run)| [run[place % 2], run[1 - place % 2], run[2]]);
    triangles.filter(|[a, b, c]| a != b && b != c && c != a).try_for_each(|triangle| faces.push(&triangle))
}

pub(super) fn write(body: &BodyData, out: &mut impl Write) -> io::Result<()> {
    let (BodyData { positions, segments, triangles, .. }, radii) = (body, body.radii.as_deref());
    writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", positions.len())?;
    NAMES[..3 + usize::from(radii.is_some())]
        .iter()
        .try_for_each(|name| writeln!(out, "property float {name}"))?;
    if !triangles.is_empty() {
        writeln!(out, "element face {}\nproperty list uchar int vertex_indices", triangles.len())?;
    }
    if !segments.is_empty() {
        writeln!(out, "element edge {}\nproperty int vertex1\nproperty int vertex2", segments.len())?;
    }
    writeln!(out, "end_header")?;

    for (index, position) in positions.iter().enumerate() {
        let mut values = position.iter().chain(radii.map(|radii| &radii[index]));
        values.try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
    }
    for triangle in triangles {
        out.write_all(&[3])?;
        out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
    }
    segments.iter().try_for_each(|segment| out.write_all(segment.map(u32::to_le_bytes).as_flattened()))
}
