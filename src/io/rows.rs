//! Splits the lines of a text table into fields.

use std::cell::RefCell;
use std::io::{Cursor, Read, SeekFrom};

use csv::{Position, Reader, ReaderBuilder, StringRecord};

use super::error::Fault;
use super::text::{self, line_at};

/// In order of precedence: a comma may be a decimal mark, and a space may be padding.
pub(super) const SEPARATORS: [u8; 5] = *b"\t;|, ";

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// Trimmed, and less the empty ones at the end. There is at least one.
    pub fields: &'a [&'a str],
    /// How many fields there were with the empty ones.
    pub cells: usize,
    /// The row's offset in the text.
    pub start: usize,
    pub is_comment: bool,
    /// Whether the first field is.
    pub is_quoted: bool,
}

/// Passes each row from `start` on to `visit`, and gives its faults their line.
pub(super) fn for_each_row(
    text: &str,
    start: usize,
    separator: u8,
    visit: impl FnMut(&Row<'_>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    read_rows(&mut reader(&text.as_bytes()[start..], separator), text, start, separator, visit)
}

fn reader<R: Read>(source: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(source)
}

/// `reader` holds the text from `start` on.
fn read_rows(
    reader: &mut Reader<impl Read>,
    text: &str,
    start: usize,
    separator: u8,
    mut visit: impl FnMut(&Row<'_>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let rows = &text[start..];
    let mut record = StringRecord::new();
    let mut rest = rows;
    while reader.read_record(&mut record).map_err(Fault::new)? {
        // The reader passes over blank lines, and may stop within a line end.
        let row = rest.trim_start_matches(['\r', '\n']);
        rest = &rows[reader.position().byte() as usize..];
        let start = text.len() - row.len();
        let on_this_line = |fault: Fault| fault.on_line(line_at(text, start));
        let row = row[..row.len().saturating_sub(rest.len())].trim_end();
        if row.contains('\n') {
            return Err(on_this_line(Fault::new(
                "a quote is not closed on this line, and would swallow rows",
            )));
        }
        // Spaces come in runs, so they leave no field empty.
        let mut fields: Vec<_> =
            record.iter().map(str::trim).filter(|field| separator != b' ' || !field.is_empty()).collect();
        let cells = fields.len();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        if !fields.is_empty() {
            let (is_comment, is_quoted) = (is_comment(row), row.starts_with('"'));
            visit(&Row { fields: &fields, cells, start, is_comment, is_quoted }).map_err(on_this_line)?;
        }
    }
    Ok(())
}

/// Splits single lines. It keeps a reader for each separator, since making one costs far more than reading a line.
pub(super) struct Splitter([RefCell<Reader<Cursor<Vec<u8>>>>; SEPARATORS.len()]);

impl Splitter {
    pub fn new() -> Self {
        Self(SEPARATORS.map(|separator| RefCell::new(reader(Cursor::default(), separator))))
    }

    pub fn fields(&self, line: &str, separator: u8) -> Vec<String> {
        let place = SEPARATORS.iter().position(|&own| own == separator).expect("a known separator");
        let mut reader = self.0[place].borrow_mut();
        *reader.get_mut() = Cursor::new(line.into());
        reader.seek_raw(SeekFrom::Start(0), Position::new()).expect("the line is in memory");
        let mut owned = Vec::new();
        let read = read_rows(&mut reader, line, 0, separator, |row| {
            owned.extend(row.fields.iter().copied().map(String::from));
            Ok(())
        });
        read.map_or_else(|_| Vec::new(), |()| owned)
    }
}

/// A row that starts with a spreadsheet's error, such as `#N/A` or `###`, is damaged data.
pub(super) fn is_comment(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else {
        return false;
    };
    let mut cells = rest.split(SEPARATORS.map(char::from)).map(str::trim);
    let is_error = cells.next().is_some_and(|first| {
        first.starts_with(|c: char| c.is_uppercase() || "#¡".contains(c)) && first == first.to_uppercase()
    });
    let later_cells = cells.filter(|cell| text::is_number(cell) || cell.starts_with('#') && cell.len() > 1);
    !is_error || later_cells.count() < 2
}
