//! Contacts with solid meshes: one that leads out for each vertex inside, in place of those that would hold it in.

use std::collections::HashSet;

use glam::DVec3;
use rayon::prelude::*;

use super::exits::Exit;
use super::{Inclusion, Solids};
use crate::geometry::distance::barycentric::pair_weights;
use crate::geometry::distance::exact::pair_in_f64;
use crate::geometry::distance::features::LocalFrame;
use crate::job::{ExactTests, Found, Output, check_limit};
use crate::types::{ContactGeometry, ContactKey, ContactKind, FeatureKind, Result, memory};

/// Rounding a point to `f32` moves it by less than this share of its largest coordinate.
const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// `found` has the contacts of the meshes as surfaces.
pub(crate) async fn add(mut solids: Solids, mut found: Found, margin: f32, output: Output) -> Result<Found> {
    let inside = solids.vertices_inside().await?;
    let exits = solids.exits(&inside).await?;
    let scene = solids.snapshot.scene.clone();
    let key = |(inclusion, exit): (&Inclusion, &Exit)| {
        ContactKey::new(ContactKind::VertexFace, inclusion.point, exit.face)
    };
    let inside: Vec<_> = inside.iter().zip(&exits).filter(|&pair| scene.tables.allows(key(pair))).collect();
    let vertices: HashSet<_> =
        inside.iter().map(|(inclusion, _)| (inclusion.point, inclusion.solid)).collect();

    let closest = (0..found.keys.len() as u32)
        .into_par_iter()
        .flat_map_iter(|place| closest_points(&solids, place, found.keys[place as usize]));
    let closest = closest.collect();
    let mut is_kept = Vec::new();
    memory::extend(&mut is_kept, std::iter::repeat_n(true, found.keys.len()))?;
    solids.keep_inside(closest).await?.iter().for_each(|inclusion| is_kept[inclusion.point as usize] = false);
    let is_of_vertex_inside = |key: ContactKey| {
        let solid =
            (key.kind() == ContactKind::VertexFace).then(|| solids.solid_of(FeatureKind::Face, key.b()));
        solid.flatten().is_some_and(|solid| vertices.contains(&(key.a(), solid)))
    };
    found.retain(|place, key| is_kept[place] && (vertices.is_empty() || !is_of_vertex_inside(key)));

    let (exact, kept) = (ExactTests::new(&scene, margin, &output), found.keys.len());
    for pair @ (inclusion, exit) in
        inside.into_iter().filter(|&pair| output.region.is_none() || exact.is_in_region(key(pair)))
    {
        let gap = -(exit.depth + exit.radius + f64::from(scene.vertices[inclusion.point as usize][3])) as f32;
        let geometry =
            ContactGeometry { normal: (-exit.outwards).as_vec3().into(), gap, barycentric: exit.barycentric };
        memory::extend(&mut found.keys, [key(pair)].into_iter())?;
        memory::extend(&mut found.geometry, output.geometry.then_some(geometry).into_iter())?;
    }
    check_limit(found.keys.len() as u64, output.limit)?;
    if output.ordered && found.keys.len() > kept {
        found.sort()?;
    }
    solids.finish(&mut found.stats);
    Ok(found)
}

/// The closest point of each edge or face in a contact with a solid mesh. If that is inside, the contact pushes it further in.
fn closest_points(solids: &Solids, place: u32, key: ContactKey) -> impl Iterator<Item = Inclusion> {
    let [a_kind, b_kind] = key.kind().features();
    let owners = [solids.solid_of(a_kind, key.a()), solids.solid_of(b_kind, key.b())];
    // The mesh that `a` may be inside of, and that `b` may.
    let around = match key.kind() {
        _ if owners[0] == owners[1] => [None; 2],
        ContactKind::EdgeEdge => [owners[1], owners[0]],
        ContactKind::VertexFace => [None, owners[0]],
        _ => [None; 2],
    };
    let points = (around != [None; 2]).then(|| {
        let pair = pair_in_f64(solids.snapshot.scene.corners(key));
        let [of_a, of_b] =
            pair_weights(key.kind(), LocalFrame::new(&pair, 0.0).closest(key.kind()).barycentric);
        let [a0, a1, b0, b1, b2] = pair.corners.map(DVec3::from);
        [a0 * of_a[0] + a1 * of_a[1], b0 * of_b[0] + b1 * of_b[1] + b2 * of_b[2]]
    });
    // Features that all but touch have no side.
    let points = points.filter(|[a, b]| a.distance(*b) > ROUNDING * a.abs().max_element());
    (0..2).filter_map(move |side| {
        Some(Inclusion { point: place, solid: around[side]?, position: points?[side].as_vec3().into() })
    })
}
