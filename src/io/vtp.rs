//! Writes a table as VTK's XML poly data: a point for each row, with its cells as point data, and a piece for each frame.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::table::{CellType, Columns};

pub(super) const HEADER: &str = "<?xml version=\"1.0\"?>
<VTKFile type=\"PolyData\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">
<PolyData>
";
pub(super) const FOOTER: &str = "</PolyData>\n</VTKFile>\n";

/// Each of `rows` has its columns' cells, with a number for a text, and then its point as three `f64`.
pub(super) fn write_piece(out: &mut impl Write, columns: &Columns, rows: &[u8]) -> io::Result<()> {
    let size = |cell| if cell == CellType::Double { 8 } else { 4 };
    let point = columns.iter().map(|&(_, cell)| size(cell)).sum::<usize>();
    let rows = rows.chunks_exact(point + size_of::<[f64; 3]>());
    let gather =
        |start: usize, len: usize| rows.clone().flat_map(|row| &row[start..start + len]).copied().collect();
    let count = rows.len() as i64;
    writeln!(out, "<Piece NumberOfPoints=\"{count}\" NumberOfVerts=\"{count}\">\n<PointData>")?;
    let mut start = 0;
    for &(name, cell) in columns {
        let kind = match cell {
            CellType::Text | CellType::Integer => "Int32",
            CellType::Float => "Float32",
            CellType::Double => "Float64",
        };
        match name {
            // One vector, for arrows.
            "nx" => write_array(out, kind, "normal", 3, gather(start, 3 * size(cell)))?,
            "ny" | "nz" => {}
            _ => write_array(out, kind, name, 1, gather(start, size(cell)))?,
        }
        start += size(cell);
    }
    writeln!(out, "</PointData>\n<Points>")?;
    write_array(out, "Float64", "Points", 3, gather(point, size_of::<[f64; 3]>()))?;
    writeln!(out, "</Points>\n<Verts>")?;
    write_array(out, "Int64", "connectivity", 1, (0..count).flat_map(i64::to_le_bytes).collect())?;
    write_array(out, "Int64", "offsets", 1, (1..=count).flat_map(i64::to_le_bytes).collect())?;
    writeln!(out, "</Verts>\n</Piece>")
}

fn write_array(
    out: &mut impl Write,
    kind: &str,
    name: &str,
    components: usize,
    mut bytes: Vec<u8>,
) -> io::Result<()> {
    bytes.splice(..0, (bytes.len() as u64).to_le_bytes());
    let text = BASE64_STANDARD.encode(bytes);
    writeln!(
        out,
        "<DataArray type=\"{kind}\" Name=\"{name}\" NumberOfComponents=\"{components}\" format=\"binary\">{text}</DataArray>"
    )
}
