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
    for_each_row(&text, layout.rows_start, layout.separator, |fields| {
        if fields.len() > layout.width {
            return Err(Fault::new(format!(
                "{} values in a table of {} columns",
                fields.len(),
                layout.width
            )));
        }
        layout
            .columns
            .push_row(&mut body, |place, name| numbers.parse(fields.get(place).unwrap_or(&""), name))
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
    let mut titles = Vec::new();
    for (start, line) in lines(text) {
        let on_this_line = |fault: Fault| fault.on_line(line_at(text, start));
        // NumPy writes its header as a comment.

        for separator in SEPARATORS {
            let headings = fields(uncommented(line), separator);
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
                check_titles(text, start, separator, values.len())?;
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

/// Refuses to skip a line before `end` that could be a header with unknown names, or a damaged row.
fn check_titles(text: &str, end: usize, separator: u8, width: usize) -> Result<(), Fault> {
    for (start, line) in lines(&text[..end]) {
        let cells = fields(uncommented(line), separator);
        let suspect = if is_comment(line) {
            separator != b' ' && cells.len() == width && count_numbers(&cells) == 0
        } else {
            cells.len() == width || count_numbers(&cells) >= 2
        };
        if suspect {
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

/// Passes the trimmed fields of each row from `start` on to `visit`, less trailing empty ones.
fn for_each_row(
    text: &str,
    start: usize,
    separator: u8,
    mut visit: impl FnMut(&[&str]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let rows = &text[start..];
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(rows.as_bytes());
    let mut record = StringRecord::new();
    let mut rest = rows;
    while reader.read_record(&mut record).map_err(Fault::new)? {
        // The reader passes over blank lines, and may stop within a line end.
        let row = rest.trim_start_matches(['\r', '\n']);
        rest = &rows[reader.position().byte() as usize..];
        let on_this_line = |fault: Fault| fault.on_line(line_at(text, text.len() - row.len()));
        let row = row[..row.len().saturating_sub(rest.len())].trim_end();
        if row.contains('\n') {
            return Err(on_this_line(Fault::new(
                "a quote is not closed on this line, and would swallow rows",
            )));
        }
        // Spaces come in runs, so they leave no field empty.
        let mut fields: Vec<_> =
            record.iter().map(str::trim).filter(|field| separator != b' ' || !field.is_empty()).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        if !fields.is_empty() && !is_comment(row) {
            visit(&fields).map_err(on_this_line)?;
        }
    }
    Ok(())
}

fn fields(line: &str, separator: u8) -> Vec<String> {
    let mut owned = Vec::new();
    let read = for_each_row(line, 0, separator, |fields| {
        owned.extend(fields.iter().copied().map(String::from));
        Ok(())
    });
    read.map_or_else(|_| Vec::new(), |()| owned)
}

fn count_numbers(fields: &[String]) -> usize {
    fields.iter().filter(|field| text::parse(field).is_some()).count()
}

/// A row that starts with a spreadsheet's error, such as `#N/A` or `###`, is damaged data.
fn is_comment(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else {
        return false;
    };
    let mut cells = rest.split(SEPARATORS.map(char::from)).map(str::trim);
    let is_error = cells.next().is_some_and(|first| {
        first.starts_with(|c: char| c.is_uppercase() || "#¡".contains(c)) && first == first.to_uppercase()
    });
    let later_cells =
        cells.filter(|cell| text::parse(cell).is_some() || cell.starts_with('#') && cell.len() > 1);
    !is_error || later_cells.count() < 2
}

fn uncommented(line: &str) -> &str {
    if is_comment(line) { line.trim_start_matches(['#', ' ', '\t']) } else { line }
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
