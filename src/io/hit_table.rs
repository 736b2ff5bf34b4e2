//! Writes a table of hits.

use std::io::{self, Write};

use super::table::{CellType, Table, TableFormat};
use crate::Hits;

pub(super) fn write(format: TableFormat, hits: &Hits, out: &mut impl Write) -> io::Result<()> {
    let integers = ["ray", "body", "index"].map(|name| (name, CellType::Integer));
    let floats = ["distance", "x", "y", "z", "nx", "ny", "nz"].map(|name| (name, CellType::Float));
    let table = Table { format, columns: [&integers[..], &floats].concat(), plain: false };
    out.write_all(&table.header(hits.len() as u64)?)?;
    table.write_rows(out, hits.len(), |index, row| {
        let hit = hits.get(index).expect("a row for each hit");
        row.integer(hit.query() as i32);
        row.integer(hit.feature().body().index() as i32);
        row.integer(hit.feature().index() as i32);
        row.floats(&[hit.distance()]);
        row.floats([hit.point(), hit.normal()].as_flattened());
    })
}
