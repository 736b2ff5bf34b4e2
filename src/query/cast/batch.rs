//! Checks a batch of casts or probes, and puts it in an order that keeps neighbours together.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use crate::bodies::validate::{self, AXES};
use crate::bodies::{COPY_BLOCK, OrientedBox};
use crate::cpu::{sort_into, spread};
use crate::geometry::real::widen;
use crate::job::cast::{MIN_SORTED, PackedRay, QueryShape, UNLIMITED};
use crate::types::{Element, Error, FeatureKind, MAX_COORDINATE, Result, memory};

/// A key has so many bits for each axis of the origin, and for each of the direction.
const PLACE_BITS: u32 = 4;
const DIRECTION_BITS: u32 = 3;

/// `given` makes the query shape of each place below `count`. `worlds` are the scene's, in order.
pub(crate) fn load(
    query_shapes: &mut Vec<QueryShape>,
    count: usize,
    given: impl Fn(usize) -> QueryShape + Sync,
    is_cast: bool,
    worlds: &[u32],
) -> Result<()> {
    load_with(query_shapes, count, given, is_cast, |query_shape| ready(query_shape, is_cast, worlds))
}

/// As [`load`], for rays that need no order. Returns their world, unless some are not plain rays of one world.
pub(super) fn pack_rays(
    rays: &mut Vec<PackedRay>,
    count: usize,
    given: impl Fn(usize) -> QueryShape + Sync,
    worlds: &[u32],
) -> Result<Option<u32>> {
    check_count(count)?;
    let world = given(0).world;
    let Some(rank) = worlds.binary_search(&world).ok().filter(|_| given(0).is_thin()) else {
        return Ok(None);
    };
    memory::resize_for_overwrite(rays, count)?;
    let are_plain = rays.par_chunks_mut(COPY_BLOCK).enumerate().all(|(block, rays)| {
        rays.iter_mut().zip(block * COPY_BLOCK..).fold(true, |are_plain, (ray, index)| {
            let own @ QueryShape { origin, mask, .. } = given(index);
            *ray =
                PackedRay { origin, reach: finite_reach(&own), direction: unit_direction(&own).into(), mask };
            are_plain & own.is_thin() & (own.world == world) & is_plain(&own, true)
        })
    });
    Ok(are_plain.then_some(rank as u32))
}

/// Points and spheres in the same order, with their worlds as given.
pub(crate) fn sorted_points(
    count: usize,
    given: impl Fn(usize) -> QueryShape + Sync,
) -> Result<Vec<QueryShape>> {
    let mut query_shapes = Vec::new();
    check_points(count, &given)?;
    load_with(&mut query_shapes, count, given, false, |_| ())?;
    Ok(query_shapes)
}

fn load_with(
    query_shapes: &mut Vec<QueryShape>,
    count: usize,
    given: impl Fn(usize) -> QueryShape + Sync,
    is_cast: bool,
    finish: impl Fn(&mut QueryShape) + Sync,
) -> Result<()> {
    check_count(count)?;
    let order = order(count, &given, is_cast)?;
    memory::resize_for_overwrite(query_shapes, count)?;
    query_shapes.par_chunks_mut(COPY_BLOCK).zip(order.par_chunks(COPY_BLOCK)).for_each(
        |(query_shapes, order)| {
            // A loop that does nothing but fetch keeps many cache misses in flight.
            for (query_shapes, order) in query_shapes.chunks_mut(256).zip(order.chunks(256)) {
                query_shapes.iter_mut().zip(order).for_each(|(query_shape, &[_, query])| {
                    *query_shape = QueryShape { query, ..given(query as usize) }
                });
                query_shapes.iter_mut().for_each(&finish);
            }
        },
    );
    Ok(())
}

/// For the queries that take only points and spheres.
pub(crate) fn check_points(count: usize, given: impl Fn(usize) -> QueryShape + Sync) -> Result<()> {
    check_count(count)?;
    let check_point = |index| match given(index) {
        query_shape if query_shape.kind != FeatureKind::Vertex as u32 => {
            Err(Error::Unsupported { what: "a capsule or a box, in a query that takes points and spheres," })
        }
        query_shape if is_plain(&query_shape, false) => Ok(()),
        query_shape => check(&query_shape, Element::Query { index }, false),
    };
    let blocks = (0..count).into_par_iter().step_by(COPY_BLOCK);
    let checks = blocks.map(|first| (first..count.min(first + COPY_BLOCK)).try_for_each(check_point));
    checks.find_first(Result::is_err).unwrap_or(Ok(()))
}

fn check_count(count: usize) -> Result<()> {
    if u32::try_from(count).is_err() {
        return Err(Error::TooLarge { what: "queries", needed: count as u64, limit: u32::MAX.into() });
    }
    Ok(())
}

#[inline]
fn unit_direction(query_shape: &QueryShape) -> Vec3 {
    let direction = widen(query_shape.direction());
    (direction * direction.length_recip()).as_vec3()
}

#[inline]
fn finite_reach(query_shape: &QueryShape) -> f32 {
    query_shape.reach.abs().min(UNLIMITED)
}

fn ready(query_shape: &mut QueryShape, is_cast: bool, worlds: &[u32]) {
    if is_cast {
        query_shape.direction = unit_direction(query_shape).extend(0.0).into();
    }
    query_shape.reach = finite_reach(query_shape);
    (query_shape.world, query_shape.mask) =
        worlds.binary_search(&query_shape.world).map_or((0, 0), |world| (world as u32, query_shape.mask));
}

/// Each query shape's key and place, if they are all valid.
fn order(
    count: usize,
    given: &(impl Fn(usize) -> QueryShape + Sync),
    is_cast: bool,
) -> Result<Vec<[u32; 2]>> {
    let origins = (0..count).step_by(count / 61 + 1).map(|place| Vec3::from(given(place).origin));
    let (lower, upper) =
        origins.fold((Vec3::MAX, Vec3::MIN), |(lower, upper), at| (lower.min(at), upper.max(at)));
    let scale = (1 << PLACE_BITS) as f32 / (upper - lower).max_element();
    let mut keyed = Vec::new();
    memory::resize_for_overwrite(&mut keyed, count)?;
    let checks = keyed.par_chunks_mut(COPY_BLOCK).enumerate().map(|(block, keyed)| {
        keyed.iter_mut().zip(block * COPY_BLOCK..).try_for_each(|(keyed, index)| {
            let query_shape = given(index);
            let place = (Vec3::from(query_shape.origin) - lower) * scale;
            let key =
                if is_cast { cast_key(place, query_shape.direction().into()) } else { probe_key(place) };
            *keyed = [key, index as u32];
            if is_plain(&query_shape, is_cast) {
                Ok(())
            } else {
                check(&query_shape, Element::Query { index }, is_cast)
            }
        })
    });
    checks.find_first(Result::is_err).transpose()?;
    if count < MIN_SORTED {
        return Ok(keyed);
    }
    let (mut sorted, parts) = (Vec::new(), keyed.chunks(COPY_BLOCK).collect::<Vec<_>>());
    memory::resize_for_overwrite(&mut sorted, count)?;
    sort_into(&parts, &mut sorted, 3 * (PLACE_BITS + DIRECTION_BITS), &|&[key, _]| key.into())?;
    Ok(sorted)
}

/// The Morton code of a cell, with so many bits to an axis.
#[inline]
fn code(cell: Vec3, bits: u32) -> u32 {
    let cell = cell.as_uvec3().min(UVec3::splat((1 << bits) - 1));
    spread(cell.x) << 2 | spread(cell.y) << 1 | spread(cell.z)
}

/// A probe has no direction, so its place takes those bits too.
fn probe_key(place: Vec3) -> u32 {
    code(place * (1 << DIRECTION_BITS) as f32, PLACE_BITS + DIRECTION_BITS)
}

/// A Morton code of the origin's cell, with that of the direction put in before its last level.
fn cast_key(place: Vec3, direction: Vec3) -> u32 {
    let direction = (direction / direction.abs().max_element() + 1.0) * (1 << (DIRECTION_BITS - 1)) as f32;
    let (place, direction) = (code(place, PLACE_BITS), code(direction, DIRECTION_BITS));
    (place >> 3) << (3 * DIRECTION_BITS + 3) | (direction >> 3) << 6 | (place & 7) << 3 | direction & 7
}

/// A quick test that most valid query shapes pass, and no other.
#[inline]
pub(super) fn is_plain(query_shape: &QueryShape, is_cast: bool) -> bool {
    let [origin, other, direction] = [query_shape.origin, query_shape.other, query_shape.direction()]
        .map(|vector| Vec3::from(vector).abs().element_sum());
    let has_direction = if is_cast { direction > 0.0 } else { query_shape.kind != FeatureKind::Box as u32 };
    has_direction
        & (origin + other + direction + query_shape.radius < MAX_COORDINATE)
        & (query_shape.radius >= 0.0)
        & (query_shape.reach >= 0.0)
}

fn check(query_shape: &QueryShape, element: Element, is_cast: bool) -> Result<()> {
    if is_cast && widen(query_shape.direction()).try_normalize().is_none() {
        return Err(Error::InvalidDirection { element });
    }
    if query_shape.kind == FeatureKind::Box as u32 {
        validate::oriented_box(
            element,
            &OrientedBox::new(query_shape.origin, query_shape.other).rotation(query_shape.direction),
        )?;
    }
    validate::point(element, AXES, query_shape.origin)?;
    validate::point(element, AXES, query_shape.other)?;
    validate::length(element, "radius", query_shape.radius)?;
    validate::length(element, "reach", query_shape.reach.clamp(f32::MIN, MAX_COORDINATE))
}
