//! How far each vertex may move in any direction, from the contacts alone (Chen et al., Offset Geometric Contact, 2025).

use std::ops::Range;

use glam::{Vec3, Vec4};

use crate::bodies::BodyStore;
use crate::bodies::boxes::CORNERS;
use crate::job::limit::{BOUND_SHARE, FLUSHED_GAP, GAP_TOLERANCE};
use crate::query::contacts::Contacts;
use crate::types::{Error, FeatureKind, Result, memory};

pub(crate) fn displacement_bounds(bodies: &BodyStore, contacts: &Contacts) -> Result<Vec<f32>> {
    let Some(((margin, altered), geometry)) = contacts.complete_at.zip(contacts.geometry()) else {
        return Err(Error::Unsupported {
            what: "bounding displacements by any but plain contacts with geometry (not surface, merged or sampled ones, or a region's)",
        });
    };
    if altered != bodies.altered() {
        return Err(Error::Unsupported {
            what: "bounding displacements by contacts from before the scene last changed",
        });
    }
    let (vertices, mut bounds) = (bodies.placed_vertices()?, Vec::new());
    // A pair that is no contact is further apart than the margin and both radii.
    memory::extend(&mut bounds, vertices.iter().map(|vertex| margin + 2.0 * vertex[3]))?;
    let position = |vertex: usize| Vec4::from(vertices[vertex]).truncate();
    for (key, geometry) in contacts.keys().iter().zip(geometry) {
        let sides =
            [0, 1].map(|side| vertices_of(contacts, key.kind().features()[side], [key.a(), key.b()][side]));
        let (mut size, mut distance) = (margin, geometry.gap);
        for side in sides.clone() {
            let first = side.clone().next().expect("a feature has a vertex");
            size +=
                side.map(|vertex| position(vertex) - position(first)).map(Vec3::length).fold(0.0, f32::max)
                    * 2.0;
            size += 2.0 * vertices[first][3];
            distance += vertices[first][3];
        }
        let tolerance = GAP_TOLERANCE * size + FLUSHED_GAP;
        // What is inside a solid already has nothing to cross but the way out.
        if distance >= -tolerance {
            sides
                .into_iter()
                .flatten()
                .for_each(|vertex| bounds[vertex] = bounds[vertex].min(distance - tolerance));
        }
    }
    for (vertex, bound) in bounds.iter_mut().enumerate() {
        // The caller's new position is rounded too.
        *bound = (BOUND_SHARE * *bound - f32::EPSILON * position(vertex).abs().max_element()).max(0.0);
    }
    Ok(bounds)
}

/// A box has its corners.
fn vertices_of(contacts: &Contacts, kind: FeatureKind, number: u32) -> impl Iterator<Item = usize> + Clone {
    let numbering = &contacts.numbering;
    let corners: Range<usize> = if kind == FeatureKind::Box {
        let body = &numbering.bodies()[numbering.owner(kind, number)];
        let first =
            body.numbers(FeatureKind::Vertex).start + CORNERS * (number as usize - body.numbers(kind).start);
        first..first + CORNERS
    } else {
        0..0
    };
    numbering.vertices(kind, number).chain(corners)
}
