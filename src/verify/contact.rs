//! Compares contacts or crossings, row by row.

use super::difference::{Difference, Mismatch};
use super::geometry::{Pair, Simplex};
use super::{ABSOLUTE_TOLERANCE, FEATURE_TOLERANCE};
use crate::query::contacts::{Contact, ContactQuery, Contacts};
use crate::scene::Scene;
use crate::types::{ContactKind, Result};

/// The tolerance of docs/library.md for two particles, relative to their radii plus the margin.
const SPHERE_TOLERANCE: f64 = 2e-6;

/// Compares two results of [`Scene::contacts`] or [`Scene::sample`]. `scene` is that of either.
///
/// # Errors
/// If a contact is with an OBB, or names a feature that the scene does not have.
#[doc(alias("compare", "cross-check"))]
pub fn contacts(scene: &Scene, query: &ContactQuery, results: [&Contacts; 2]) -> Result<Option<Difference>> {
    let lengths = results.map(Contacts::len);
    for row in 0..lengths[0].max(lengths[1]) {
        let contacts = results.map(|result| result.get(row));
        if !matches!(&contacts, [Some(ours), Some(theirs)] if agree(scene, query.margin, ours, theirs)?) {
            return Ok(Some(Difference(Mismatch::Row { row, lengths, contacts })));
        }
    }
    let estimates = results.map(Contacts::estimate);
    Ok((estimates[0] != estimates[1]).then_some(Difference(Mismatch::Estimates { estimates })))
}

/// Compares two results of [`Scene::crossings`]. `scene` is that of either.
///
/// # Errors
/// If a crossing names a feature that the scene does not have.
#[doc(alias = "intersections")]
pub fn crossings(scene: &Scene, results: [&Contacts; 2]) -> Result<Option<Difference>> {
    contacts(scene, &ContactQuery::new(), results)
}

fn agree(scene: &Scene, margin: f32, ours: &Contact, theirs: &Contact) -> Result<bool> {
    let outline = |contact: &Contact| (contact.id(), contact.a(), contact.b(), contact.weights().is_some());
    let sample_weights = ours.sample_weight().zip(theirs.sample_weight());
    if outline(ours) != outline(theirs) || sample_weights.is_some_and(|(a, b)| a != b) {
        return Ok(false);
    }
    let pair = Pair::at(&Simplex::pair(scene, ours)?, 0.0);
    let contact_distance = pair.radius_sum + f64::from(margin);
    // Two backends may be off in opposite directions.
    let close = |a: f32, b: f32, tolerance: f64| f64::from(a - b).abs() <= 2.0 * tolerance;
    let gaps_agree = |tolerance| ours.gap().zip(theirs.gap()).is_none_or(|(a, b)| close(a, b, tolerance));
    if ours.kind() == ContactKind::VertexVertex {
        let mut normals = ours.normal().into_iter().flatten().zip(theirs.normal().into_iter().flatten());
        return Ok(gaps_agree(SPHERE_TOLERANCE * contact_distance + ABSOLUTE_TOLERANCE)
            && normals.all(|(a, b)| close(a, b, SPHERE_TOLERANCE)));
    }
    // Parallel features have many closest points, so each backend's need only fit its own gap.
    let tolerance = FEATURE_TOLERANCE * (pair.size() + contact_distance) + ABSOLUTE_TOLERANCE;
    Ok(gaps_agree(tolerance) && [ours, theirs].iter().all(|own| pair.is_consistent_with(own, tolerance)))
}
