//! Reads tables from NumPy files: plain arrays, or structured ones.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::columns::{Columns, Schema};
use super::error::Fault;
use super::ids;
use super::origin::Origin;
use super::scalar::{Kind, Scalar};
use super::text::MAX_TABLE_LINE;
use crate::bodies::BodyData;

pub(super) fn read(schema: Schema, origin: &Origin, file: &[u8]) -> Result<BodyData, Fault> {
    let (header, data) = split_header(file)?;
    let dtype = header.dtype();
    let item_size = dtype.num_bytes().ok_or_else(|| Fault::new("the array holds objects, not numbers"))?;
    let promised = header.shape().iter().try_fold(item_size as u64, |size, &len| size.checked_mul(len));
    if promised != Some(data.len() as u64) {
        let (shape, found) = (header.shape(), data.len());
        return Err(Fault::new(format!(
            "the header promises an array of shape {shape:?} at {item_size} bytes an item, but {found} bytes follow"
        )));
    }

    // Where each field lies in a record.
    let mut spans = Vec::new();
    let (rows, columns, cells) = match (&dtype, header.shape()) {
        (DType::Plain(_), &[rows, width]) => {
            let columns = Columns::in_order(schema, width as usize)?;
            let (row_step, column_step) = match header.order() {
                Order::C => (width as usize * item_size, item_size),
                Order::Fortran => (item_size, rows as usize * item_size),
            };
            let cells = (0..width as usize).map(|column| Cells::new(&dtype, column * column_step, row_step));
            (rows, columns, cells.collect::<Vec<_>>())
        }
        (DType::Record(fields), &[rows]) => {
            let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
            let columns = Columns::named(schema, &names)?;
            let columns = columns.ok_or_else(|| {
                Fault::new(format!("the fields {names:?} do not include {}", schema.listed()))
            })?;
            let mut end = 0;
            let cells = fields.iter().map(|field| {
                let start = end;
                end += field.dtype.num_bytes().unwrap_or(0);
                spans.push(start..end);
                Cells::new(&field.dtype, start, item_size)
            });
            (rows, columns, cells.collect())
        }
        (_, shape) => {
            return Err(Fault::new(format!(
                "the array has shape {shape:?}: give {}, or N records with the fields {}",
                if schema == Schema::Rays { "N × 6" } else { "N × 3, N × 4" },
                schema.listed()
            )));
        }
    };

    let mut body = columns.empty_body();
    for row in 0..rows as usize {
        columns.push_row(&mut body, |index, name, axis| {
            let cells = cells[index].as_ref();
            let value = cells
                .ok_or_else(|| Fault::new(format!("{name} is not of type f32, f64 or an integer")))?
                .get(data, row);
            origin.number(value, name, axis).map_err(|fault| {
                fault
                    .within(format_args!("{} {row}", if schema == Schema::Rays { "ray" } else { "particle" }))
            })
        })?;
        columns.push_id(&mut body, |index| match &cells[index] {
            Some(cells) => cells.id(data, row),
            None => {
                // Strings are padded with zeros to the longest of their array.
                let label = &data[row * item_size..][spans[index].clone()];
                ids::from_label(
                    &label[..label.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)],
                )
            }
        })?;
    }
    Ok(body)
}

fn split_header(file: &[u8]) -> Result<(NpyHeader, &[u8]), Fault> {
    let not_npy = |reason: &dyn std::fmt::Display| Fault::new(format!("not a valid NumPy file: {reason}"));
    let (claimed, rest) = match *file {
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _, a, b, ref rest @ ..] => ([a, b, 0, 0], rest),
        [0x93, b'N', b'U', b'M', b'P', b'Y', _, _, a, b, c, d, ref rest @ ..] => ([a, b, c, d], rest),
        _ => return Err(not_npy(&"it does not start as one")),
    };
    let text = rest
        .get(..u32::from_le_bytes(claimed) as usize)
        .ok_or_else(|| not_npy(&"its header is cut short"))?;
    if text.len() > MAX_TABLE_LINE {
        return Err(not_npy(&format_args!(
            "its header is longer than the limit of {} MiB",
            MAX_TABLE_LINE >> 20
        )));
    }
    // Before version 3 a field's name may be Latin-1, which the parser refuses. No name that is read has any.
    let text: String = text.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { '_' }).collect();
    check_header_text(&text).map_err(|reason| not_npy(&reason))?;
    let (preamble, data) = (&file[..file.len() - rest.len()], &rest[text.len()..]);
    let plain = [preamble, text.as_bytes()].concat();
    let header = NpyHeader::from_reader(&plain[..]).map_err(|error| not_npy(&error))?;
    Ok((header, data))
}

/// Keeps from the header's parser what would overflow its arithmetic or stall its recursion.
fn check_header_text(text: &str) -> Result<(), &'static str> {
    const MAX_NESTING: i32 = 6;
    let mut depth = 0;
    for letter in text.chars() {
        depth = 0.max(depth + i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter)));
        if depth > MAX_NESTING {
            return Err("its header is nested too deeply");
        }
    }
    let shape = text.rsplit("shape").next().unwrap_or_default();
    let mut lengths = shape.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let items = lengths.try_fold(1u64, |items, digits| items.checked_mul(digits.parse::<u64>().ok()?.max(1)));
    items.map(drop).ok_or("its shape has too many items")
}

/// Where one column's numbers lie, and how they are written.
struct Cells {
    start: usize,
    step: usize,
    scalar: Scalar,
    big_endian: bool,
}

impl Cells {
    /// `None` for a type that is not read.
    fn new(dtype: &DType, start: usize, step: usize) -> Option<Self> {
        let DType::Plain(scalar) = dtype else {
            return None;
        };
        let size = scalar.num_bytes()?;
        let kind = match (scalar.type_char(), size) {
            (TypeChar::Float, 4 | 8) => Kind::Float,
            (TypeChar::Int, 1..=8) => Kind::Signed,
            (TypeChar::Uint, 1..=8) => Kind::Unsigned,
            _ => return None,
        };
        Some(Self {
            start,
            step,
            scalar: Scalar { kind, size },
            big_endian: scalar.endianness() == Endianness::Big,
        })
    }

    fn get(&self, data: &[u8], row: usize) -> f64 {
        self.scalar.decode(&data[self.start + row * self.step..], self.big_endian)
    }

    fn id(&self, data: &[u8], row: usize) -> u64 {
        match self.scalar.kind {
            Kind::Float => ids::from_number(self.get(data, row)),
            _ => self.scalar.bits(&data[self.start + row * self.step..], self.big_endian),
        }
    }
}
