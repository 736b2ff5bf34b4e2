//! A contact's vertices in `f64`, to hold its geometry against.

use tangency::glam::{DVec3, Vec3};
use tangency::{Contact, Feature};

/// Gives the start, the end and the radius of one of a feature's vertices.
pub type Lookup<'a> = &'a dyn Fn(Feature, u32) -> ([[f32; 3]; 2], f32);

pub struct Pair {
    /// Of `a` and `b`, the last repeated to make three.
    corners: [[DVec3; 3]; 2],
    pub radii: f64,
}

impl Pair {
    /// The pair at `time` in its motion.
    pub fn new(contact: &Contact, vertex: Lookup<'_>, time: f32) -> Self {
        let corner = |feature: Feature, place: usize| {
            vertex(feature, feature.vertices()[place.min(feature.vertices().len() - 1)])
        };
        let features = [contact.a(), contact.b()];
        let at_time = |[from, to]: [[f32; 3]; 2]| widen(from) + (widen(to) - widen(from)) * f64::from(time);
        Self {
            corners: features.map(|feature| [0, 1, 2].map(|place| at_time(corner(feature, place).0))),
            radii: features.iter().map(|&feature| f64::from(corner(feature, 0).1)).sum(),
        }
    }

    pub fn size(&self) -> f64 {
        self.corners
            .as_flattened()
            .iter()
            .map(|corner| corner.distance(self.corners[0][0]))
            .fold(0.0, f64::max)
    }

    /// The furthest that a vertex moves, as seen from the first, on the way to `end`.
    pub fn travel(&self, end: &Self) -> f64 {
        let shift = end.corners[0][0] - self.corners[0][0];
        let corners = self.corners.as_flattened().iter().zip(end.corners.as_flattened());
        corners.map(|(from, to)| (to - from).distance(shift)).fold(0.0, f64::max)
    }

    /// Whether the contact's weights give points that its gap and normal, or its crossing point, describe.
    pub fn bears_out(&self, contact: &Contact, tolerance: f64) -> bool {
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
            .map(|(normal, gap)| widen(normal) * (f64::from(gap) + self.radii));
        let is_on_edge =
            |point: DVec3| point.distance(origin + a) <= tolerance + point.length() * f64::from(f32::EPSILON);
        (b - a).distance(offset.unwrap_or_default()) <= tolerance
            && contact.point().map(widen).is_none_or(is_on_edge)
    }
}

fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}
