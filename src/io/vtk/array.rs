//! A data array's values, which stay as the file has them until they are needed.

use std::borrow::Cow;
use std::ops::Range;

use crate::io::error::{Fault, push};
use crate::io::ids;
use crate::io::origin::Origin;
use crate::io::scalar::{Kind, Scalar};
use crate::io::text::{self, NumberParser};

/// Lines have no limit, since writers put a whole array on one. Words do.
pub(super) const MAX_WORD: usize = 1 << 10;

pub(super) enum Array<'a> {
    Text { file: &'a str, span: Range<usize> },
    Binary { bytes: Cow<'a, [u8]>, scalar: Scalar, big_endian: bool },
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Word(&'a str),
    Float(f64),
    Integer(i128),
}

impl Array<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Text { file, span } => file[span.clone()].split_ascii_whitespace().count(),
            Self::Binary { bytes, scalar, .. } => bytes.len() / scalar.size,
        }
    }

    /// Passes each value to `visit`, and gives its faults their line.
    pub fn for_each(&self, mut visit: impl FnMut(Value<'_>) -> Result<(), Fault>) -> Result<(), Fault> {
        match *self {
            Self::Text { file, ref span } => {
                file[span.clone()].split_ascii_whitespace().try_for_each(|word| {
                    let outcome =
                        if word.len() > MAX_WORD { Err(long_word()) } else { visit(Value::Word(word)) };
                    outcome.map_err(|fault| {
                        fault.on_line(text::line_at(file, word.as_ptr().addr() - file.as_ptr().addr()))
                    })
                })
            }
            Self::Binary { ref bytes, scalar, big_endian } => {
                bytes.chunks_exact(scalar.size).try_for_each(|bytes| {
                    visit(match scalar.kind {
                        Kind::Float => Value::Float(scalar.decode(bytes, big_endian)),
                        Kind::Signed => Value::Integer((scalar.bits(bytes, big_endian) as i64).into()),
                        Kind::Unsigned => Value::Integer(scalar.bits(bytes, big_endian).into()),
                    })
                })
            }
        }
    }

    /// For counts, offsets, cell types and the numbers of points.
    pub fn indices(&self, name: &str) -> Result<Vec<u32>, Fault> {
        let mut indices = Vec::new();
        self.for_each(|value| {
            let number = match value {
                Value::Word(word) => text::whole_number(word, name)? as f64,
                Value::Float(number) => number,
                Value::Integer(number) => number as f64,
            };
            if f64::from(number as u32) != number {
                return Err(Fault::new(format!(
                    "{name} is {number}, and must be a whole number from 0 below 2^32"
                )));
            }
            push(&mut indices, number as u32)
        })?;
        Ok(indices)
    }
}

impl Value<'_> {
    pub fn number(
        self,
        origin: &Origin,
        numbers: &mut NumberParser,
        name: &str,
        axis: Option<usize>,
    ) -> Result<f32, Fault> {
        match self {
            Self::Word(word) => origin.text(numbers, word, name, axis),
            Self::Float(number) => origin.number(number, name, axis),
            Self::Integer(number) => origin.number(number as f64, name, axis),
        }
    }

    pub fn id(self) -> u64 {
        match self {
            Self::Word(word) => ids::from_text(word),
            Self::Float(number) => ids::from_number(number),
            Self::Integer(number) => number as u64,
        }
    }
}

pub(super) fn long_word() -> Fault {
    Fault::new(format!("a word is longer than the limit of {MAX_WORD} bytes"))
}

/// By its legacy or XML name.
pub(super) fn scalar(name: &str) -> Result<Scalar, Fault> {
    let (kind, size) = match name.to_ascii_lowercase().trim_start_matches("vtktype") {
        "int8" | "char" | "signed_char" => (Kind::Signed, 1),
        "uint8" | "unsigned_char" => (Kind::Unsigned, 1),
        "int16" | "short" => (Kind::Signed, 2),
        "uint16" | "unsigned_short" => (Kind::Unsigned, 2),
        // Legacy files hold vtkIdType in 32 bits, whatever its size in memory.
        "int32" | "int" | "vtkidtype" => (Kind::Signed, 4),
        "uint32" | "unsigned_int" => (Kind::Unsigned, 4),
        "int64" | "long" => (Kind::Signed, 8),
        "uint64" | "unsigned_long" => (Kind::Unsigned, 8),
        "float32" | "float" => (Kind::Float, 4),
        "float64" | "double" => (Kind::Float, 8),
        _ => {
            return Err(Fault::new(format!("{:?} is not one of VTK's types of number", text::excerpt(name))));
        }
    };
    Ok(Scalar { kind, size })
}

/// Lists of indices, one after another.
#[derive(Default)]
pub(super) struct Lists {
    values: Vec<u32>,
    ends: Vec<u32>,
}

impl Lists {
    pub fn new(values: Vec<u32>, ends: Vec<u32>) -> Result<Self, Fault> {
        if !ends.is_sorted() || ends.last().map_or(0, |&end| end as usize) != values.len() {
            let len = values.len();
            return Err(Fault::new(format!("the offsets do not rise to the {len} indices that they divide")));
        }
        Ok(Self { values, ends })
    }

    /// From lists that each start with their length.
    pub fn from_counted(mut counted: &[u32]) -> Result<Self, Fault> {
        let mut lists = Self::default();
        while !counted.is_empty() {
            lists.push(take_counted(&mut counted)?)?;
        }
        Ok(lists)
    }

    pub fn push(&mut self, list: &[u32]) -> Result<(), Fault> {
        list.iter().try_for_each(|&value| push(&mut self.values, value))?;
        let end = u32::try_from(self.values.len());
        push(
            &mut self.ends,
            end.map_err(|_| Fault::new("the cells have more than the limit of 2^32 corners"))?,
        )
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.values[start as usize..self.ends[index] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Takes a length, and then that many values.
pub(super) fn take_counted<'a>(values: &mut &'a [u32]) -> Result<&'a [u32], Fault> {
    let list = values.split_off_first().and_then(|&len| values.split_off(..len as usize));
    list.ok_or_else(|| Fault::new("a cell promises more indices than its list has left"))
}
