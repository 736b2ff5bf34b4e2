//! Tests a pair, and chooses where to go from it.

use glam::IVec3;

use super::Context;
use crate::geometry::features::{self, Pair};
use crate::geometry::proxy::{Proxy, WHOLE};
use crate::geometry::real::Vector;
use crate::geometry::sphere::Sphere;
use crate::job::sampling::{ALL_STEPS, CERTAIN, CORNER_SHIFT, NEAR, POSSIBLE, STEPS_EACH, Trial};
use crate::job::{NO_FEATURE, SPOKES};
use crate::{ContactKind, FeatureKind};

const ALL_SPOKES: u32 = (1 << SPOKES) - 1;

/// One feature of a pair.
struct Part {
    kind: FeatureKind,
    id: u32,
    /// The weights of its vertices in the closest point.
    weights: [i32; 3],
    /// From there to the other feature.
    toward: IVec3,
}

impl Part {
    fn corner(&self) -> usize {
        let [first, second, third] = self.weights;
        match self.kind {
            FeatureKind::Face if third < first.min(second) => 2,
            FeatureKind::Face => usize::from(second < first),
            _ => usize::from(second > first),
        }
    }
}

impl Context<'_> {
    /// The flags of what `f32` shows.
    pub(super) fn judge(&self, kind: ContactKind, corners: [Sphere; 5]) -> u32 {
        let radii = corners[0][3] + corners[2][3];
        let pair = Pair { corners: corners.map(|[x, y, z, _]| Vector::new(x, y, z)), radii };
        let verdict = features::judge(kind, &pair, self.job.margin);
        u32::from(verdict.possible) * POSSIBLE + u32::from(verdict.certain) * CERTAIN
    }

    pub(super) fn test(&self, trial: &mut Trial, is_retest: bool) {
        let (kind, corners) = (trial.key.kind(), self.job.input.corners(trial.key));
        let proxy = Proxy::new(kind, corners, self.job.margin);
        let Proxy { distance, reach, size, .. } = proxy;
        let excess = proxy.gauge.length(distance - reach);

        let ([s, t], toward) = (proxy.closest.along.to_array(), proxy.closest.offset);
        let [on_a, on_b] = if kind == ContactKind::EdgeEdge { [[s, 0], [t, 0]] } else { [[0; 2], [s, t]] };
        let part =
            |kind, id, [s, t]: [i32; 2], toward| Part { kind, id, weights: [WHOLE - s - t, s, t], toward };
        let a = part(kind.features()[0], trial.key.a(), on_a, toward);
        let b = part(kind.features()[1], trial.key.b(), on_b, -toward);

        let steps = if !self.sampling.parts.descent {
            0
        } else if is_retest && excess == trial.excess {
            trial.state & ALL_STEPS
        } else if distance <= reach + size / 256 {
            self.spread(kind, &a, &proxy) | self.spread(kind, &b, &proxy) << STEPS_EACH
        } else if is_retest || excess < trial.excess {
            let of_b = self.descend(&b, &proxy) << STEPS_EACH;
            if of_b != 0 { of_b } else { self.descend(&a, &proxy) }
        } else {
            0
        };
        let near = if distance <= reach + reach / 4 + size / 32 { NEAR } else { 0 };
        let corner_bits = (a.corner() | b.corner() << 2) as u32;
        trial.excess = excess;
        trial.state = steps | corner_bits << CORNER_SHIFT | near | self.judge(kind, corners);
    }

    /// The steps from a hit that are likely to be hits too.
    fn spread(&self, kind: ContactKind, part: &Part, proxy: &Proxy) -> u32 {
        match part.kind {
            FeatureKind::Vertex => {
                let is_short = |way: IVec3| way.abs().max_element() <= proxy.reach + proxy.size / 4;
                let short = self.ways_from(part.id, proxy).filter(|&(_, way)| is_short(way));
                let to_edges = if kind == ContactKind::VertexFace { ALL_SPOKES << SPOKES } else { 0 };
                short.fold(to_edges, |steps, (spoke, _)| steps | 1 << spoke)
            }
            FeatureKind::Edge => {
                let has_faces = self.job.input.tables.wings(part.id)[0] != NO_FEATURE;
                let is_at_end = part.weights[part.corner()] == WHOLE;
                let sideways = if kind == ContactKind::EdgeEdge { ALL_SPOKES << SPOKES } else { 0 };
                sideways | if is_at_end || !has_faces { ALL_SPOKES } else { 0 }
            }
            FeatureKind::Face => 0b111,
        }
    }

    /// The step, if any, that leads most directly towards the other feature.
    fn descend(&self, part: &Part, proxy: &Proxy) -> u32 {
        let corner = part.corner();
        if part.kind == FeatureKind::Face {
            return u32::from(part.weights[corner] == 0) << corner;
        }
        if part.weights[corner] < WHOLE {
            return 0;
        }
        let vertex = self.job.input.tables.vertices(part.kind, part.id)[corner];
        let better = |(steps, best), (spoke, way): (u32, IVec3)| {
            if way.dot(part.toward) > best { (1 << spoke, way.dot(part.toward)) } else { (steps, best) }
        };
        self.ways_from(vertex, proxy).fold((0, 0), better).0
    }

    /// Each spoke's number, and the way to the vertex beside.
    fn ways_from(&self, vertex: u32, proxy: &Proxy) -> impl Iterator<Item = (u32, IVec3)> {
        let vertices = &self.job.input.vertices;
        (0..SPOKES).filter_map(move |spoke| {
            let beside = vertices.get(self.vertex_beside(vertex, spoke) as usize)?;
            Some((spoke, proxy.gauge.between(vertices[vertex as usize], *beside)))
        })
    }
}
