//! The columns of a table of contacts.

use super::table::{CellType, Columns, Row};
use crate::Contact;
use crate::query::Detail;

pub(super) fn columns(detail: Detail, has_frames: bool) -> Columns {
    let mut columns = Columns::new();
    let mut add = |names: &'static str, cell| columns.extend(names.split(',').map(|name| (name, cell)));
    if has_frames {
        add("frame", CellType::Integer);
    }
    add("kind", CellType::Text);
    add("body_a,a,body_b,b", CellType::Integer);
    if detail != Detail::Nothing {
        add(if detail == Detail::Crossing { "x,y,z" } else { "gap,nx,ny,nz" }, CellType::Float);
        add("a0,a1,a2,b0,b1,b2", CellType::Integer);
        add("wa0,wa1,wa2,wb0,wb1,wb2", CellType::Float);
    }
    columns
}

pub(super) fn fill(row: &mut Row, frame: Option<u32>, contact: &Contact) {
    let features = [contact.a(), contact.b()];
    if let Some(frame) = frame {
        row.integer(frame as i32);
    }
    row.text(contact.kind().name());
    for feature in features {
        row.integer(feature.body().index() as i32);
        row.integer(feature.index() as i32);
    }
    let Some(weights) = contact.weights() else {
        return;
    };
    row.floats(contact.gap().as_slice());
    row.floats(contact.normal().or(contact.point()).as_slice().as_flattened());
    for feature in features {
        (0..3).for_each(|corner| {
            row.integer(feature.vertices().get(corner).map_or(-1, |&vertex| vertex as i32))
        });
    }
    row.floats(weights.as_flattened());
}
