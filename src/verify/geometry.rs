//! The vertices of the features that a result names, to check its geometry against in `f64`.

use glam::DVec3;

use crate::bodies::PeriodicBox;
use crate::geometry::real::widen;
use crate::query::contacts::Contact;
use crate::scene::Scene;
use crate::types::{Element, Error, Feature, FeatureKind, Result};

const BOXES: Error = Error::Unsupported { what: "verifying results with oriented boxes" };

/// A vertex, edge or triangle in linear motion. Its last vertex is repeated to make three.
#[derive(Clone, Copy)]
pub(super) struct Simplex {
    pub start: [[f32; 3]; 3],
    pub end: [[f32; 3]; 3],
    pub radius: f32,
    /// To its periodic image.
    translation: DVec3,
}

impl Simplex {
    pub fn of(scene: &Scene, feature: Feature) -> Result<Self> {
        if feature.kind() == FeatureKind::Box {
            return Err(BOXES);
        }
        let (body, vertices) = (scene.body(feature.body())?, feature.vertices());
        let vertex = |corner: usize| {
            let index = vertices[corner.min(vertices.len() - 1)];
            body.vertex(index).ok_or_else(|| Error::IndexOutOfRange {
                element: Element::Body { body: body.id() },
                index,
                vertices: body.positions().len(),
            })
        };
        let corners = [vertex(0)?, vertex(1)?, vertex(2)?];
        let [start, end] = [0, 1].map(|frame| corners.map(|(path, _)| path[frame]));
        Ok(Self { start, end, radius: corners[0].1, translation: DVec3::ZERO })
    }

    /// Those of `a` and of `b`'s image.
    pub fn pair(scene: &Scene, contact: &Contact) -> Result<[Self; 2]> {
        let (a, b) = (Self::of(scene, contact.a())?, Self::of(scene, contact.b())?);
        let cell = periodic_box(scene, contact)?.map(|periodic| periodic.cell()).transpose()?;
        let translation = cell.zip(contact.shift()).map(|(cell, shift)| cell.translation(shift.into()));
        Ok([a, Self { translation: translation.unwrap_or_default(), ..b }])
    }
}

/// That of a contact's world.
pub(super) fn periodic_box(scene: &Scene, contact: &Contact) -> Result<Option<PeriodicBox>> {
    Ok(scene.periodic_box(scene.body(contact.a().body())?.filter().world))
}

/// Two simplices at one time.
pub(super) struct Pair {
    corners: [[DVec3; 3]; 2],
    pub radius_sum: f64,
}

impl Pair {
    /// `time` runs from 0 to 1.
    pub fn at(simplices: &[Simplex; 2], time: f32) -> Self {
        let lerp = |from, to| widen(from) + (widen(to) - widen(from)) * f64::from(time);
        Self {
            corners: simplices.map(|Simplex { start, end, translation, .. }| {
                [0, 1, 2].map(|i| lerp(start[i], end[i]) + translation)
            }),
            radius_sum: simplices.iter().map(|simplex| f64::from(simplex.radius)).sum(),
        }
    }

    /// The furthest that a vertex lies from the first.
    pub fn size(&self) -> f64 {
        let first = self.corners[0][0];
        self.corners.as_flattened().iter().map(|corner| corner.distance(first)).fold(0.0, f64::max)
    }

    /// The furthest that a vertex moves on the way to `end`, relative to the first.
    pub fn relative_motion(&self, end: &Self) -> f64 {
        let shift = end.corners[0][0] - self.corners[0][0];
        let corners = self.corners.as_flattened().iter().zip(end.corners.as_flattened());
        corners.map(|(from, to)| (to - from).distance(shift)).fold(0.0, f64::max)
    }

    /// Whether the points that the contact's barycentric weights give reproduce its gap and normal, or its
    /// crossing point.
    pub fn is_consistent_with(&self, contact: &Contact, tolerance: f64) -> bool {
        let Some(weights) = contact.weights() else {
            return true;
        };
        let origin = self.corners[0][0];
        let [a, b]: [DVec3; 2] = [0, 1].map(|side| {
            self.corners[side]
                .iter()
                .zip(weights[side])
                .map(|(corner, weight)| (corner - origin) * f64::from(weight))
                .sum()
        });
        let offset = contact
            .normal()
            .zip(contact.gap())
            .map(|(normal, gap)| widen(normal) * (f64::from(gap) + self.radius_sum));
        let is_on_edge =
            |point: DVec3| point.distance(origin + a) <= tolerance + point.length() * f64::from(f32::EPSILON);
        (b - a).distance(offset.unwrap_or_default()) <= tolerance
            && contact.point().map(widen).is_none_or(is_on_edge)
    }
}
