//! The columns of a table of contacts.

use std::sync::Arc;

use glam::DVec3;

use super::table::{CellType, Columns, Row, position_type};
use crate::bodies::BodyData;
use crate::query::contacts::{Contact, Contacts, Detail};
use crate::types::{Feature, FeatureKind};

/// For each body that has left vertices out, the indices that the others have in its file.
#[derive(Debug, Default)]
pub(super) struct SourceIndices(Vec<Option<Arc<Vec<u32>>>>);

impl SourceIndices {
    pub fn of<'a>(bodies: impl IntoIterator<Item = &'a BodyData>) -> Self {
        Self(bodies.into_iter().map(|body| body.source.indices.clone()).collect())
    }

    fn get(&self, feature: Feature, vertex: u32) -> i32 {
        let indices = self.0.get(feature.body().index()).and_then(Option::as_ref);
        *indices.and_then(|indices| indices.get(vertex as usize)).unwrap_or(&vertex) as i32
    }
}

/// What decides a result's columns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Contents {
    detail: Detail,
    has_impacts: bool,
    has_shifts: bool,
}

impl Contents {
    pub fn of(contacts: &Contacts) -> Self {
        Self { detail: contacts.detail, has_impacts: contacts.is_swept, has_shifts: contacts.lists_shifts }
    }
}

pub(super) fn columns(
    Contents { detail, has_impacts, has_shifts }: Contents,
    has_frames: bool,
    origin: DVec3,
) -> Columns {
    let mut columns = Columns::new();
    let mut add = |names: &'static str, cell| columns.extend(names.split(',').map(|name| (name, cell)));
    if has_frames {
        add("frame", CellType::Integer);
    }
    add("kind", CellType::Text);
    add("body_a,a,body_b,b", CellType::Integer);
    if detail != Detail::Nothing {
        if detail == Detail::Crossing {
            add("x,y,z", position_type(origin));
        } else {
            add("gap,nx,ny,nz", CellType::Float);
        }
        add("a0,a1,a2,b0,b1,b2", CellType::Integer);
        add("wa0,wa1,wa2,wb0,wb1,wb2", CellType::Float);
    }
    if has_impacts {
        add("toi", CellType::Float);
        add("status", CellType::Text);
    }
    if has_shifts {
        add("sx,sy,sz", CellType::Integer);
    }
    columns
}

pub(super) fn fill(
    row: &mut Row,
    contents: Contents,
    frame: Option<u32>,
    contact: &Contact,
    origin: DVec3,
    indices: &SourceIndices,
) {
    if let Some(frame) = frame {
        row.integer(frame as i32);
    }
    row.text(contact.kind().name(), contact.kind() as i32);
    for feature in [contact.a(), contact.b()] {
        row.integer(feature.body().index() as i32);
        row.integer(match feature.kind() {
            FeatureKind::Vertex => indices.get(feature, feature.index()),
            _ => feature.index() as i32,
        });
    }
    if let Some(weights) = contact.weights() {
        fill_geometry(row, contact, weights, origin, indices);
    }
    if let Some(impact) = contact.impact() {
        row.floats(&[impact.time()]);
        row.text(impact.status().name(), impact.status() as i32);
    }
    if let Some(shift) = contact.shift().filter(|_| contents.has_shifts) {
        shift.into_iter().for_each(|cells| row.integer(cells));
    }
}

fn fill_geometry(
    row: &mut Row,
    contact: &Contact,
    weights: [[f32; 3]; 2],
    origin: DVec3,
    indices: &SourceIndices,
) {
    match contact.gap().zip(contact.normal()) {
        Some((gap, [x, y, z])) => row.floats(&[gap, x, y, z]),
        None => row.position(contact.point().unwrap_or_default(), origin),
    }
    for feature in [contact.a(), contact.b()] {
        (0..3).for_each(|corner| {
            row.integer(feature.vertices().get(corner).map_or(-1, |&vertex| indices.get(feature, vertex)))
        });
    }
    row.floats(weights.as_flattened());
}
