//! Reads particle tables from text, whatever the separator and with or without a header.

use csv::StringRecord;

use super::Fault;
use super::columns::Columns;
use super::text::{self, Numbers};
use crate::BodyData;

/// In order of precedence: a comma may be a decimal mark, and a space may be padding.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];
/// How far into a file the table may start, comments aside.
const MAX_TITLE_LINES: usize = 100;

pub(super) fn read(bytes: &[u8]) -> Result<BodyData, Fault> {
    let text = text::decode(bytes);
    let layout = find_layout(&text)?;
    let mut body = layout.columns.empty_body();
    let mut numbers = Numbers::default();
    let rows = &text[layout.rows_start..];
    for_each_row(rows, layout.separator, |offset, fields| {
        let mut push = || {
            if fields.len() > layout.width {
                let width = layout.width;
                return Err(Fault::new(format!("{} values in a table of {width} columns", fields.len())));
            }
            layout
                .columns
                .push_row(&mut body, |place, name| numbers.parse(fields.get(place).unwrap_or(&""), name))
        };
        push().map_err(|fault| fault.on_line(line_at(&text, layout.rows_start + offset)))
    })?;
    Ok(body)
}

struct Layout {
    separator: u8,
    columns: Columns,
    /// The most fields that a row may have.
    width: usize,
    rows_start: usize,
}

/// Finds the header or, failing that, the first row of numbers.
fn find_layout(text: &str) -> Result<Layout, Fault> {
    let mut titles: Vec<(usize, &str)> = Vec::new();
    for (start, line) in lines(text) {
        let on_this_line = |fault: Fault| fault.on_line(line_at(text, start));
        // NumPy writes its header as a comment.
        let uncommented = line.trim_start_matches(['#', ' ']);
        for separator in SEPARATORS {
            let headings = fields(if is_comment(line) { uncommented } else { line }, separator);
            if let Some(columns) = Columns::named(&headings).map_err(on_this_line)? {
                let rows_start = start + line.len();
                if !is_prose(line, &headings, separator, &text[rows_start..]) {
                    return Ok(Layout { separator, columns, width: headings.len(), rows_start });
                }
            }
        }
        if is_comment(line) || line.trim().is_empty() {
            continue;
        }
        for separator in SEPARATORS {
            let values = fields(line, separator);
            if values.len() >= 2 && count_numbers(&values) == values.len() {
                check_titles(text, &titles, separator, values.len())?;
                let columns = Columns::in_order(values.len()).map_err(on_this_line)?;
                return Ok(Layout { separator, columns, width: values.len(), rows_start: start });
            }
        }
        titles.push((start, line));
        if titles.len() > MAX_TITLE_LINES {
            break;
        }
    }
    Err(match titles.first() {
        Some(&(start, line)) => not_a_header(text, start, line),
        None => Fault::new("the file holds no table"),
    })
}

/// Whether a line only mentions x, y and z: it is a comment or loose words, and the next line does
/// not have its shape.
fn is_prose(line: &str, headings: &[String], separator: u8, rest: &str) -> bool {
    let next = lines(rest).map(|(_, line)| line).find(|line| !is_comment(line) && !line.trim().is_empty());
    let fits = |next| {
        let values = fields(next, separator);
        values.len() == headings.len() && count_numbers(&values) >= 3
    };
    (is_comment(line) || separator == b' ' && headings.len() > 4) && !next.is_none_or(fits)
}

/// Refuses to skip a line that could be a header with unknown names, or a damaged row.
fn check_titles(text: &str, titles: &[(usize, &str)], separator: u8, width: usize) -> Result<(), Fault> {
    for &(start, line) in titles {
        let cells = fields(line, separator);
        if cells.len() == width || count_numbers(&cells) >= 2 {
            return Err(not_a_header(text, start, line));
        }
    }
    Ok(())
}

fn not_a_header(text: &str, start: usize, line: &str) -> Fault {
    let line = text::excerpt(line.trim());
    Fault::new(format!("{line:?} is neither a header with the columns x, y and z nor a row of numbers"))
        .on_line(line_at(text, start))
}

/// Passes each row's offset and trimmed fields to `visit`, less comments and trailing empty fields.
fn for_each_row(
    rows: &str,
    separator: u8,
    mut visit: impl FnMut(usize, &[&str]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .comment(Some(b'#'))
        .from_reader(rows.as_bytes());
    let mut record = StringRecord::new();
    while reader.read_record(&mut record).map_err(Fault::new)? {
        // Spaces come in runs, so they leave no field empty.
        let mut fields: Vec<_> =
            record.iter().map(str::trim).filter(|field| separator != b' ' || !field.is_empty()).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        if fields.first().is_some_and(|first| !is_comment(first)) {
            // The reader stands after the row's line end, or within it.
            let end = rows[..reader.position().byte() as usize].trim_end_matches(['\r', '\n']).len();
            visit(end, &fields)?;
        }
    }
    Ok(())
}

fn fields(line: &str, separator: u8) -> Vec<String> {
    let mut owned = Vec::new();
    let read = for_each_row(line, separator, |_, fields| {
        owned.extend(fields.iter().copied().map(String::from));
        Ok(())
    });
    read.map_or_else(|_| Vec::new(), |()| owned)
}

fn count_numbers(fields: &[String]) -> usize {
    fields.iter().filter(|field| text::parse(field).is_some()).count()
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// Each line with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    })
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches('\n').count()
}
