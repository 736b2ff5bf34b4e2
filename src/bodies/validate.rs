//! Checks on input, made before anything is changed. Each reports the first element at fault.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::body::{Body, Radii};
use super::boxes::{CORNERS, OrientedBox};
use super::pose::Pose;
use crate::geometry::aabb::Aabb;
use crate::job::ccd::MAX_RESTING_FRACTION;
use crate::types::{BodyId, BodyKind, Element, Error, MAX_COORDINATE, Result};

const LENGTHS: &str = "from 0 to 1e18";
const _: () = assert!(MAX_COORDINATE == 1e18 && MAX_RESTING_FRACTION == 0.9, "the messages give these");

pub(crate) const AXES: [&str; 3] = ["x", "y", "z"];

pub(crate) fn body(id: BodyId, body: &Body<'_>) -> Result<()> {
    let count = body.vertices.len();
    positions(id, body.kind, body.vertices)?;
    match body.radii {
        Radii::Shared(shared) => radius(id, shared)?,
        Radii::Each(each) => one_each(id, "radii", count, each.len()).and_then(|()| radii(id, each))?,
    }
    topology(id, count, body.segments, body.triangles)
}

pub(crate) fn topology(
    body: BodyId,
    vertices: usize,
    segments: &[[u32; 2]],
    triangles: &[[u32; 3]],
) -> Result<()> {
    indices(segments, vertices, |index| Element::Segment { body, index })?;
    indices(triangles, vertices, |index| Element::Triangle { body, index })
}

/// An element is named by the index that it would have had, from `first` on.
pub(crate) fn appended(
    body: BodyId,
    kind: BodyKind,
    first: usize,
    positions: &[[f32; 3]],
    radii: Option<&[f32]>,
) -> Result<()> {
    if let Some(radii) = radii.filter(|radii| radii.len() != positions.len()) {
        return Err(Error::RadiiMismatch { body, centres: positions.len(), radii: radii.len() });
    }
    coordinates(body, kind, first, positions, AXES)?;
    radii_from(body, first, radii.unwrap_or_default())
}

pub(crate) fn oriented_boxes(body: BodyId, boxes: &[OrientedBox]) -> Result<()> {
    boxes.iter().enumerate().try_for_each(|(index, shape)| oriented_box(Element::Box { body, index }, shape))
}

pub(crate) fn oriented_box(element: Element, shape: &OrientedBox) -> Result<()> {
    point(element, AXES, shape.centre)?;
    shape.half_extents.into_iter().try_for_each(|half| length(element, "half extent", half))?;
    shape.unit_rotation().is_finite().then_some(()).ok_or(Error::InvalidRotation { element })
}

pub(crate) fn point(element: Element, names: [&'static str; 3], point: [f32; 3]) -> Result<()> {
    let fault = (0..3).find(|&axis| !in_range(point[axis]));
    fault.map_or(Ok(()), |axis| Err(not_in_range(element, names[axis], point[axis])))
}

pub(crate) fn length(element: Element, quantity: &'static str, value: f32) -> Result<()> {
    if value.is_finite() && value < 0.0 {
        return Err(Error::Negative { element, quantity, value });
    }
    in_range(value).then_some(()).ok_or_else(|| not_in_range(element, quantity, value))
}

pub(crate) fn pose(body: BodyId, pose: &Pose) -> Result<()> {
    let element = Element::Body { body };
    point(element, ["the pose's x", "the pose's y", "the pose's z"], pose.position.as_vec3().into())?;
    pose.rotation.is_normalized().then_some(()).ok_or(Error::InvalidRotation { element })
}

pub(crate) fn modes(body: BodyId, vertices: usize, modes: &[&[[f32; 3]]]) -> Result<()> {
    modes.iter().enumerate().try_for_each(|(index, mode)| {
        let element = Element::Mode { body, index };
        if mode.len() != vertices {
            return Err(Error::ModeMismatch { element, expected: vertices, found: mode.len() });
        }
        let fault = first_fault(mode.as_flattened(), |&value| in_range(value));
        fault.map_or(Ok(()), |at| {
            let element = Element::Displacement { body, mode: index, vertex: at / 3 };
            Err(not_in_range(element, AXES[at % 3], mode.as_flattened()[at]))
        })
    })
}

pub(crate) fn modal_coordinates(body: BodyId, modes: usize, coordinates: &[f64]) -> Result<()> {
    if coordinates.len() != modes {
        return Err(Error::CoordinatesMismatch { body, modes, found: coordinates.len() });
    }
    // So that a finite one is not called infinite.
    let narrowed =
        |value: f64| if value.is_finite() { (value as f32).clamp(f32::MIN, f32::MAX) } else { value as f32 };
    let fault =
        coordinates.iter().map(|&value| narrowed(value)).enumerate().find(|&(_, value)| !in_range(value));
    fault.map_or(Ok(()), |(index, value)| {
        Err(not_in_range(Element::Mode { body, index }, "the coordinate", value))
    })
}

pub(crate) fn region([lower, upper]: Aabb) -> Result<()> {
    let fault = (0..3).find(|&axis| lower[axis].partial_cmp(&upper[axis]).is_none_or(Ordering::is_gt));
    fault.map_or(Ok(()), |axis| {
        Err(Error::InvalidRegion { axis: AXES[axis], lower: lower[axis], upper: upper[axis] })
    })
}

pub(crate) fn max_turn(value: f32) -> Result<()> {
    option("largest turn", value, value > 0.0, "above 0")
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

pub(crate) fn positions(body: BodyId, kind: BodyKind, positions: &[[f32; 3]]) -> Result<()> {
    coordinates(body, kind, 0, positions, AXES)
}

pub(crate) fn ends(body: BodyId, kind: BodyKind, ends: &[[f32; 3]]) -> Result<()> {
    coordinates(body, kind, 0, ends, ["x at the end", "y at the end", "z at the end"])
}

fn coordinates(
    body: BodyId,
    kind: BodyKind,
    first: usize,
    positions: &[[f32; 3]],
    names: [&'static str; 3],
) -> Result<()> {
    let values = positions.as_flattened();
    let Some(at) = first_fault(values, |&value| in_range(value)) else {
        return Ok(());
    };
    let index = first + at / 3;
    let element = match kind {
        BodyKind::Particles => Element::Particle { body, index },
        BodyKind::Boxes => Element::Box { body, index: index / CORNERS },
        BodyKind::Strands | BodyKind::Mesh => Element::Vertex { body, index },
    };
    Err(not_in_range(element, names[at % 3], values[at]))
}

pub(crate) fn radii(body: BodyId, radii: &[f32]) -> Result<()> {
    radii_from(body, 0, radii)
}

fn radii_from(body: BodyId, first: usize, radii: &[f32]) -> Result<()> {
    let fault = first_fault(radii, |&radius| is_length(radius));
    fault.map_or(Ok(()), |at| Err(not_a_radius(Element::Particle { body, index: first + at }, radii[at])))
}

pub(crate) fn radius(body: BodyId, radius: f32) -> Result<()> {
    is_length(radius).then_some(()).ok_or_else(|| not_a_radius(Element::Body { body }, radius))
}

fn not_a_radius(element: Element, value: f32) -> Error {
    if value.is_finite() && value < 0.0 {
        return Error::Negative { element, quantity: "radius", value };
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

pub(crate) fn option(option: &'static str, value: f32, is_valid: bool, range: &'static str) -> Result<()> {
    is_valid.then_some(()).ok_or(Error::InvalidOption { option, value, range })
}

pub(crate) fn margin(value: f32) -> Result<()> {
    option("margin", value, is_length(value), LENGTHS)
}

pub(crate) fn resting_fraction(value: f32) -> Result<()> {
    option("resting fraction", value, (0.0..=MAX_RESTING_FRACTION).contains(&value), "from 0 to 0.9")
}

pub(crate) fn crease_angle(value: f32) -> Result<()> {
    option("crease angle", value, (1e-6..=1.0).contains(&value), "from 1e-6 to 1 radian")
}

pub(crate) fn skin(value: f32) -> Result<()> {
    option("skin", value, is_length(value), LENGTHS)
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
