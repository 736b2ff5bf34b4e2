//! Cuts or repeats a user's body to a size, without scaling it.

use tangency::glam::Vec3;
use tangency::{BodyData, BodyKind, Mesh, Particles, Strands};

use crate::failure::Failure;

/// Its triangles, or else its segments, or else its particles.
pub fn size_of(body: &BodyData) -> usize {
    match body.kind() {
        BodyKind::Particles => body.positions().len(),
        BodyKind::Strands => body.segments().len(),
        _ => body.triangles().len(),
    }
}

/// The AABB without outliers, which lie further from the bulk than the bulk is wide.
pub fn bounds(positions: &[[f32; 3]]) -> Result<[Vec3; 2], Failure> {
    let mut sorted = [(); 3].map(|()| Vec::new());
    for (axis, values) in sorted.iter_mut().enumerate() {
        *values = try_collect(positions.iter().map(|position| position[axis]))?;
        values.sort_unstable_by(f32::total_cmp);
    }
    let at = |rank: usize| Vec3::from(sorted.each_ref().map(|values| values[rank]));
    let (lower, upper) = (at(positions.len() / 100), at(positions.len() - 1 - positions.len() / 100));
    let width = (upper - lower).max_element();
    let bulk = positions
        .iter()
        .map(|&at| Vec3::from(at))
        .filter(|&at| (lower - at).max(at - upper).max_element() <= width);
    Ok(bulk.fold([lower, upper], |[lower, upper], at| [lower.min(at), upper.max(at)]))
}

/// As `collect`, with an error where that would abort.
pub fn try_collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Failure> {
    let mut collected = Vec::new();
    collected.try_reserve_exact(values.len())?;
    collected.extend(values);
    Ok(collected)
}

/// Whole copies lie apart, and the rest is the part around the body's middle. `positions` take the place of its own,
/// and `gap` is how far its features reach.
pub fn resized(body: &BodyData, positions: &[[f32; 3]], size: usize, gap: f32) -> Result<BodyData, Failure> {
    let (own, [lower, upper]) = (size_of(body), bounds(body.positions())?);
    if size == own && body.kind() == BodyKind::Mesh {
        return Ok(BodyData::new(Mesh::new(positions, body.triangles()).segments(body.segments()))?);
    }
    let corners = |element: usize| match body.kind() {
        BodyKind::Particles => [element as u32; 3],
        BodyKind::Strands => [0, 1, 1].map(|end| body.segments()[element][end]),
        _ => body.triangles()[element],
    };
    let place = |element: usize| Vec3::from(body.positions()[corners(element)[0] as usize]);
    let mut central: Vec<_> = (0..own).collect();
    let middle = Vec3::from([0, 1, 2].map(|axis| {
        place(*central.select_nth_unstable_by(own / 2, |&a, &b| place(a)[axis].total_cmp(&place(b)[axis])).1)
            [axis]
    }));
    central.sort_by_cached_key(|&element| ((place(element) - middle).abs().max_element().to_bits(), element));
    central.truncate(size % own);
    central.sort_unstable();

    let copies = size.div_ceil(own);
    let (side, pitch) =
        ((copies as f64).cbrt().ceil() as usize, 1.1 * (upper - lower).max_element() + 4.0 * gap);
    let (mut vertices, mut radii, mut elements) = (Vec::new(), Vec::new(), Vec::new());
    let max_vertices = copies.saturating_mul(positions.len());
    vertices.try_reserve_exact(max_vertices)?;
    radii.try_reserve_exact(if body.radii().is_some() { max_vertices } else { 0 })?;
    elements.try_reserve_exact(size)?;
    for copy in 0..copies {
        let shift = Vec3::from([1, side, side * side].map(|step| (copy / step % side) as f32)) * pitch;
        let kept = if copy < size / own { (0..own).collect() } else { std::mem::take(&mut central) };
        let mut is_used = vec![false; positions.len()];
        kept.iter().flat_map(|&element| corners(element)).for_each(|vertex| is_used[vertex as usize] = true);
        let mut numbers = Vec::new();
        for (vertex, is_used) in is_used.into_iter().enumerate() {
            numbers.push(vertices.len() as u32);
            if is_used {
                vertices.push((Vec3::from(positions[vertex]) + shift).into());
                radii.extend(body.radii().map(|radii| radii[vertex]));
            }
        }
        elements
            .extend(kept.into_iter().map(|element| corners(element).map(|vertex| numbers[vertex as usize])));
    }
    Ok(match body.kind() {
        BodyKind::Particles if radii.is_empty() => BodyData::new(Particles::new(&vertices)),
        BodyKind::Particles => BodyData::new(Particles::new(&vertices).radii(&radii)),
        BodyKind::Strands => {
            BodyData::new(Strands::new(&vertices, &try_collect(elements.iter().map(|&[a, b, _]| [a, b]))?))
        }
        _ => BodyData::new(Mesh::new(&vertices, &elements)),
    }?)
}
