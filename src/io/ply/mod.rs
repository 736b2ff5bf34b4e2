//! PLY, as text or in either byte order: vertices with faces, triangle strips or edges, or else particles.

mod header;
mod records;

use std::io::{self, Write};

use super::columns::{Columns, NAMES, Schema};
use super::error::{Fault, push};
use super::faces::{Faces, strip_triangles, vertex};
use super::origin::Origin;
use super::{decode, ids, text};
use crate::bodies::BodyData;
use header::{Element, Encoding, Header};
use records::Data;

const CORNER_LISTS: [&str; 2] = ["vertex_indices", "vertex_index"];

pub(super) fn read(origin: &Origin, file: Vec<u8>) -> Result<BodyData, Fault> {
    let (head, bytes) = header::split(&file);
    let (header, encoding) = Header::parse(&decode::bytes(head)?)?;
    if let Encoding::Binary { big_endian } = encoding {
        header.check_size(encoding, bytes.len())?;
        return read_elements(origin, &header, Data::Binary { bytes, big_endian });
    }
    let text = decode::bytes(&file)?;
    drop(file);
    let records = header.text_after(&text);
    header.check_size(encoding, records.len())?;
    text::check_lines(&text, text::MAX_LINE)?;
    let mut body = read_elements(origin, &header, Data::text(records, header.lines, !origin.is_zero()))?;
    body.source.unfinished_line = text::unfinished_line(records).map(|line| header.lines + line);
    Ok(body)
}

fn read_elements(origin: &Origin, header: &Header, mut data: Data<'_>) -> Result<BodyData, Fault> {
    let vertices = header.elements.iter().find(|element| element.name == "vertex");
    let vertex_count = vertices.ok_or_else(|| Fault::new("the header has no element named vertex"))?.count;
    let (mut body, mut faces, mut segments) = (BodyData::default(), Faces::default(), Vec::new());
    let mut corners = Vec::new();
    for element in &header.elements {
        match element.name.as_str() {
            "vertex" => body = read_vertices(origin, &mut data, element)?,
            _ if element.count == 0 => {}
            name @ ("face" | "tristrips") => {
                let list = property_index(element, &CORNER_LISTS, true)?;
                data.read(element, |record| {
                    for values in record[list].split(|&value| name == "tristrips" && value == -1.0) {
                        corners.clear();
                        values
                            .iter()
                            .try_for_each(|&value| push(&mut corners, vertex(value, vertex_count)?))?;
                        match name {
                            "face" => faces.push_or_segment(&corners, &mut segments)?,
                            _ => strip_triangles(&corners).try_for_each(|triangle| faces.push(&triangle))?,
                        }
                    }
                    Ok(())
                })?;
            }
            "edge" => {
                let [a, b] = [
                    property_index(element, &["vertex1"], false)?,
                    property_index(element, &["vertex2"], false)?,
                ];
                data.read(element, |record| {
                    push(
                        &mut segments,
                        [vertex(record[a][0], vertex_count)?, vertex(record[b][0], vertex_count)?],
                    )
                })?;
            }
            name if property_index(element, &CORNER_LISTS, true).is_ok() && name != "range_grid" => {
                return Err(Fault::new(format!(
                    "element {name} joins vertices, but only face, tristrips and edge are read"
                )));
            }
            _ => data.read(element, |_| Ok(()))?,
        }
    }
    body.source.line_with_spare_values = data.finish()?;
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
        columns.push_id(&mut body, |index| ids::from_number(record[index][0]))?;
        columns.push_row(&mut body, |index, name, axis| origin.number(record[index][0], name, axis))
    })?;
    Ok(body)
}

fn property_index(element: &Element, names: &[&str], is_list: bool) -> Result<usize, Fault> {
    let mut properties = element.properties.iter();
    let index = properties
        .position(|property| names.contains(&&*property.name) && property.length.is_some() == is_list);
    let kind = if is_list { "list" } else { "property" };
    index.ok_or_else(|| Fault::new(format!("element {} lacks the {kind} {}", element.name, names[0])))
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
