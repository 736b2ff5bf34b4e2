//! Text as editors and spreadsheets save it: line limits and numbers.

use std::str::FromStr;

use super::error::Fault;

/// The maximum line length in bytes. Splitting one into fields takes many times its size, so it is refused first.
pub(super) const MAX_LINE: usize = 16 << 20;
/// A table's lines are tried with each separator.
pub(super) const MAX_TABLE_LINE: usize = 1 << 20;

/// Refuses a line of over `limit` bytes.
pub(super) fn check_lines(text: &str, limit: usize) -> Result<(), Fault> {
    let mut start = 0;
    while let Some(window) = text.as_bytes().get(start..=start + limit) {
        let Some(end) = window.iter().rposition(|byte| b"\r\n".contains(byte)) else {
            return Err(too_long(limit).on_line(line_at(text, start)));
        };
        start += end + 1;
    }
    Ok(())
}

pub(super) fn too_long(limit: usize) -> Fault {
    Fault::new(format!("the line is longer than the limit of {} MiB", limit >> 20))
}

/// The number of the last line, if it has text and no line end.
pub(super) fn unfinished_line(text: &str) -> Option<usize> {
    let last = text.rsplit('\n').next().unwrap_or_default();
    (!last.trim().is_empty()).then(|| line_at(text, text.len()))
}

/// Reads the numbers of one file, which may use decimal points or decimal commas but not both.
#[derive(Default)]
pub(super) struct NumberParser {
    saw_point: bool,
    saw_comma: bool,
    saw_certain_comma: bool,
}

impl NumberParser {
    pub fn parse(&mut self, field: &str, name: &str) -> Result<f32, Fault> {
        let value: f32 = parse(field).ok_or_else(|| not_a_number(field, name))?;
        if value.is_infinite() && field.contains(|c: char| c.is_ascii_digit()) {
            return Err(Fault::new(format!("{name} is {}, beyond the range of f32", excerpt(field))));
        }
        self.saw_point |= field.contains('.');
        if let Some((whole, fraction)) = field.split_once(',') {
            let whole = whole.trim_start_matches(['+', '-', '\u{2212}']);
            let may_be_thousands =
                (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3;
            self.saw_comma = true;
            self.saw_certain_comma |= !may_be_thousands;
        }
        if self.saw_point && self.saw_comma {
            return Err(Fault::new(format!(
                "{name} is {}, but other numbers use another decimal mark: use one, and no thousands separators",
                excerpt(field)
            )));
        }
        Ok(value)
    }

    /// Whether there were commas, and each of them could as well have separated thousands.
    pub fn commas_are_ambiguous(&self) -> bool {
        self.saw_comma && !self.saw_certain_comma
    }
}

pub(super) fn not_a_number(field: &str, name: &str) -> Fault {
    if field.is_empty() {
        return Fault::new(format!("{name} is missing"));
    }
    Fault::new(format!("{name} is {:?}, which is not a number", excerpt(field)))
}

#[cfg(any(feature = "off", feature = "vtk"))]
pub(super) fn whole_number(field: &str, name: &str) -> Result<u64, Fault> {
    field.parse().map_err(|_| match field {
        "" => not_a_number(field, name),
        _ => Fault::new(format!("{name} is {:?}, which is not a whole number from 0", excerpt(field))),
    })
}

pub(super) fn is_number(field: &str) -> bool {
    parse::<f32>(field).is_some()
}

pub(super) fn parse<T: FromStr>(field: &str) -> Option<T> {
    // Spreadsheets write decimal commas, typesetting the minus sign, and Fortran D for an exponent.
    let respelled = || field.replace(',', ".").replace('\u{2212}', "-").replace(['D', 'd'], "e").parse().ok();
    field.parse().ok().or_else(respelled)
}

/// The start of a text, short enough to quote.
pub(super) fn excerpt(text: &str) -> String {
    text.chars().take(60).collect()
}

/// The start of another parser's message, which may quote any amount of the file.
#[cfg(any(feature = "gltf", feature = "vtk"))]
pub(super) fn shortened(message: &str) -> String {
    message.chars().take(200).collect()
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
