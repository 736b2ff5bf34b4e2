//! Writes a table of hits.

use std::io::{self, Seek, Write};

use glam::DVec3;

use super::table::{CellType, Table, TableFormat, position_type};
use crate::geometry::real::widen;
use crate::query::cast::Hits;

/// What the hits are of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HitsOf {
    Rays,
    /// Their distances are signed.
    Points,
}

pub(super) fn write(
    format: TableFormat,
    (hits, of): (&Hits, HitsOf),
    origin: DVec3,
    out: &mut (impl Write + Seek),
) -> io::Result<()> {
    let groups = [
        (if of == HitsOf::Rays { "ray,body,index" } else { "point,body,index" }, CellType::Integer),
        ("distance", CellType::Float),
        ("x,y,z", position_type(origin)),
        ("nx,ny,nz", CellType::Float),
    ];
    let columns = groups.into_iter().flat_map(|(names, cell)| names.split(',').map(move |name| (name, cell)));
    let table = Table { format, columns: columns.collect(), plain: false };
    out.write_all(&table.header(hits.len() as u64)?)?;
    table.write_rows(out, hits.len(), |index, row| {
        let hit = hits.get(index).expect("a row for each hit");
        row.integer(hit.query() as i32);
        row.integer(hit.feature().body().index() as i32);
        row.integer(hit.feature().index() as i32);
        row.floats(&[if of == HitsOf::Rays { hit.distance() } else { hit.signed_distance() }]);
        row.position(hit.point(), origin);
        row.floats(&hit.normal());
        row.point(|| origin + widen(hit.point()));
    })?;
    out.write_all(table.footer())
}
