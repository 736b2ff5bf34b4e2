//! Contacts with solid meshes: those that lead out, in place of those that would hold a feature in.

use std::collections::{HashMap, HashSet};

use glam::DVec3;
use rayon::prelude::*;

use super::exits::Exit;
use super::{Inclusion, Solids};
use crate::geometry::distance::barycentric::pair_weights;
use crate::geometry::distance::exact::pair_in_f64;
use crate::geometry::distance::features::LocalFrame;
use crate::job::{ExactTests, Found, Input, Output, check_limit};
use crate::types::{ContactGeometry, ContactKey, ContactKind, FeatureKind, Result, memory};

/// Rounding a point to `f32` moves it by less than this share of its largest coordinate.
const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// Each vertex that is inside a solid mesh, with that mesh.
type VerticesInside = HashSet<(u32, u32)>;

/// `found` has the contacts of the meshes as surfaces.
pub(crate) async fn add(mut solids: Solids, mut found: Found, margin: f32, output: Output) -> Result<Found> {
    let inside = solids.vertices_inside().await?;
    let exits = solids.exits(&inside).await?;
    let scene = solids.snapshot.scene.clone();
    let key = |(inclusion, exit): (&Inclusion, &Exit)| {
        ContactKey::new(ContactKind::VertexFace, inclusion.point, exit.face)
    };
    let inside: Vec<_> = inside.iter().zip(&exits).filter(|&pair| scene.tables.allows(key(pair))).collect();
    let vertices = inside.iter().map(|(inclusion, _)| (inclusion.point, inclusion.solid)).collect();
    release(&mut solids, &mut found, &vertices).await?;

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

/// Drops or reverses the contacts whose closest point is inside, since they would push it further in.
async fn release(solids: &mut Solids, found: &mut Found, vertices: &VerticesInside) -> Result<()> {
    let points = found
        .keys
        .par_iter()
        .enumerate()
        .flat_map_iter(|(place, &key)| points_to_test(solids, place as u32, key));
    let held_in = solids.keep_inside(points.collect()).await?;
    let mut is_kept = Vec::new();
    memory::extend(&mut is_kept, std::iter::repeat_n(true, found.keys.len()))?;
    held_in.iter().for_each(|inclusion| is_kept[inclusion.point as usize] = false);
    for (place, depth) in reversible(solids, &found.keys, &held_in, vertices) {
        is_kept[place] = true;
        if let Some(geometry) = found.geometry.get_mut(place) {
            (geometry.normal, geometry.gap) = (geometry.normal.map(|along| -along), -depth as f32);
        }
    }
    let is_of_vertex_inside = |key: ContactKey| {
        let solid =
            (key.kind() == ContactKind::VertexFace).then(|| solids.solid_of(FeatureKind::Face, key.b()));
        solid.flatten().is_some_and(|solid| vertices.contains(&(key.a(), solid)))
    };
    found.retain(|place, key| is_kept[place] && (vertices.is_empty() || !is_of_vertex_inside(key)));
    Ok(())
}

/// The places and depths of the contacts that lead out when reversed: a mesh's corner or edge has passed through a face or an edge
/// none of whose vertices is inside. Those that push against their feature's shallowest are with the mesh's far side.
fn reversible(
    solids: &Solids,
    keys: &[ContactKey],
    held_in: &[Inclusion],
    vertices: &VerticesInside,
) -> HashMap<usize, f64> {
    struct Push {
        key: ContactKey,
        place: u32,
        direction: DVec3,
        depth: f64,
    }
    let mut by_feature = HashMap::<_, Vec<_>>::new();
    let mut is_refused = HashSet::new();
    for &Inclusion { point: place, solid, .. } in held_in {
        let key = keys[place as usize];
        let side = usize::from(solids.solid_of(key.kind().features()[0], key.a()) == Some(solid));
        let (kind, id) = (key.kind().features()[side], [key.a(), key.b()][side]);
        let closest = ClosestPoints::new(&solids.snapshot.scene, key);
        let mut own = solids.numbering().vertices(kind, id);
        if !closest.are_interior || own.any(|vertex| vertices.contains(&(vertex as u32, solid))) {
            is_refused.insert(place);
            continue;
        }
        let direction = closest.points[1 - side] - closest.points[side];
        let push = Push { key, place, direction, depth: direction.length() + closest.radii };
        by_feature.entry((kind, id, solid)).or_default().push(push);
    }
    for pushes in by_feature.values_mut() {
        pushes.sort_unstable_by(|a, b| a.depth.total_cmp(&b.depth).then(a.key.cmp(&b.key)));
        is_refused.extend(
            pushes
                .iter()
                .filter(|push| push.direction.dot(pushes[0].direction) <= 0.0)
                .map(|push| push.place),
        );
    }
    let all = by_feature.into_values().flatten().filter(|push| !is_refused.contains(&push.place));
    // Where each feature is inside the other's mesh, the contact comes twice.
    all.map(|push| (push.place as usize, push.depth)).collect()
}

struct ClosestPoints {
    points: [DVec3; 2],
    /// Whether neither is on its feature's border.
    are_interior: bool,
    radii: f64,
}

impl ClosestPoints {
    fn new(scene: &Input, key: ContactKey) -> Self {
        let pair = pair_in_f64(scene.corners(key));
        let weights @ [of_a, of_b] =
            pair_weights(key.kind(), LocalFrame::new(&pair, 0.0).closest(key.kind()).barycentric);
        let [a0, a1, b0, b1, b2] = pair.corners.map(DVec3::from);
        let mut features = key.kind().features().into_iter().zip(weights);
        Self {
            points: [a0 * of_a[0] + a1 * of_a[1], b0 * of_b[0] + b1 * of_b[1] + b2 * of_b[2]],
            are_interior: features
                .all(|(kind, weights)| weights[..kind.vertex_count()].iter().all(|&weight| weight > 1e-12)),
            radii: pair.radii,
        }
    }
}

/// The closest point of each edge or face in a contact with a solid mesh.
fn points_to_test(solids: &Solids, place: u32, key: ContactKey) -> impl Iterator<Item = Inclusion> + use<> {
    let [a_kind, b_kind] = key.kind().features();
    let owners = [solids.solid_of(a_kind, key.a()), solids.solid_of(b_kind, key.b())];
    // The mesh that `a` may be inside of, and that `b` may.
    let around = match key.kind() {
        _ if owners[0] == owners[1] => [None; 2],
        ContactKind::EdgeEdge => [owners[1], owners[0]],
        ContactKind::VertexFace => [None, owners[0]],
        _ => [None; 2],
    };
    let points = (around != [None; 2]).then(|| ClosestPoints::new(&solids.snapshot.scene, key).points);
    // Features that all but touch have no side.
    let points = points.filter(|[a, b]| a.distance(*b) > ROUNDING * a.abs().max_element());
    (0..2).filter_map(move |side| {
        Some(Inclusion { point: place, solid: around[side]?, position: points?[side].as_vec3().into() })
    })
}
