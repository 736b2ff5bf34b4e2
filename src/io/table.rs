//! Writes rows of cells as CSV or as a NumPy array.

use std::io::{self, Write};

use npyz::{DType, Field, WriteOptions, WriterBuilder};
use rayon::prelude::*;

use super::Format;

/// The characters that a NumPy text cell has room for: those of `vertex-vertex`.
const TEXT_WIDTH: usize = 13;
/// Rows are encoded in parallel, this many to a task, and written a few tasks at a time.
const TASK_ROWS: usize = 1 << 12;
const TASKS_AT_ONCE: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum CellType {
    Text,
    Integer,
    Float,
}

impl CellType {
    fn dtype(self) -> DType {
        let name = match self {
            Self::Text => format!("<U{TEXT_WIDTH}"),
            Self::Integer => "<i4".into(),
            Self::Float => "<f4".into(),
        };
        DType::Plain(name.parse().expect("a NumPy type"))
    }
}

pub(super) struct Table<'a> {
    /// Runs of columns of one type.
    pub columns: &'a [(&'a [&'a str], CellType)],
    pub rows: usize,
    /// Whether NumPy gets a plain two-dimensional array of floats, rather than records.
    pub plain: bool,
}

impl Table<'_> {
    /// `fill` is given a row's number, and adds its cells in the columns' order.
    pub fn write(
        &self,
        format: Format,
        out: &mut impl Write,
        fill: impl Fn(usize, &mut Row) + Sync,
    ) -> io::Result<()> {
        self.write_header(format, out)?;
        let encode = |first: usize| {
            let mut row = Row { format, bytes: Vec::new() };
            for number in first..self.rows.min(first + TASK_ROWS) {
                fill(number, &mut row);
                row.end();
            }
            row.bytes
        };
        let firsts: Vec<_> = (0..self.rows).step_by(TASK_ROWS).collect();
        for firsts in firsts.chunks(TASKS_AT_ONCE) {
            let encoded: Vec<_> = firsts.par_iter().copied().map(encode).collect();
            encoded.iter().try_for_each(|bytes| out.write_all(bytes))?;
        }
        Ok(())
    }

    fn write_header(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        let columns =
            self.columns.iter().flat_map(|&(names, cell)| names.iter().map(move |&name| (name, cell)));
        let (dtype, shape) = match format {
            Format::Csv => {
                return writeln!(out, "{}", columns.map(|(name, _)| name).collect::<Vec<_>>().join(","));
            }
            Format::Npy if self.plain => {
                (CellType::Float.dtype(), vec![self.rows as u64, columns.count() as u64])
            }
            Format::Npy => {
                let fields = columns.map(|(name, cell)| Field { name: name.into(), dtype: cell.dtype() });
                (DType::Record(fields.collect()), vec![self.rows as u64])
            }
        };
        WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(out).write_header_only().map(drop)
    }
}

/// Encodes cells. No text needs quoting.
pub(super) struct Row {
    format: Format,
    bytes: Vec<u8>,
}

impl Row {
    pub fn text(&mut self, text: &str) {
        match self.format {
            Format::Csv => self.print(text),
            Format::Npy => {
                let padded = text.chars().chain(std::iter::repeat('\0')).take(TEXT_WIDTH);
                self.bytes.extend(padded.flat_map(|letter| u32::from(letter).to_le_bytes()));
            }
        }
    }

    pub fn integer(&mut self, value: i32) {
        match self.format {
            Format::Csv => self.print(value),
            Format::Npy => self.bytes.extend(value.to_le_bytes()),
        }
    }

    pub fn floats(&mut self, values: &[f32]) {
        for value in values {
            match self.format {
                // The shortest digits that read back as the same f32, with an exponent if that helps.
                Format::Csv => self.print(format_args!("{value:?}")),
                Format::Npy => self.bytes.extend(value.to_le_bytes()),
            }
        }
    }

    fn print(&mut self, cell: impl std::fmt::Display) {
        write!(self.bytes, "{cell},").expect("a vector takes any write");
    }

    fn end(&mut self) {
        if let Format::Csv = self.format {
            self.bytes.pop();
            self.bytes.push(b'\n');
        }
    }
}
