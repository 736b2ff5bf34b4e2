//! Reads a PLY file's data, one record at a time.

use std::str::{Lines, SplitWhitespace};

use super::header::Element;
use crate::io::error::{Fault, push};
use crate::io::scalar::{Kind, Scalar};
use crate::io::text;

pub(super) enum Data<'a> {
    Text {
        lines: Lines<'a>,
        words: SplitWhitespace<'a>,
        line: usize,
        keeps_digits: bool,
        first_spare: Option<usize>,
    },
    Binary {
        bytes: &'a [u8],
        big_endian: bool,
    },
}

/// The values of each of an element's properties.
pub(super) type Record = [Vec<f64>];

impl<'a> Data<'a> {
    pub fn text(text: &'a str, header_lines: usize, keeps_digits: bool) -> Self {
        let (lines, words) = (text.lines(), "".split_whitespace());
        Self::Text { lines, words, line: header_lines, keeps_digits, first_spare: None }
    }

    /// Passes each of an element's records to `visit`, and gives faults their place.
    pub fn read(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&Record) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut record = vec![Vec::new(); element.properties.len()];
        for number in 0..if record.is_empty() { 0 } else { element.count } {
            let outcome = self.read_record(element, &mut record).and_then(|()| visit(&record));
            outcome.map_err(|fault| self.locate(fault.within(format_args!("{} {number}", element.name))))?;
        }
        Ok(())
    }

    /// Data beyond the header's counts would be lost. Returns the first line with more values than its record.
    pub fn finish(mut self) -> Result<Option<usize>, Fault> {
        let (goes_on, first_spare) = match self {
            Self::Text { first_spare, .. } => (self.next_line(), first_spare),
            Self::Binary { bytes, .. } => (!bytes.trim_ascii().is_empty(), None),
        };
        if goes_on {
            return Err(self.locate(Fault::new("the data goes on beyond the counts in the header")));
        }
        Ok(first_spare)
    }

    fn read_record(&mut self, element: &Element, record: &mut Record) -> Result<(), Fault> {
        if !self.next_line() {
            return Err(Fault::new("the file is cut short"));
        }
        for (property, values) in element.properties.iter().zip(record) {
            let length = property.length.map_or(Ok(1.0), |length| self.next_value(length, &property.name))?;
            if length < 0.0 || length.fract() != 0.0 {
                return Err(Fault::new(format!("the length of {} is {length}", property.name)));
            }
            values.clear();
            for _ in 0..length as u64 {
                push(values, self.next_value(property.value, &property.name)?)?;
            }
        }
        if let Self::Text { words, line, first_spare, .. } = self
            && words.next().is_some()
        {
            first_spare.get_or_insert(*line);
        }
        Ok(())
    }

    /// Returns false at the end of a text.
    fn next_line(&mut self) -> bool {
        let Self::Text { lines, words, line, .. } = self else {
            return true;
        };
        let found = lines.inspect(|_| *line += 1).find(|line| !line.trim().is_empty());
        *words = found.unwrap_or_default().split_whitespace();
        found.is_some()
    }

    fn next_value(&mut self, scalar: Scalar, name: &str) -> Result<f64, Fault> {
        match self {
            Self::Binary { bytes, big_endian } => {
                let value =
                    bytes.split_off(..scalar.size).ok_or_else(|| Fault::new("the file is cut short"))?;
                Ok(scalar.decode(value, *big_endian))
            }
            Self::Text { words, keeps_digits, .. } => {
                let word = words.next().unwrap_or_default();
                // A float is rounded once, to its own type, unless it is yet to be moved.
                let single = (scalar.kind == Kind::Float && scalar.size == 4 && !*keeps_digits)
                    .then(|| text::parse::<f32>(word))
                    .flatten();
                let value =
                    single.filter(|value| value.is_finite()).map(f64::from).or_else(|| text::parse(word));
                value.ok_or_else(|| text::not_a_number(word, name))
            }
        }
    }

    fn locate(&self, fault: Fault) -> Fault {
        match *self {
            Self::Text { line, .. } => fault.on_line(line),
            Self::Binary { .. } => fault,
        }
    }
}
