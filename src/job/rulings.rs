//! What the host decides of a job's pairs in `f64`, for both backends.

use super::{Found, Job};
use crate::geometry::convex::{CONVEX_TIE, Placed};
use crate::geometry::real::widen;
use crate::geometry::sphere::Sphere;
use crate::geometry::{adjacent, referee, solid};
use crate::{ContactGeometry, ContactKey, ContactKind, FeatureKind};

impl Job {
    /// Decides a pair that `f32` could not.
    pub fn referee(&self, key: ContactKey) -> bool {
        let corners = self.input.corners(key);
        match key.kind() {
            _ if self.output.bounds_only => self.bounds_meet(key),
            ContactKind::VertexVertex => {
                referee::spheres_touch(corners[0], corners[2], self.margin, self.input.period.as_ref())
            }
            ContactKind::VertexBox | ContactKind::BoxBox => self.bounds_meet(key) && self.touches_solid(key),
            ContactKind::EdgeFace => self
                .adjacent_vertices(key)
                .map_or_else(|| referee::edge_meets_face(corners), adjacent::overlap),
            kind => referee::features_touch(kind, corners, self.margin),
        }
    }

    /// Of an edge and a face that share one vertex, [that one first](adjacent::around_shared_vertex).
    #[inline]
    pub fn adjacent_vertices(&self, key: ContactKey) -> Option<[Sphere; 4]> {
        let corners = self.input.tables.corners(ContactKind::EdgeFace, key.a(), key.b());
        Some(adjacent::around_shared_vertex(corners)?.map(|vertex| self.input.vertices[vertex as usize]))
    }

    /// Whether a pair that a GPU found is part of the answer.
    pub fn accepts(&self, key: ContactKey) -> bool {
        (self.output.region.is_none() || self.is_in_region(key))
            && (!key.is_borderline() || self.referee(key))
    }

    /// Drops the pairs from `first` on that are outside the query's region, before they count towards its limit.
    #[inline]
    pub fn keep_to_region(&self, keys: &mut Vec<ContactKey>, first: usize) {
        if self.output.region.is_some() {
            keys.extract_if(first.., |key| !self.is_in_region(*key)).for_each(drop);
        }
    }

    /// Drops the pairs that are not [accepted](Self::accepts).
    pub fn settle_borderline(&self, found: &mut Found) {
        found.retain_from(0, |_, key| self.accepts(key).then_some(key.settled()));
    }

    /// Of a contact with a box.
    pub fn solid_geometry(&self, key: ContactKey) -> ContactGeometry {
        let (pair, radii) = self.placed(key);
        let found = pair.separation(f64::INFINITY).expect("no axis shows that much");
        ContactGeometry {
            normal: found.normal.as_vec3().into(),
            gap: ((found.distance * pair.unit - radii) as f32).min(self.margin),
            along: solid::surface_coordinates(&pair.b, found.point),
        }
    }

    /// Whether a pair with a box touches even without its radii.
    pub fn cores_meet(&self, key: ContactKey) -> bool {
        self.placed(key).0.separation(CONVEX_TIE).is_some_and(|found| found.distance <= CONVEX_TIE)
    }

    /// Whether both features' bounds touch the query's region.
    pub fn is_in_region(&self, key: ContactKey) -> bool {
        let [lower, upper] = self.region().map(widen);
        features(key).into_iter().all(|(kind, id)| {
            let ([lo, hi], radius) = self.input.bounds(kind, id);
            (lo - upper).max(lower - hi).max_element() <= radius
        })
    }

    fn bounds_meet(&self, key: ContactKey) -> bool {
        let [([a_lo, a_hi], a_radius), ([b_lo, b_hi], b_radius)] =
            features(key).map(|(kind, id)| self.input.bounds(kind, id));
        (b_lo - a_hi).max(a_lo - b_hi).max_element() <= a_radius + b_radius + f64::from(self.margin)
    }

    fn touches_solid(&self, key: ContactKey) -> bool {
        let (pair, radii) = self.placed(key);
        let reach = (radii + f64::from(self.margin)) / pair.unit + CONVEX_TIE;
        pair.separation(reach).is_some_and(|found| found.distance <= reach)
    }

    fn placed(&self, key: ContactKey) -> (Placed, f64) {
        let [(a, a_radius), (b, b_radius)] = features(key).map(|(kind, id)| self.input.convex(kind, id));
        (Placed::new(&a, &b, 0.0), a_radius + b_radius)
    }
}

fn features(key: ContactKey) -> [(FeatureKind, u32); 2] {
    let [a, b] = key.kind().features();
    [(a, key.a()), (b, key.b())]
}
