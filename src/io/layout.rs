//! Finds where a text table starts, what separates its values, and what its columns are.

use super::columns::{Columns, Schema};
use super::error::Fault;
use super::rows::{SEPARATORS, Splitter, is_comment};
use super::text::{self, line_at};

/// How far into a file the table may start, comments aside.
const MAX_TITLE_LINES: usize = 100;

pub(super) struct Layout {
    pub separator: u8,
    pub columns: Columns,
    /// How many fields a row has.
    pub width: usize,
    pub rows_start: usize,
}

impl Layout {
    /// Finds the header or, failing that, the first row of numbers.
    pub fn find(schema: Schema, text: &str) -> Result<Self, Fault> {
        let (splitter, mut titles) = (&Splitter::new(), Vec::new());
        for (start, line) in lines(text) {
            let on_this_line = |fault: Fault| fault.on_line(line_at(text, start));
            if let Some(layout) =
                Self::under_header(splitter, schema, text, start, line).map_err(on_this_line)?
            {
                let is_row = |line: &str| {
                    let cells = splitter.fields(line, layout.separator);
                    !is_comment(line) && cells.len() == layout.width && count_numbers(&cells) >= 3
                };
                refuse_titles(schema, text, start, is_row)?;
                return Ok(layout);
            }
            if is_comment(line) || line.trim().is_empty() {
                continue;
            }
            for separator in SEPARATORS {
                let values = splitter.fields(line, separator);
                let width = values.len();
                if width >= 2 && count_numbers(&values) == width {
                    refuse_titles(schema, text, start, |line| {
                        may_belong_to_table(splitter, line, separator, width)
                    })?;
                    let columns = Columns::in_order(schema, width).map_err(on_this_line)?;
                    return Ok(Self { separator, columns, width, rows_start: start });
                }
            }
            titles.push((start, line));
            if titles.len() > MAX_TITLE_LINES {
                break;
            }
        }
        Err(match titles.first() {
            Some(&(start, line)) => not_a_header(schema, text, start, line),
            None => Fault::new("the file holds no table"),
        })
    }

    /// `None` unless `line` is a header. Its separator need not be that of the rows.
    fn under_header(
        splitter: &Splitter,
        schema: Schema,
        text: &str,
        start: usize,
        line: &str,
    ) -> Result<Option<Self>, Fault> {
        // NumPy writes its header as a comment, and people put a label before it.
        let unlabelled = uncommented(line).split_once(": ").map(|(_, names)| names);
        // Yade writes `#format x_y_z_r`.
        let yade = uncommented(line).strip_prefix("format ").map(|names| names.replace('_', " "));
        for (names, own) in [uncommented(line)]
            .into_iter()
            .chain(unlabelled)
            .chain(yade.as_deref())
            .flat_map(|names| SEPARATORS.map(|own| (names, own)))
        {
            let headings = headings(splitter, names, own);
            let Some(columns) = Columns::named(schema, &headings)? else {
                continue;
            };
            let (width, mut rows_start) = (headings.len(), start + line.len());
            if let Some((at, row)) = next_row(text, rows_start)
                && columns.are_units(&splitter.fields(row, own))?
            {
                rows_start = at + row.len();
            }
            let first_row = next_row(text, rows_start).map(|(_, row)| row);
            let fits = |&separator: &u8| {
                first_row.is_none_or(|row| {
                    let values = splitter.fields(row, separator);
                    values.len() == width && count_numbers(&values) >= 3
                })
            };
            let may_be_prose = is_comment(line) || own == b' ' && width > 4;
            let separator = [own].into_iter().chain(SEPARATORS).find(fits).or((!may_be_prose).then_some(own));
            if let Some(separator) = separator {
                return Ok(Some(Self { separator, columns, width, rows_start }));
            }
        }
        Ok(None)
    }
}

/// The first line from `start` on that is neither blank nor a comment, with its offset.
fn next_row(text: &str, start: usize) -> Option<(usize, &str)> {
    let is_row = |(_, line): &(usize, &str)| !is_comment(line) && !line.trim().is_empty();
    lines(&text[start..]).find(is_row).map(|(at, line)| (start + at, line))
}

/// A unit in brackets belongs to the name before it, even where spaces separate the names.
fn headings(splitter: &Splitter, line: &str, separator: u8) -> Vec<String> {
    let mut headings: Vec<String> = Vec::new();
    for field in splitter.fields(line, separator) {
        match headings.last_mut() {
            Some(name) if separator == b' ' && field.starts_with(['(', '[']) => name.push_str(&field),
            _ => headings.push(field),
        }
    }
    headings
}

/// Whether a line above unnamed columns could be a header with unknown names, or a damaged row.
fn may_belong_to_table(splitter: &Splitter, line: &str, separator: u8, width: usize) -> bool {
    let cells = splitter.fields(uncommented(line), separator);
    let words = uncommented(line).split(SEPARATORS.map(char::from)).map(|word| word.trim().to_lowercase());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let names_axes = |names: &[String]| {
        names[0].contains('x')
            && names[1] == names[0].replace('x', "y")
            && names[2] == names[0].replace('x', "z")
    };
    // With the axes last, the first of four columns may be an id.
    let axes = words.windows(3).position(names_axes);
    if axes.is_some_and(|first| words.len() == width || width == 4 && first > 0 && first + 3 == words.len()) {
        return true;
    }
    if is_comment(line) {
        return separator != b' ' && cells.len() == width && count_numbers(&cells) == 0;
    }
    let numbers = count_numbers(&words);
    cells.len() == width || count_numbers(&cells) >= 2 || numbers >= 2 && 2 * numbers > words.len()
}

/// Refuses to skip a line before `end` that is `suspect`.
fn refuse_titles(
    schema: Schema,
    text: &str,
    end: usize,
    suspect: impl Fn(&str) -> bool,
) -> Result<(), Fault> {
    let first = lines(&text[..end]).find(|(_, line)| suspect(line));
    first.map_or(Ok(()), |(start, line)| Err(not_a_header(schema, text, start, line)))
}

fn not_a_header(schema: Schema, text: &str, start: usize, line: &str) -> Fault {
    let line = text::excerpt(line.trim());
    Fault::new(format!(
        "{line:?} is neither a header with the columns {} nor a row of the table",
        schema.listed()
    ))
    .on_line(line_at(text, start))
}

fn count_numbers(fields: &[String]) -> usize {
    fields.iter().filter(|field| text::is_number(field)).count()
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
