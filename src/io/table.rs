//! Writes rows of cells as CSV, as a NumPy array or for VTK.

use std::io::{self, Seek, Write};

use glam::DVec3;
use npyz::{DType, Field, WriteOptions, WriterBuilder};
use rayon::prelude::*;

use super::vtp;

/// The characters that a NumPy text cell has room for: those of `vertex-vertex`.
const TEXT_WIDTH: usize = 13;
/// Rows are encoded in parallel, this many to a task, and written a few tasks at a time.
const TASK_ROWS: usize = 1 << 12;
const TASKS_AT_ONCE: usize = 8;
/// More bytes than any row takes, so that encoding one never has to allocate.
const MAX_ROW_SIZE: usize = 1 << 10;

#[derive(Clone, Copy, Debug)]
pub(super) enum TableFormat {
    Csv,
    Npy,
    Vtp,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellType {
    Text,
    Integer,
    Float,
    Double,
}

impl CellType {
    fn dtype(self) -> DType {
        let name = match self {
            Self::Text => format!("<U{TEXT_WIDTH}"),
            Self::Integer => "<i4".into(),
            Self::Float => "<f4".into(),
            Self::Double => "<f8".into(),
        };
        DType::Plain(name.parse().expect("a NumPy type"))
    }
}

/// Positions that were moved back to a far origin need `f64`.
pub(super) fn position_type(origin: DVec3) -> CellType {
    if origin == DVec3::ZERO { CellType::Float } else { CellType::Double }
}

pub(super) type Columns = Vec<(&'static str, CellType)>;

pub(super) struct Table {
    pub format: TableFormat,
    pub columns: Columns,
    /// Whether NumPy gets a plain two-dimensional array of floats, rather than records.
    pub plain: bool,
}

impl Table {
    /// Its length is the same for any number of rows, so it can be written over once they are known.
    pub fn header(&self, rows: u64) -> io::Result<Vec<u8>> {
        if let TableFormat::Vtp = self.format {
            return Ok(vtp::HEADER.into());
        }
        if let TableFormat::Csv = self.format {
            let names: Vec<_> = self.columns.iter().map(|&(name, _)| name).collect();
            return Ok((names.join(",") + "\n").into_bytes());
        }
        // The longest header lends its first bytes, which give the length. Spaces may pad the rest.
        const PREAMBLE: usize = 10;
        let (own, mut header) = (self.npy_header(rows)?, self.npy_header(1 << 60)?);
        let (text, end) = (own[PREAMBLE..].trim_ascii_end(), header.len() - 1);
        header[PREAMBLE..end].fill(b' ');
        header[PREAMBLE..][..text.len()].copy_from_slice(text);
        Ok(header)
    }

    pub fn footer(&self) -> &'static [u8] {
        if let TableFormat::Vtp = self.format { vtp::FOOTER.as_bytes() } else { &[] }
    }

    /// `fill` is given a row's number, and adds its cells in the columns' order, and then its point.
    pub fn write_rows(
        &self,
        out: &mut (impl Write + Seek),
        rows: usize,
        fill: impl Fn(usize, &mut Row) + Sync,
    ) -> io::Result<()> {
        let encode = |first: usize| {
            let mut row = Row { format: self.format, bytes: Vec::new() };
            for number in first..rows.min(first + TASK_ROWS) {
                row.bytes.try_reserve(MAX_ROW_SIZE)?;
                fill(number, &mut row);
                row.end();
            }
            Ok(row.bytes)
        };
        let firsts: Vec<_> = (0..rows).step_by(TASK_ROWS).collect();
        let is_vtp = matches!(self.format, TableFormat::Vtp);
        let mut piece = is_vtp.then(|| vtp::Piece::start(out, &self.columns, rows)).transpose()?;
        for firsts in firsts.chunks(TASKS_AT_ONCE) {
            for bytes in firsts.par_iter().copied().map(encode).collect::<io::Result<Vec<_>>>()? {
                match &mut piece {
                    Some(piece) => piece.write(out, &bytes)?,
                    None => out.write_all(&bytes)?,
                }
            }
        }
        piece.map_or(Ok(()), |piece| piece.finish(out))
    }

    fn npy_header(&self, rows: u64) -> io::Result<Vec<u8>> {
        let (dtype, shape) = if self.plain {
            (CellType::Float.dtype(), vec![rows, self.columns.len() as u64])
        } else {
            let fields =
                self.columns.iter().map(|&(name, cell)| Field { name: name.into(), dtype: cell.dtype() });
            (DType::Record(fields.collect()), vec![rows])
        };
        WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(Vec::new()).write_header_only()
    }
}

/// Encodes cells. No text needs quoting.
pub(super) struct Row {
    format: TableFormat,
    bytes: Vec<u8>,
}

impl Row {
    /// VTK gets its number instead.
    pub fn text(&mut self, text: &str, number: i32) {
        match self.format {
            TableFormat::Vtp => self.integer(number),
            TableFormat::Csv => self.print(text),
            TableFormat::Npy => {
                let padded = text.chars().chain(std::iter::repeat('\0')).take(TEXT_WIDTH);
                self.bytes.extend(padded.flat_map(|letter| u32::from(letter).to_le_bytes()));
            }
        }
    }

    pub fn integer(&mut self, value: i32) {
        match self.format {
            TableFormat::Csv => self.print(value),
            _ => self.bytes.extend(value.to_le_bytes()),
        }
    }

    pub fn floats(&mut self, values: &[f32]) {
        for value in values {
            match self.format {
                // The shortest digits that read back as the same f32, with an exponent if that helps.
                TableFormat::Csv => self.print(format_args!("{value:?}")),
                _ => self.bytes.extend(value.to_le_bytes()),
            }
        }
    }

    /// Three cells of the type that [`position_type`] gives.
    pub fn position(&mut self, position: [f32; 3], origin: DVec3) {
        if origin == DVec3::ZERO {
            return self.floats(&position);
        }
        for (value, origin) in position.into_iter().zip(origin.to_array()) {
            match self.format {
                TableFormat::Csv => self.print(format_args!("{:?}", origin + f64::from(value))),
                _ => self.bytes.extend((origin + f64::from(value)).to_le_bytes()),
            }
        }
    }

    /// Where the row is drawn, which only VTK wants.
    pub fn point(&mut self, point: impl FnOnce() -> DVec3) {
        if let TableFormat::Vtp = self.format {
            self.bytes.extend(point().to_array().map(f64::to_le_bytes).as_flattened());
        }
    }

    fn print(&mut self, cell: impl std::fmt::Display) {
        write!(self.bytes, "{cell},").expect("a vector takes any write");
    }

    fn end(&mut self) {
        if let TableFormat::Csv = self.format {
            self.bytes.pop();
            self.bytes.push(b'\n');
        }
    }
}
