//! A PLY file's description of its own data.

use crate::io::error::Fault;
use crate::io::scalar::{Kind, Scalar};
use crate::io::text::{MAX_TABLE_LINE, excerpt, too_long};

const LAST_LINE: &str = "end_header";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    Binary { big_endian: bool },
}

pub(super) struct Property {
    pub name: String,
    /// How a list's length is written. `None` for a single value.
    pub length: Option<Scalar>,
    pub value: Scalar,
}

pub(super) struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

#[derive(Default)]
pub(super) struct Header {
    encoding: Option<Encoding>,
    pub elements: Vec<Element>,
    pub lines: usize,
}

/// Splits a file after the line `end_header`, since binary data must not be decoded. The first part is the whole
/// file if its bytes have no such line.
pub(super) fn split(file: &[u8]) -> (&[u8], &[u8]) {
    // Only in a file of bare carriage returns is a line feed after the last of them data.
    let (mut rest, mut has_line_feeds) = (file, false);
    while !rest.is_empty() {
        let end = rest.iter().position(|&byte| matches!(byte, b'\r' | b'\n')).unwrap_or(rest.len());
        let (line, after) = rest.split_at(end);
        let is_last = line.trim_ascii().eq_ignore_ascii_case(LAST_LINE.as_bytes());
        let ending =
            if after.starts_with(b"\r\n") && (has_line_feeds || !is_last) { 2 } else { after.len().min(1) };
        has_line_feeds |= after[..ending].contains(&b'\n');
        rest = &after[ending..];
        if is_last {
            break;
        }
    }
    file.split_at(file.len() - rest.len())
}

impl Header {
    /// Parses the header that `text` starts with.
    pub fn parse(text: &str) -> Result<(Self, Encoding), Fault> {
        let mut header = Self::default();
        if !text.trim_ascii_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("ply")) {
            return Err(Fault::new("not a PLY file: it does not start with \"ply\""));
        }
        for line in text.lines() {
            header.lines += 1;
            if line.len() > MAX_TABLE_LINE {
                return Err(too_long(MAX_TABLE_LINE).on_line(header.lines));
            }
            let line = line.to_lowercase();
            if line.trim() == LAST_LINE {
                let encoding = header.encoding.ok_or_else(|| Fault::new("the header has no format line"))?;
                return Ok((header, encoding));
            }
            header.read_line(&line).map_err(|fault| fault.on_line(header.lines))?;
        }
        Err(Fault::new("the file is cut short: it ends without end_header"))
    }

    /// What follows the header in a file that is all text.
    pub fn text_after<'a>(&self, text: &'a str) -> &'a str {
        text.splitn(self.lines + 1, '\n').nth(self.lines).unwrap_or_default()
    }

    fn read_line(&mut self, line: &str) -> Result<(), Fault> {
        let not_understood = || Fault::new(format!("{:?} is not a line of a PLY header", excerpt(line)));
        let (length, value, name) = match *line.split_whitespace().collect::<Vec<_>>() {
            ["property", "list", length, value, name] => (Some(scalar(length)?), scalar(value)?, name),
            ["property", value, name] => (None, scalar(value)?, name),
            ["element", name, count] => {
                if self.elements.iter().any(|element| element.name == name) {
                    return Err(Fault::new(format!("a second element is named {}", excerpt(name))));
                }
                let count = count.parse().map_err(|_| not_understood())?;
                self.elements.push(Element { name: name.into(), count, properties: Vec::new() });
                return Ok(());
            }
            ["format", encoding, _] => {
                self.encoding = Some(match encoding {
                    "ascii" => Encoding::Text,
                    "binary_little_endian" => Encoding::Binary { big_endian: false },
                    "binary_big_endian" => Encoding::Binary { big_endian: true },
                    _ => return Err(not_understood()),
                });
                return Ok(());
            }
            ["property" | "element" | "format", ..] => return Err(not_understood()),
            // Exporters write remarks with and without the word "comment".
            _ => return Ok(()),
        };
        let element =
            self.elements.last_mut().ok_or_else(|| Fault::new("a property comes before any element"))?;
        element.properties.push(Property { name: name.into(), length, value });
        Ok(())
    }

    /// Refuses counts that `found` bytes of data cannot hold, before any memory is taken for them.
    pub fn check_size(&self, encoding: Encoding, found: usize) -> Result<(), Fault> {
        let mut needed = 0;
        for Element { name, count, properties } in &self.elements {
            let min_size = |property: &Property| match encoding {
                Encoding::Text => 1,
                Encoding::Binary { .. } => property.length.unwrap_or(property.value).size as u128,
            };
            needed += u128::from(*count) * properties.iter().map(min_size).sum::<u128>();
            if needed > found as u128 {
                return Err(Fault::new(format!(
                    "the header promises {count} of element {}, but only {found} bytes follow it",
                    excerpt(name)
                )));
            }
        }
        Ok(())
    }
}

fn scalar(name: &str) -> Result<Scalar, Fault> {
    let (kind, size) = match name {
        "char" | "int8" => (Kind::Signed, 1),
        "uchar" | "uint8" => (Kind::Unsigned, 1),
        "short" | "int16" => (Kind::Signed, 2),
        "ushort" | "uint16" => (Kind::Unsigned, 2),
        "int" | "int32" => (Kind::Signed, 4),
        "uint" | "uint32" => (Kind::Unsigned, 4),
        "int64" => (Kind::Signed, 8),
        "uint64" => (Kind::Unsigned, 8),
        "float" | "float32" => (Kind::Float, 4),
        "double" | "float64" => (Kind::Float, 8),
        _ => return Err(Fault::new(format!("{:?} is not a PLY type", excerpt(name)))),
    };
    Ok(Scalar { kind, size })
}
