//! Compares the hits of ray and shape casts, allowing for grazes.
//!
//! A hit that only one backend has is a graze if, on that backend, a cast that is shifted sideways by the tolerance
//! misses the feature.

use glam::Vec3;

use super::FEATURE_TOLERANCE;
use super::difference::{Difference, Mismatch};
use super::geometry::Simplex;
use crate::job::cast::HitMode;
use crate::query::cast::{Cast, Hit, HitQuery, Hits};
use crate::scene::Scene;
use crate::types::{Error, FeatureKind, Result};

/// How many shifted copies of a cast lie in a ring around it.
const SHIFTS: usize = 8;

/// Compares two results of [`Scene::cast`], each with the scene that gave it, in which it may cast again.
/// With [`HitQuery::any`] the same casts must hit something.
///
/// # Errors
/// If a hit is on an OBB or is not of these casts and scenes, or casting again fails.
#[doc(alias("raycast", "shape cast"))]
pub fn casts(
    casts: &[Cast],
    query: &HitQuery,
    results: [(&mut Scene, &Hits); 2],
) -> Result<Option<Difference>> {
    let others = [results[1].1, results[0].1];
    for ((scene, ours), theirs) in results.into_iter().zip(others) {
        let (mut unmatched, mut shifted) = (Vec::new(), Vec::new());
        for hit in ours {
            let checked = CheckedHit::new(scene, casts, hit)?;
            if !checked.has_match(theirs, query.mode) {
                unmatched.push(hit);
                shifted.extend(checked.shifted_casts());
            }
        }
        let again = scene.cast(&shifted, &HitQuery::all())?;
        let is_no_graze = |&(index, hit): &(usize, Hit)| {
            (SHIFTS * index..SHIFTS * (index + 1))
                .all(|cast| again.of(cast).any(|other| other.feature() == hit.feature()))
        };
        if let Some((_, hit)) = unmatched.into_iter().enumerate().find(is_no_graze) {
            return Ok(Some(Difference(Mismatch::Hit { hit })));
        }
    }
    Ok(None)
}

/// A hit with its cast and its tolerance.
struct CheckedHit<'a> {
    hit: Hit,
    cast: &'a Cast,
    /// Of unit length.
    direction: Vec3,
    /// How far the feature reaches from the point that was hit, plus the size of the shape that was cast.
    extent: f32,
    tolerance: f32,
}

impl<'a> CheckedHit<'a> {
    fn new(scene: &Scene, casts: &'a [Cast], hit: Hit) -> Result<Self> {
        let cast = casts
            .get(hit.query())
            .ok_or(Error::Unsupported { what: "verifying hits without their casts" })?;
        let (feature, shape) = (Simplex::of(scene, hit.feature())?, cast.query_shape());
        let reach = |corner| Vec3::from(corner).distance(hit.point().into()) + feature.radius;
        let shape_size = Vec3::from(shape.origin).distance(shape.other.into()) + shape.radius;
        let extent = feature.start.map(reach).into_iter().fold(0.0, f32::max) + shape_size;
        let direction = Vec3::from(cast.direction()).as_dvec3().normalize().as_vec3();
        let tolerance = FEATURE_TOLERANCE as f32 * (hit.distance() + extent);
        Ok(Self { hit, cast, direction, extent, tolerance })
    }

    /// Whether the same cast has a hit in `theirs` at this distance, measured along the normal.
    fn has_match(&self, theirs: &Hits, wanted: HitMode) -> bool {
        let (hit, slack) = (&self.hit, 2.0 * self.tolerance);
        let cosine = Vec3::from(hit.normal()).dot(self.direction).abs();
        let lag = |other: &Hit| (other.distance() - hit.distance()) * cosine;
        // An earlier first hit counts as a match here, and is checked when the sides change places.
        let is_before = |other: &Hit| {
            other.query() < hit.query()
                || wanted == HitMode::All && other.query() == hit.query() && lag(other) < -slack
        };
        first_not(theirs, is_before).is_some_and(|other| {
            other.query() == hit.query() && (wanted == HitMode::Any || lag(&other) <= slack)
        })
    }

    /// They cover only the stretch around the feature, or each would hit all that the cast does.
    fn shifted_casts(&self) -> [Cast; SHIFTS] {
        let Self { hit, cast, direction, extent, tolerance } = *self;
        let lead = hit.distance().min(2.0 * (extent + tolerance));
        let start =
            Vec3::from(cast.origin()).as_dvec3() + direction.as_dvec3() * f64::from(hit.distance() - lead);
        let (start, (tangent, bitangent)) = (start.as_vec3(), direction.any_orthonormal_pair());
        // A smaller shift would be rounded away.
        let shift = 2.0 * tolerance.max(start.abs().max_element() * f32::EPSILON);
        std::array::from_fn(|step| {
            let (sine, cosine) = (step as f32 * std::f32::consts::TAU / SHIFTS as f32).sin_cos();
            starting_at(cast, start + (tangent * cosine + bitangent * sine) * shift).reach(2.0 * lead)
        })
    }
}

/// The same shape, direction and filters from another origin.
fn starting_at(cast: &Cast, origin: Vec3) -> Cast {
    let shape = cast.query_shape();
    let moved = if shape.kind == FeatureKind::Vertex as u32 {
        Cast::sphere(origin.into(), shape.radius, cast.direction())
    } else {
        let axis = Vec3::from(shape.other) - Vec3::from(shape.origin);
        Cast::capsule([origin.into(), (origin + axis).into()], shape.radius, cast.direction())
    };
    moved.mask(shape.mask).world(shape.world)
}

/// The first hit that is not `is_before`, by binary search: hits are sorted by cast and then by distance.
fn first_not(hits: &Hits, is_before: impl Fn(&Hit) -> bool) -> Option<Hit> {
    let (mut low, mut high) = (0, hits.len());
    while low < high {
        let middle = low.midpoint(high);
        if is_before(&hits.get(middle)?) { low = middle + 1 } else { high = middle }
    }
    hits.get(low)
}
