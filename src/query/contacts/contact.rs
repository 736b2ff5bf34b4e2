//! One contact, unpacked.

use crate::bodies::{FeatureName, NameTag};
use crate::geometry::distance::barycentric::{corner_weights, pair_weights};
use crate::types::{BodyId, ContactGeometry, ContactKind, CrossingGeometry, Feature, Impact};

/// Two features whose gap is at most the query's margin, or an edge that meets a triangle.
///
/// The gap, normal, point and weights are `None` if the query left out geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub(crate) kind: ContactKind,
    pub(crate) a: Feature,
    pub(crate) b: Feature,
    pub(crate) tags: [NameTag; 2],
    pub(crate) geometry: Option<ContactGeometry>,
    pub(crate) crossing: Option<CrossingGeometry>,
    pub(crate) point: Option<[f32; 3]>,
    pub(crate) impact: Option<Impact>,
    pub(crate) shift: Option<[i32; 3]>,
    pub(crate) sample_weight: Option<f32>,
}

/// Names a pair of features for as long as both bodies are in the scene, whatever else is added or removed.
/// Use it as the key of a contact's history, such as its friction.
///
/// It outlasts [appending](crate::Scene::append_particles), [disabling](crate::Scene::set_enabled) and
/// [remeshing](crate::Scene::set_triangles), as long as both features have the same vertices. A
/// [surface contact](crate::ContactQuery::surface) that slides onto another triangle is another pair: follow it with
/// [`Contacts::indices_in`](crate::Contacts::indices_in).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContactId {
    kind: ContactKind,
    features: [(BodyId, FeatureName); 2],
    shift: [i32; 3],
}

impl Contact {
    /// The pair's name, which is the same in every frame. Any [shift](Self::shift) is part of it.
    pub fn id(&self) -> ContactId {
        let name = |feature: Feature, tag: NameTag| (feature.body, tag.name(feature.kind, feature.vertices));
        let (a, b) = (name(self.a, self.tags[0]), name(self.b, self.tags[1]));
        // Two edges change places if they are listed in another order.
        let features = if self.kind == ContactKind::EdgeEdge { [a.min(b), a.max(b)] } else { [a, b] };
        ContactId { kind: self.kind, features, shift: self.shift.unwrap_or_default() }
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

    /// Which periodic image of `b` is meant: the one at its position, as you gave it, plus so many of each cell vector.
    /// [`ContactQuery::shifts`](crate::ContactQuery::shifts) says when contacts have one.
    #[doc(alias("image", "pbc"))]
    pub fn shift(&self) -> Option<[i32; 3]> {
        self.shift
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

    /// For a frame that was [sampled](crate::Scene::sample) by blocks, one over the probability that it finds this contact.
    /// A sum over the contacts, each times its weight, is on average the sum over all. It is 1 in an exact frame.
    #[doc(alias("probability", "importance"))]
    pub fn sample_weight(&self) -> Option<f32> {
        self.sample_weight
    }

    /// For `a` and then `b`, the weights of its [vertices](Feature::vertices) that give its closest
    /// point, padded with zeros. A box has none: see [`point`](Self::point).
    pub fn weights(&self) -> Option<[[f32; 3]; 2]> {
        let of_crossing =
            |crossing: CrossingGeometry| [[crossing.on_edge, 0.0], crossing.on_face].map(corner_weights);
        self.geometry
            .map(|geometry| pair_weights(self.kind, geometry.barycentric))
            .or(self.crossing.map(of_crossing))
    }

    /// Each vertex of `a` with each of `b`.
    pub(crate) fn vertex_pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        self.a.vertices().iter().flat_map(|&a| self.b.vertices().iter().map(move |&b| [a, b]))
    }
}
