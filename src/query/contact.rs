//! One contact, unpacked.

use super::kind::corner_weights;
use crate::{BodyId, ContactGeometry, ContactKind, CrossingGeometry, FeatureKind, Impact};

/// Two features whose gap is at most the query's margin, or an edge that meets a triangle.
///
/// The gap, normal, point and weights are `None` if the query left out geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub(super) kind: ContactKind,
    pub(super) a: Feature,
    pub(super) b: Feature,
    pub(super) geometry: Option<ContactGeometry>,
    pub(super) crossing: Option<CrossingGeometry>,
    pub(super) point: Option<[f32; 3]>,
    pub(super) impact: Option<Impact>,
}

/// Names a pair of features for as long as both bodies are in the scene, whatever else is added or removed.
/// Use it as the key of a contact's history, such as its friction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactId {
    kind: ContactKind,
    features: [(BodyId, u32); 2],
}

impl Contact {
    /// The pair's name, which is the same in every frame.
    pub fn id(&self) -> ContactId {
        ContactId { kind: self.kind, features: [self.a, self.b].map(|feature| (feature.body, feature.index)) }
    }

    /// The kinds of the two features.
    pub fn kind(&self) -> ContactKind {
        self.kind
    }

    /// The feature that the kind names first or, of two that are alike, the one with the lower body and index.
    pub fn a(&self) -> Feature {
        self.a
    }

    /// The second feature.
    pub fn b(&self) -> Feature {
        self.b
    }

    /// The distance between the features less both radii: negative where they overlap. A crossing has none.
    pub fn gap(&self) -> Option<f32> {
        self.geometry.as_ref().map(ContactGeometry::gap)
    }

    /// The [unit direction](ContactGeometry::normal) from `a` to `b`. A crossing has none.
    pub fn normal(&self) -> Option<[f32; 3]> {
        self.geometry.as_ref().map(ContactGeometry::normal)
    }

    /// For a crossing, a point that the edge and the triangle have in common. For a contact with a box,
    /// the closest or deepest point of `b`, without its radius.
    pub fn point(&self) -> Option<[f32; 3]> {
        self.point
    }

    /// For a [sweep](crate::Scene::sweep), when the pair meets. The gap, normal and weights are those of that time.
    pub fn impact(&self) -> Option<Impact> {
        self.impact
    }

    /// For `a` and then `b`, the weights of its [vertices](Feature::vertices) that give its closest
    /// point, padded with zeros. A box has none: see [`point`](Self::point).
    pub fn weights(&self) -> Option<[[f32; 3]; 2]> {
        let of_crossing =
            |crossing: CrossingGeometry| [[crossing.on_edge, 0.0], crossing.on_face].map(corner_weights);
        self.geometry.map(|geometry| self.kind.weights(geometry.along)).or(self.crossing.map(of_crossing))
    }
}

/// One side of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    pub(crate) body: BodyId,
    pub(crate) kind: FeatureKind,
    pub(crate) index: u32,
    pub(crate) vertices: [u32; 3],
}

impl Feature {
    /// The body that the feature is part of.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// Whether it is a vertex, an edge, a face or a box.
    pub fn kind(&self) -> FeatureKind {
        self.kind
    }

    /// The feature's place among those of its kind in the body, from 0. Edges are numbered as
    /// [`Scene::edges`](crate::Scene::edges) lists them.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// The body's one, two or three vertices that make up the feature, or none for a box.
    pub fn vertices(&self) -> &[u32] {
        &self.vertices[..self.kind.vertex_count()]
    }
}
