//! Writes a table as VTK's XML poly data: a point for each row, with its cells as point data, and a piece for each frame.

use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::error::filled;
use super::table::{CellType, Columns};

pub(super) const HEADER: &str = "<?xml version=\"1.0\"?>
<VTKFile type=\"PolyData\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">
<PolyData>
";
pub(super) const FOOTER: &str = "</PolyData>\n</VTKFile>\n";

const POINT_SIZE: usize = size_of::<[f64; 3]>();
/// Base64 turns this many bytes into four letters.
const GROUP: usize = 3;

/// One frame's rows. The file holds them column by column, so each array is laid out first and then filled a
/// part at a time, in memory that does not grow with the rows.
pub(super) struct Piece {
    arrays: Vec<Array>,
    row_size: usize,
    rows: i64,
    end: u64,
}

struct Array {
    values: Values,
    /// Where its next letters go.
    offset: u64,
    /// Bytes that are not yet encoded.
    pending: Vec<u8>,
}

enum Values {
    /// These bytes of each row.
    Cells(Range<usize>),
    /// Each row's number, plus this.
    Numbers(i64),
}

impl Piece {
    pub fn start(out: &mut (impl Write + Seek), columns: &Columns, rows: usize) -> io::Result<Self> {
        let mut arrays = Vec::new();
        let mut add = |out: &mut _, kind, name, components, values| {
            Array::start(out, (kind, name, components), values, rows).map(|array| arrays.push(array))
        };
        writeln!(out, "<Piece NumberOfPoints=\"{rows}\" NumberOfVerts=\"{rows}\">\n<PointData>")?;
        let mut start = 0;
        for &(name, cell) in columns {
            let (kind, size) = match cell {
                CellType::Text | CellType::Integer => ("Int32", 4),
                CellType::Float => ("Float32", 4),
                CellType::Double => ("Float64", 8),
            };
            match name {
                // One vector, for arrows.
                "nx" => add(&mut *out, kind, "normal", 3, Values::Cells(start..start + 3 * size))?,
                "ny" | "nz" => {}
                _ => add(&mut *out, kind, name, 1, Values::Cells(start..start + size))?,
            }
            start += size;
        }
        writeln!(out, "</PointData>\n<Points>")?;
        add(&mut *out, "Float64", "Points", 3, Values::Cells(start..start + POINT_SIZE))?;
        writeln!(out, "</Points>\n<Verts>")?;
        add(&mut *out, "Int64", "connectivity", 1, Values::Numbers(0))?;
        add(&mut *out, "Int64", "offsets", 1, Values::Numbers(1))?;
        writeln!(out, "</Verts>\n</Piece>")?;
        Ok(Self { arrays, row_size: start + POINT_SIZE, rows: 0, end: out.stream_position()? })
    }

    /// Each row has its columns' cells, with a number for a text, and then its point as three `f64`.
    pub fn write(&mut self, out: &mut (impl Write + Seek), rows: &[u8]) -> io::Result<()> {
        let rows = rows.chunks_exact(self.row_size);
        for array in &mut self.arrays {
            array.pending.try_reserve(rows.len() * array.values.size())?;
            for (number, row) in (self.rows..).zip(rows.clone()) {
                match &array.values {
                    Values::Cells(cells) => array.pending.extend_from_slice(&row[cells.clone()]),
                    Values::Numbers(first) => array.pending.extend((first + number).to_le_bytes()),
                }
            }
            array.encode(out, array.pending.len() / GROUP * GROUP)?;
        }
        self.rows += rows.len() as i64;
        Ok(())
    }

    pub fn finish(mut self, out: &mut (impl Write + Seek)) -> io::Result<()> {
        self.arrays.iter_mut().try_for_each(|array| array.encode(out, array.pending.len()))?;
        out.seek(SeekFrom::Start(self.end)).map(drop)
    }
}

impl Array {
    /// Writes its tags, with room between them.
    fn start(
        out: &mut (impl Write + Seek),
        (kind, name, components): (&str, &str, usize),
        values: Values,
        rows: usize,
    ) -> io::Result<Self> {
        let tag = format!(
            "<DataArray type=\"{kind}\" Name=\"{name}\" NumberOfComponents=\"{components}\" format=\"binary\">"
        );
        out.write_all(tag.as_bytes())?;
        let size = rows as u64 * values.size() as u64;
        let (offset, pending) = (out.stream_position()?, size.to_le_bytes().to_vec());
        out.seek(SeekFrom::Start(offset + 4 * (pending.len() as u64 + size).div_ceil(GROUP as u64)))?;
        writeln!(out, "</DataArray>")?;
        Ok(Self { values, offset, pending })
    }

    fn encode(&mut self, out: &mut (impl Write + Seek), len: usize) -> io::Result<()> {
        let mut letters = filled(0, 4 * len.div_ceil(GROUP))?;
        BASE64_STANDARD.encode_slice(&self.pending[..len], &mut letters).map_err(io::Error::other)?;
        self.pending.drain(..len);
        out.seek(SeekFrom::Start(self.offset))?;
        self.offset += letters.len() as u64;
        out.write_all(&letters)
    }
}

impl Values {
    fn size(&self) -> usize {
        match self {
            Self::Cells(cells) => cells.len(),
            Self::Numbers(_) => size_of::<i64>(),
        }
    }
}
