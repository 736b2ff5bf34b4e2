//! What to ask of a scene or of the broadphase.

use crate::job::Output;

/// Far above what `f32` or six printed digits bend a floor by, and far below what a model means as a crease.
const CREASE_ANGLE: f32 = 0.01;

/// Options for [`Scene::contacts`](crate::Scene::contacts).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ContactQuery {
    pub(crate) margin: f32,
    pub(crate) output: Output,
}

impl ContactQuery {
    /// Asks for every pair that touches or overlaps, in order and with its geometry.
    pub fn new() -> Self {
        Self { margin: 0.0, output: Output::default() }
    }

    /// Also reports pairs whose gap is at most `margin`, which may not be negative. Default 0.
    #[doc(alias("contact_distance", "cutoff"))]
    pub fn margin(mut self, margin: f32) -> Self {
        self.margin = margin;
        self
    }

    /// Whether to compute gaps, normals and weights. Default `true`.
    pub fn geometry(mut self, geometry: bool) -> Self {
        self.output.geometry = geometry;
        self
    }

    /// Whether to sort the contacts. Default `true`; without it their order varies from run to run.
    pub fn ordered(mut self, ordered: bool) -> Self {
        self.output.ordered = ordered;
        self
    }

    /// Whether every contact has its periodic [shift](crate::Contact::shift), which is zero in open space. Default `false`:
    /// contacts then have shifts only where one pair of features could meet at two images, as in a small cell or with walls.
    #[doc(alias("image", "pbc"))]
    pub fn shifts(mut self, shifts: bool) -> Self {
        self.output.shifts = shifts;
        self
    }

    /// Whether to keep only the lowest of the contacts that share their closest features, such as those
    /// of a particle over the edge between two triangles. Default `false`.
    ///
    /// It is one pass in `f64` on the host, after [`max_contacts`](Self::max_contacts) is checked.
    pub fn merged(mut self, merged: bool) -> Self {
        self.output.merged = merged;
        self
    }

    /// Whether to keep a contact only where its vertex or edge is locally nearest to the other surface, and only once.
    /// Default `false`.
    ///
    /// A vertex then has one contact on a plane or a convex edge, and two in a crease, however the surface is triangulated.
    /// [`Contacts::indices_in`](crate::Contacts::indices_in) and events follow a contact as it slides onto a neighbouring feature.
    #[doc(alias("internal_edges", "ghost", "smooth", "local_minimum"))]
    pub fn surface(mut self, surface: bool) -> Self {
        self.output.surface = surface.then_some(self.output.surface.unwrap_or(CREASE_ANGLE));
        self
    }

    /// Asks for [surface contacts](Self::surface), with a crease counting as flat if it bends by less than this many radians.
    /// From 1e-6 to 1; default 0.01.
    pub fn crease_angle(mut self, angle: f32) -> Self {
        self.output.surface = Some(angle);
        self
    }

    /// Whether to stop at bounds, and report the pairs whose axis-aligned boxes, grown by their radii, come
    /// within the margin on every axis. They include every contact, and have no geometry. Default `false`.
    #[doc(alias("aabb", "broadphase", "candidates"))]
    pub fn bounds_only(mut self, bounds_only: bool) -> Self {
        self.output.bounds_only = bounds_only;
        self
    }

    /// Keeps only the pairs in which each feature's axis-aligned box, grown by its radius, touches the box
    /// between these corners. They may be infinite. The search passes over what lies outside.
    pub fn region(mut self, lower: [f32; 3], upper: [f32; 3]) -> Self {
        self.output.region = Some([lower, upper]);
        self
    }

    /// Fails early with [`Error::TooManyContacts`](crate::Error::TooManyContacts) if there are more
    /// than `limit`. The default of 100 million stops a mistaken radius from exhausting memory.
    pub fn max_contacts(mut self, limit: u64) -> Self {
        self.output.limit = limit;
        self
    }
}

impl Default for ContactQuery {
    fn default() -> Self {
        Self::new()
    }
}

/// Options for [`Scene::crossings`](crate::Scene::crossings).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct CrossingQuery {
    pub(crate) output: Output,
}

impl CrossingQuery {
    /// Asks for every crossing, in order and with its point.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to compute points and weights. Default `true`.
    pub fn geometry(self, geometry: bool) -> Self {
        Self { output: Output { geometry, ..self.output } }
    }

    /// Whether to also report neighbouring triangles that are folded flat onto each other: an edge that shares
    /// one vertex with a triangle, lies exactly in its plane, and runs into it. Default `false`.
    pub fn adjacent(self, adjacent: bool) -> Self {
        Self { output: Output { adjacent, ..self.output } }
    }

    /// As [`ContactQuery::ordered`].
    pub fn ordered(self, ordered: bool) -> Self {
        Self { output: Output { ordered, ..self.output } }
    }

    /// As [`ContactQuery::max_contacts`].
    pub fn max_crossings(self, limit: u64) -> Self {
        Self { output: Output { limit, ..self.output } }
    }
}

/// Options for the [`Broadphase`](crate::Broadphase).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct PairQuery {
    pub(crate) output: Output,
}

impl PairQuery {
    /// Asks for every pair of boxes that touch or overlap, in order.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to sort the pairs. Default `true`; without it their order varies from run to run.
    pub fn ordered(mut self, ordered: bool) -> Self {
        self.output.ordered = ordered;
        self
    }

    /// Fails early with [`Error::TooManyContacts`](crate::Error::TooManyContacts) if there are more
    /// than `limit`. Default 100 million.
    pub fn max_pairs(mut self, limit: u64) -> Self {
        self.output.limit = limit;
        self
    }
}
