//! Reads tables from text, whatever the separator and with or without a header.

use super::columns::Schema;
use super::error::Fault;
use super::ids;
use super::layout::Layout;
use super::origin::Origin;
use super::rows::{Row, for_each_row};
use super::text::{self, NumberParser};
use crate::bodies::BodyData;

/// What spreadsheets label a last row with.
const SUMMARIES: [&str; 4] = ["total", "sum", "mean", "average"];

pub(super) fn read(schema: Schema, origin: &Origin, text: &str) -> Result<BodyData, Fault> {
    text::check_lines(text, text::MAX_TABLE_LINE)?;
    let Layout { separator, columns, width, rows_start } = Layout::find(schema, text)?;
    let mut body = columns.empty_body();
    body.source.unfinished_line = text::unfinished_line(text);
    let mut numbers = NumberParser::default();
    let (mut first_comma, mut rows_start_with_hash) = (None, None);
    for_each_row(text, rows_start, separator, |row| {
        let Row { fields, is_comment, .. } = *row;
        // A first column of labels or colours may start with `#`.
        let is_labelled = || {
            let is_read_as_number = |index: usize| !columns.reads(index) || text::is_number(fields[index]);
            let is_label = fields[0].len() > 1 && !fields[0].starts_with("# ");
            is_label && fields.len() == width && (0..width).all(is_read_as_number)
        };
        if is_comment && !is_labelled() {
            return Ok(());
        }
        if SUMMARIES.iter().any(|name| fields[0].trim_end_matches(':').eq_ignore_ascii_case(name)) {
            return Err(Fault::new(format!("the row {:?} sums up the others: remove it", fields[0])));
        }
        let starts_with_hash = fields[0].starts_with('#');
        if fields.len() > width {
            return Err(Fault::new(format!("{} values in a table of {width} columns", fields.len())));
        }
        columns.push_row(&mut body, |index, name, axis| {
            origin.text(&mut numbers, fields.get(index).unwrap_or(&""), name, axis)
        })?;
        columns.push_id(&mut body, |index| ids::from_text(fields.get(index).unwrap_or(&"")))?;
        if row.cells < width {
            return Err(Fault::new(format!("only {} values in a table of {width} columns", row.cells)));
        }
        if !row.is_quoted && *rows_start_with_hash.get_or_insert(starts_with_hash) != starts_with_hash {
            return Err(Fault::new(
                "only some rows start with #: write a comment as \"# …\", and put a label in quotes",
            ));
        }
        if numbers.commas_are_ambiguous() {
            first_comma.get_or_insert(row.start);
        }
        Ok(())
    })?;
    // Semicolons are what spreadsheets separate by where the comma is the decimal mark.
    match first_comma.filter(|_| separator != b';' && numbers.commas_are_ambiguous()) {
        Some(start) => Err(Fault::new(
            "a comma as in 1,000 may be a decimal mark or separate thousands: write 1.000 or 1000",
        )
        .on_line(text::line_at(text, start))),
        None => Ok(body),
    }
}
