//! Compares two sweeps (CCD), allowing for grazes.
//!
//! Where one backend reports a pair later than the other or not at all, it sweeps that pair again in isolation.
//! It must repeat its answer, and must be no later once both features are thicker by the tolerance.

use std::collections::BTreeMap;

use super::ABSOLUTE_TOLERANCE;
use super::difference::{Difference, Mismatch};
use super::geometry::{Pair, Simplex, periodic_box};
use crate::bodies::{Body, Filter, Mesh, Particles, Strands};
use crate::engine::Engine;
use crate::query::ccd::{SpeculativeQuery, SweepQuery};
use crate::query::contacts::{Contact, ContactQuery, Contacts};
use crate::scene::Scene;
use crate::types::{Error, ImpactStatus, Result};

/// The tolerance of docs/sweeps.md, relative to the pair's size.
const TOLERANCE: f64 = 3e-5;

/// A pair that one backend reported later than the other, or not at all.
struct LatePair {
    earlier: Contact,
    later: Option<Contact>,
    tolerance: f64,
}

/// Compares two results of [`Scene::sweep`], each with the engine that gave it. `scene` is that of either.
/// The safe steps of resting pairs are not compared.
///
/// # Errors
/// If a body rotates or has another [`Detection`](crate::Detection) than the default, a pair is with an OBB or
/// is not in the scene, or sweeping a pair again fails.
#[doc(alias("ccd", "toi"))]
pub fn sweeps(
    scene: &Scene,
    query: &SweepQuery,
    results: [(&Engine, &Contacts); 2],
) -> Result<Option<Difference>> {
    if !scene.bodies().all(|body| body.is_swept_linearly()) {
        return Err(Error::Unsupported {
            what: "verifying sweeps with rotation or other modes of detection",
        });
    }
    let mut pairs = BTreeMap::<_, [Option<Contact>; 2]>::new();
    for (side, (engine, contacts)) in results.into_iter().enumerate() {
        if !contacts.iter().map(|contact| contact.id()).is_sorted_by(|a, b| a < b) {
            return Ok(Some(Difference(Mismatch::Unordered { backend: engine.backend() })));
        }
        for contact in contacts {
            pairs.entry(contact.id()).or_default()[side] = Some(contact);
        }
    }
    let margin = query.contacts.margin;
    let mut late_pairs = [Vec::new(), Vec::new()];
    for both in pairs.into_values() {
        let late_side = usize::from(toi(both[0]) < toi(both[1]));
        let (earlier, later) = (both[1 - late_side].expect("one has the pair"), both[late_side]);
        let simplices = Simplex::pair(scene, &earlier)?;
        let [start, end] = [0.0, 1.0].map(|time| Pair::at(&simplices, time));
        let size = start.size().max(end.size()) + start.radius_sum + f64::from(margin);
        let tolerance = TOLERANCE * size + ABSOLUTE_TOLERANCE;
        let is_valid = |contact: Contact| {
            let is_near = contact.gap().is_none_or(|gap| f64::from(gap - margin) <= tolerance);
            Pair::at(&simplices, toi(Some(contact))).is_consistent_with(&contact, tolerance)
                && (is_near || status(Some(contact)) != Some(ImpactStatus::Hit))
        };
        if initial_state(both[0]) != initial_state(both[1]) || !both.into_iter().flatten().all(is_valid) {
            return Ok(Some(Difference(Mismatch::Impact { contacts: both })));
        }
        let delay = f64::from(toi(later) - toi(Some(earlier)));
        let is_close = later.is_some() && delay * start.relative_motion(&end) <= tolerance;
        if !is_close && status(Some(earlier)) != Some(ImpactStatus::Unresolved) {
            late_pairs[late_side].push(LatePair { earlier, later, tolerance });
        }
    }
    let mut sides = results.into_iter().zip(late_pairs);
    sides.find_map(|((engine, _), pairs)| resweep(scene, query, engine, &pairs).transpose()).transpose()
}

/// As [`sweeps`], for two results of [`Scene::speculative_contacts`].
///
/// # Errors
/// As there.
pub fn speculative_contacts(
    scene: &Scene,
    query: &SpeculativeQuery,
    results: [(&Engine, &Contacts); 2],
) -> Result<Option<Difference>> {
    sweeps(scene, &query.as_sweep(), results)
}

/// Sweeps each pair as it is and thickened, every copy in a world of its own. Returns the first that is no graze.
fn resweep(
    scene: &Scene,
    query: &SweepQuery,
    engine: &Engine,
    pairs: &[LatePair],
) -> Result<Option<Difference>> {
    let (mut isolated, is_periodic) = (engine.scene(), scene.is_periodic());
    let copies = pairs.iter().flat_map(|pair| [(pair.earlier, 0.0), (pair.earlier, pair.tolerance as f32)]);
    for (world, (contact, thickening)) in (0..).zip(copies) {
        let periodic = periodic_box(scene, &contact)?;
        isolated.set_world_periodic_box(world, periodic)?;
        for feature in [contact.a(), contact.b()] {
            let (Simplex { start, end, radius, .. }, count) =
                (Simplex::of(scene, feature)?, feature.vertices().len());
            let (start, end, radius) = (&start[..count], &end[..count], radius + thickening);
            let body: Body<'_> = match count {
                1 => Particles::new(start).radius(radius).into(),
                2 => Strands::new(start, &[[0, 1]]).radius(radius).into(),
                _ => Mesh::new(start, &[[0, 1, 2]]).radius(radius).into(),
            };
            // In a periodic scene the others are walls, and a particle would also meet its own images.
            let filter =
                Filter::new().world(world).fixed(is_periodic && count > 1).self_collision(!is_periodic);
            let id = isolated.add(body.filter(filter))?;
            isolated.set_motion(id, start, end)?;
        }
    }
    // The caller's limit on the rows does not apply to these copies.
    let contacts = ContactQuery::new().margin(query.contacts.margin).geometry(false);
    let mut again = vec![None; 2 * pairs.len()];
    for contact in &isolated.sweep(&SweepQuery { contacts, ..query.clone() })? {
        let copy = contact.a().body().index() / 2;
        if contact.shift().unwrap_or_default() == pairs[copy / 2].earlier.shift().unwrap_or_default() {
            again[copy] = Some(contact);
        }
    }
    let is_graze = |&(pair, &[plain, thickened]): &(&LatePair, &[Option<Contact>; 2])| {
        toi(plain) == toi(pair.later) && toi(thickened) <= toi(Some(pair.earlier))
    };
    let first = pairs.iter().zip(again.as_chunks().0).find(|pair| !is_graze(pair));
    Ok(first.map(|(pair, _)| Difference(Mismatch::Impact { contacts: [Some(pair.earlier), pair.later] })))
}

/// The time of impact: 0 for a speculative contact, and infinite for a pair that is not reported.
fn toi(contact: Option<Contact>) -> f32 {
    contact.map_or(f32::INFINITY, |contact| contact.impact().map_or(0.0, |impact| impact.time()))
}

fn status(contact: Option<Contact>) -> Option<ImpactStatus> {
    contact?.impact().map(|impact| impact.status())
}

/// Whether a pair starts in contact, and whether at distance zero. Both are decided exactly.
fn initial_state(contact: Option<Contact>) -> (bool, bool) {
    let is_stuck = contact.and_then(|contact| contact.impact()).is_some_and(|impact| impact.is_stuck());
    (status(contact) == Some(ImpactStatus::Touching), is_stuck)
}
