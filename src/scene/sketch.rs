//! A scene's shapes and the places of its contacts, for files and pictures.

use glam::DVec3;

use super::Scene;
use super::motion::Ends;
use crate::geometry::real::widen;
use crate::geometry::sphere::Sphere;
use crate::{BodyKind, Contact, Feature, FeatureKind};

impl Scene {
    /// Each particle, segment and triangle, with its body's number. The last vertex is repeated to make three.
    pub(crate) fn elements(&self) -> impl Iterator<Item = (usize, FeatureKind, [Sphere; 3])> {
        self.numbering.bodies().iter().flat_map(|body| {
            let (topology, vertices) = (&*body.topology, &self.vertices[body.numbers(FeatureKind::Vertex)]);
            let particles = (0..vertices.len() as u32 * u32::from(topology.kind == BodyKind::Particles))
                .map(|at| (FeatureKind::Vertex, [at; 3]));
            let segments = topology
                .segments
                .iter()
                .map(|&edge| topology.edges[edge as usize])
                .map(|[a, b]| (FeatureKind::Edge, [a, b, b]));
            let elements =
                particles.chain(segments).chain(topology.faces.iter().map(|&face| (FeatureKind::Face, face)));
            elements.map(|(kind, corners)| {
                (body.id.index(), kind, corners.map(|corner| vertices[corner as usize]))
            })
        })
    }

    /// Midway between the two surfaces or, without geometry, at the middle of `a`. It is `None` if the scene
    /// does not have the pair.
    pub(crate) fn place_of(&self, contact: &Contact) -> Option<DVec3> {
        let time = contact.impact().map_or(0.0, |impact| impact.described_at());
        let (normal, gap) =
            (widen(contact.normal().unwrap_or_default()), f64::from(contact.gap().unwrap_or(0.0)));
        let (point, radius) = match contact.point() {
            Some(point) => {
                return Some(widen(point) - normal * (self.point_of(contact.b(), None, 0.0)?.1 + gap / 2.0));
            }
            None => self.point_of(contact.a(), contact.weights().map(|[a, _]| a), time.into())?,
        };
        Some(point + normal * (radius + gap / 2.0))
    }

    /// A point of a feature at a time, and its radius.
    fn point_of(&self, feature: Feature, weights: Option<[f32; 3]>, time: f64) -> Option<(DVec3, f64)> {
        let place = self.numbering.place(feature.body()).ok()?;
        let (body, state) = (&self.numbering.bodies()[place], &self.states[place]);
        let numbers = body.numbers(FeatureKind::Vertex);
        if feature.kind() == FeatureKind::Box {
            let solid = self.solids[body.numbers(FeatureKind::Box)].get(feature.index() as usize)?;
            return Some((solid.convex().centre, self.vertices[numbers.start][3].into()));
        }
        let (mut point, mut radius) = (DVec3::ZERO, 0.0);
        for (corner, &vertex) in feature.vertices().iter().enumerate() {
            let [x, y, z, own] = *self.vertices[numbers.clone()].get(vertex as usize)?;
            let at = match state.turn {
                Some(turn) => turn.pose_at(time).apply(turn.from.undo(widen([x, y, z]))),
                None if state.ends == Ends::Given => {
                    let [to_x, to_y, to_z, _] = self.ends[numbers.start + vertex as usize];
                    widen([x, y, z]).lerp(widen([to_x, to_y, to_z]), time)
                }
                None => widen([x, y, z]),
            };
            point +=
                at * weights.map_or(1.0 / feature.vertices().len() as f64, |weights| weights[corner].into());
            radius = own.into();
        }
        Some((point, radius))
    }
}
