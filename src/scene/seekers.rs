//! Checks a batch of casts or probes, and puts it in an order that keeps neighbours together.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::COPY_BLOCK;
use super::validate::{self, AXES};
use crate::cpu::sort_into;
use crate::geometry::real::widen;
use crate::job::probing::Seeker;
use crate::{Element, Error, FeatureKind, MAX_COORDINATE, OrientedBox, Result, memory};

/// Beyond any two points in range.
const UNLIMITED: f32 = 8.0 * MAX_COORDINATE;
/// Fewer than this share too little of the tree to gain from an order.
const FEWEST_SORTED: usize = 1 << 12;
/// A key has so many bits for each axis of the origin, and for each of the direction.
const PLACE_BITS: u32 = 4;
const WAY_BITS: u32 = 3;

/// `given` makes the seeker of each place below `count`. `worlds` are the scene's, in order.
pub(super) fn load(
    seekers: &mut Vec<Seeker>,
    count: usize,
    given: impl Fn(usize) -> Seeker + Sync,
    are_cast: bool,
    worlds: &[u32],
) -> Result<()> {
    if u32::try_from(count).is_err() {
        return Err(Error::TooLarge { what: "queries", needed: count as u64, limit: u32::MAX.into() });
    }
    let order = order(count, &given, are_cast)?;
    memory::resize_for_overwrite(seekers, count)?;
    seekers.par_chunks_mut(COPY_BLOCK).zip(order.par_chunks(COPY_BLOCK)).for_each(|(seekers, order)| {
        // A loop that does nothing but fetch keeps many cache misses in flight.
        for (seekers, order) in seekers.chunks_mut(256).zip(order.chunks(256)) {
            seekers
                .iter_mut()
                .zip(order)
                .for_each(|(seeker, &[_, query])| *seeker = Seeker { query, ..given(query as usize) });
            seekers.iter_mut().for_each(|seeker| ready(seeker, are_cast, worlds));
        }
    });
    Ok(())
}

fn ready(seeker: &mut Seeker, is_cast: bool, worlds: &[u32]) {
    if is_cast {
        seeker.way = widen(seeker.direction()).normalize().as_vec3().extend(0.0).into();
    }
    seeker.reach = seeker.reach.abs().min(UNLIMITED);
    (seeker.world, seeker.mask) =
        worlds.binary_search(&seeker.world).map_or((0, 0), |world| (world as u32, seeker.mask));
}

/// Each seeker's key and place, if they are all valid.
fn order(count: usize, given: &(impl Fn(usize) -> Seeker + Sync), are_cast: bool) -> Result<Vec<[u32; 2]>> {
    let origins = (0..count).step_by(count / 61 + 1).map(|place| Vec3::from(given(place).origin));
    let (lower, upper) =
        origins.fold((Vec3::MAX, Vec3::MIN), |(lower, upper), at| (lower.min(at), upper.max(at)));
    let scale = (1 << PLACE_BITS) as f32 / (upper - lower).max_element();
    let mut keyed = Vec::new();
    memory::resize_for_overwrite(&mut keyed, count)?;
    let checks = keyed.par_chunks_mut(COPY_BLOCK).enumerate().map(|(block, keyed)| {
        keyed.iter_mut().zip(block * COPY_BLOCK..).try_for_each(|(keyed, index)| {
            let seeker = given(index);
            *keyed =
                [key((Vec3::from(seeker.origin) - lower) * scale, seeker.direction().into()), index as u32];
            if is_plain(&seeker, are_cast) {
                Ok(())
            } else {
                check(&seeker, Element::Query { index }, are_cast)
            }
        })
    });
    checks.find_first(Result::is_err).transpose()?;
    if count < FEWEST_SORTED {
        return Ok(keyed);
    }
    let (mut sorted, parts) = (Vec::new(), keyed.chunks(COPY_BLOCK).collect::<Vec<_>>());
    memory::resize_for_overwrite(&mut sorted, count)?;
    sort_into(&parts, &mut sorted, 3 * (PLACE_BITS + WAY_BITS), &|&[key, _]| key.into())?;
    Ok(sorted)
}

/// A Morton code of the origin's cell, with that of the direction put in before its last level.
fn key(place: Vec3, way: Vec3) -> u32 {
    let code = |cell: Vec3, bits: u32| {
        let cell = cell.as_uvec3().min(UVec3::splat((1 << bits) - 1));
        let cell = (cell | cell << 4u32) & 0o0303u32;
        ((cell | cell << 2u32) & 0o1111u32).dot(UVec3::new(4, 2, 1))
    };
    let way = (way / way.abs().max_element() + 1.0) * (1 << (WAY_BITS - 1)) as f32;
    let (place, way) = (code(place, PLACE_BITS), code(way, WAY_BITS));
    (place >> 3) << (3 * WAY_BITS + 3) | (way >> 3) << 6 | (place & 7) << 3 | way & 7
}

/// A quick test that most valid seekers pass, and no other.
fn is_plain(seeker: &Seeker, is_cast: bool) -> bool {
    let [origin, other, way] = [seeker.origin, seeker.other, seeker.direction()]
        .map(|vector| Vec3::from(vector).abs().element_sum());
    let has_way = if is_cast { way > 0.0 } else { seeker.kind != FeatureKind::Box as u32 };
    has_way
        & (origin + other + way + seeker.radius < MAX_COORDINATE)
        & (seeker.radius >= 0.0)
        & (seeker.reach >= 0.0)
}

fn check(seeker: &Seeker, element: Element, is_cast: bool) -> Result<()> {
    if is_cast && widen(seeker.direction()).try_normalize().is_none() {
        return Err(Error::InvalidDirection { element });
    }
    if seeker.kind == FeatureKind::Box as u32 {
        validate::oriented_box(element, &OrientedBox::new(seeker.origin, seeker.other).rotation(seeker.way))?;
    }
    validate::point(element, AXES, seeker.origin)?;
    validate::point(element, AXES, seeker.other)?;
    validate::length(element, "radius", seeker.radius)?;
    validate::length(element, "reach", seeker.reach.clamp(f32::MIN, MAX_COORDINATE))
}
