//! The bodies' shapes and points on them, for files and pictures.

use glam::DVec3;

use super::store::BodyStore;
use super::view::BodyView;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::widen;
use crate::types::{BodyKind, Feature, FeatureKind};

impl BodyStore {
    /// Each enabled particle, segment and triangle, with its body's number. The last vertex is repeated to make three.
    pub fn elements(&self) -> impl Iterator<Item = (usize, FeatureKind, [Sphere; 3])> {
        self.places().flat_map(|place| {
            let (body, disabled) = (&self.numbering.bodies()[place], &self.states[place].disabled);
            let (topology, vertices) = (&*body.topology, BodyView::new(self, place));
            let particles = (0..topology.vertex_count as u32
                * u32::from(topology.kind == BodyKind::Particles))
                .map(|at| (FeatureKind::Vertex, [at; 3]));
            let segments = self.states[place]
                .enabled_segments(topology)
                .unwrap_or(&topology.segments)
                .iter()
                .map(|&edge| topology.edges[edge as usize])
                .map(|[a, b]| (FeatureKind::Edge, [a, b, b]));
            let elements =
                particles.chain(segments).chain(topology.faces.iter().map(|&face| (FeatureKind::Face, face)));
            elements.filter(|(_, corners)| corners.iter().all(|&corner| !disabled.has(corner as usize))).map(
                move |(kind, corners)| {
                    (body.id.index(), kind, corners.map(|corner| vertices.start(corner as usize)))
                },
            )
        })
    }

    /// A point of a feature at a time, and its radius.
    pub fn point_of(&self, feature: Feature, weights: Option<[f32; 3]>, time: f64) -> Option<(DVec3, f64)> {
        let place = self.place_of(feature.body()).ok()?;
        let (body, state) = (&self.numbering.bodies()[place], &self.states[place]);
        let numbers = body.numbers(FeatureKind::Vertex);
        if feature.kind() == FeatureKind::Box {
            let obb = self.obbs[body.numbers(FeatureKind::Box)].get(feature.index() as usize)?;
            return Some((obb.convex().centre, self.vertices[numbers.start][3].into()));
        }
        let (mut point, mut radius) = (DVec3::ZERO, 0.0);
        for (corner, &vertex) in feature.vertices().iter().enumerate() {
            let (path, own) = BodyView::new(self, place).vertex(vertex)?;
            let [start, end] = path.map(widen);
            let at = match state.rigid_motion {
                Some(motion) => motion.pose_at(time).apply(motion.from.undo(start)),
                None if start == end => start,
                None => start.lerp(end, time),
            };
            point +=
                at * weights.map_or(1.0 / feature.vertices().len() as f64, |weights| weights[corner].into());
            radius = own.into();
        }
        Some((point, radius))
    }
}
