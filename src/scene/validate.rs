//! Checks on input, made before anything is changed. Each reports the first element at fault.

use rayon::prelude::*;

use super::{Body, BodyKind, Radii};
use crate::geometry::aabb::Aabb;
use crate::query::sweep::MAX_RESTING_FRACTION;
use crate::{BodyId, Element, Error, MAX_COORDINATE, Result};

pub(super) const AXES: [&str; 3] = ["x", "y", "z"];

pub(super) fn body(id: BodyId, body: &Body<'_>) -> Result<()> {
    let count = body.vertices.len();
    positions(id, body.kind, body.vertices)?;
    match body.radii {
        Radii::Shared(shared) => radius(id, shared)?,
        Radii::Each(each) => one_each(id, "radii", count, each.len()).and_then(|()| radii(id, each))?,
    }
    indices(body.segments, count, |index| Element::Segment { body: id, index })?;
    indices(body.triangles, count, |index| Element::Triangle { body: id, index })
}

fn indices<const N: usize>(
    features: &[[u32; N]],
    vertices: usize,
    name: impl Fn(usize) -> Element,
) -> Result<()> {
    let indices = features.as_flattened();
    match first_fault(indices, |&index| (index as usize) < vertices) {
        Some(at) => Err(Error::IndexOutOfRange { element: name(at / N), index: indices[at], vertices }),
        None => Ok(()),
    }
}

pub(super) fn positions(body: BodyId, kind: BodyKind, positions: &[[f32; 3]]) -> Result<()> {
    coordinates(body, kind, positions, AXES)
}

pub(super) fn ends(body: BodyId, kind: BodyKind, ends: &[[f32; 3]]) -> Result<()> {
    coordinates(body, kind, ends, ["x at the end", "y at the end", "z at the end"])
}

fn coordinates(body: BodyId, kind: BodyKind, positions: &[[f32; 3]], names: [&'static str; 3]) -> Result<()> {
    let values = positions.as_flattened();
    let Some(at) = first_fault(values, |&value| in_range(value)) else {
        return Ok(());
    };
    let index = at / 3;
    let element = if kind == BodyKind::Particles {
        Element::Particle { body, index }
    } else {
        Element::Vertex { body, index }
    };
    Err(not_in_range(element, names[at % 3], values[at]))
}

pub(super) fn radii(body: BodyId, radii: &[f32]) -> Result<()> {
    let fault = first_fault(radii, |&radius| is_length(radius));
    fault.map_or(Ok(()), |index| Err(not_a_radius(Element::Particle { body, index }, radii[index])))
}

pub(super) fn radius(body: BodyId, radius: f32) -> Result<()> {
    is_length(radius).then_some(()).ok_or_else(|| not_a_radius(Element::Body { body }, radius))
}

fn not_a_radius(element: Element, value: f32) -> Error {
    if value.is_finite() && value < 0.0 {
        return Error::NegativeRadius { element, value };
    }
    not_in_range(element, "radius", value)
}

pub(crate) fn boxes(set: usize, boxes: &[Aabb]) -> Result<()> {
    let is_sound =
        |[lo, hi]: &Aabb, axis: usize| in_range(lo[axis]) & in_range(hi[axis]) & (lo[axis] <= hi[axis]);
    let Some(index) = first_fault(boxes, |aabb| is_sound(aabb, 0) & is_sound(aabb, 1) & is_sound(aabb, 2))
    else {
        return Ok(());
    };
    let (element, aabb) = (Element::Bounds { set, index }, &boxes[index]);
    let axis = (0..2).find(|&axis| !is_sound(aabb, axis)).unwrap_or(2);
    Err(match aabb.iter().find(|corner| !in_range(corner[axis])) {
        Some(corner) => not_in_range(element, AXES[axis], corner[axis]),
        None => Error::InvertedBox { element, axis: AXES[axis] },
    })
}

pub(super) fn margin(value: f32) -> Result<()> {
    is_length(value).then_some(()).ok_or(Error::InvalidMargin { value })
}

pub(super) fn resting_fraction(value: f32) -> Result<()> {
    (0.0..=MAX_RESTING_FRACTION).contains(&value).then_some(()).ok_or(Error::InvalidRestingFraction { value })
}

pub(super) fn skin(value: f32) -> Result<()> {
    is_length(value).then_some(()).ok_or(Error::InvalidSkin { value })
}

pub(super) fn one_each(body: BodyId, quantity: &'static str, expected: usize, found: usize) -> Result<()> {
    if found != expected {
        return Err(Error::LengthMismatch { body, quantity, expected, found });
    }
    Ok(())
}

fn in_range(value: f32) -> bool {
    value.abs() <= MAX_COORDINATE
}

fn is_length(value: f32) -> bool {
    (0.0..=MAX_COORDINATE).contains(&value)
}

fn not_in_range(element: Element, quantity: &'static str, value: f32) -> Error {
    if value.is_finite() {
        Error::OutOfRange { element, quantity, value }
    } else {
        Error::NotFinite { element, quantity, value }
    }
}

fn first_fault<T: Sync>(values: &[T], is_sound: impl Fn(&T) -> bool + Sync) -> Option<usize> {
    const BLOCK: usize = 1 << 16;
    // A fold has no early exit, so it vectorises.
    let all_sound = |block: &[T]| block.iter().fold(true, |sound, value| sound & is_sound(value));
    let start = values.par_chunks(BLOCK).position_first(|block| !all_sound(block))? * BLOCK;
    Some(start + values[start..].iter().position(|value| !is_sound(value))?)
}
