//! Checks on input, made before anything is changed. Each reports the first element at fault.

use rayon::prelude::*;

use crate::geometry::aabb::Aabb;
use crate::{BodyId, Element, Error, MAX_COORDINATE, Result};

const AXES: [&str; 3] = ["x", "y", "z"];

pub(crate) fn positions(body: BodyId, positions: &[[f32; 3]]) -> Result<()> {
    let values = positions.as_flattened();
    match first_fault(values, |&value| in_range(value)) {
        Some(at) => Err(not_in_range(Element::Particle { body, index: at / 3 }, AXES[at % 3], values[at])),
        None => Ok(()),
    }
}

pub(crate) fn radii(body: BodyId, radii: &[f32]) -> Result<()> {
    let Some(index) = first_fault(radii, |&radius| is_length(radius)) else {
        return Ok(());
    };
    let (element, value) = (Element::Particle { body, index }, radii[index]);
    if value.is_finite() && value < 0.0 {
        return Err(Error::NegativeRadius { element, value });
    }
    Err(not_in_range(element, "radius", value))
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

pub(crate) fn margin(value: f32) -> Result<()> {
    if !is_length(value) {
        return Err(Error::InvalidMargin { value });
    }
    Ok(())
}

pub(crate) fn one_each(body: BodyId, quantity: &'static str, expected: usize, found: usize) -> Result<()> {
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
