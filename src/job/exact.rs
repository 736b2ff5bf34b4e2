//! The exact tests: what the host decides of a pair in `f64` or by exact predicates, for both backends.

use glam::{DVec3, Vec3A};

use super::input::Input;
use super::output::Output;
use super::periodic::Placement;
use super::surface::Surroundings;
use crate::geometry::distance::convex::{CONVEX_TIE, ConvexPair};
use crate::geometry::distance::exact::{features_touch, spheres_touch};
use crate::geometry::distance::sphere::{RELATIVE_ERROR_BOUND, Sphere};
use crate::geometry::intersection::adjacent;
use crate::geometry::intersection::exact::edge_meets_face;
use crate::geometry::obb;
use crate::geometry::real::widen;
use crate::geometry::static_kind::{Kind, StaticKind};
use crate::types::{ContactGeometry, ContactKey, ContactKind, FeatureKind};

/// A driver that flushes subnormal numbers cannot tell so small a gap from none.
const FLUSHED_GAP: f64 = 1e-37;

#[derive(Clone, Copy)]
pub(crate) struct ExactTests<'a> {
    input: &'a Input,
    margin: f32,
    output: &'a Output,
}

impl<'a> ExactTests<'a> {
    #[cfg_attr(optimized, inline(always))]
    pub fn new(input: &'a Input, margin: f32, output: &'a Output) -> Self {
        Self { input, margin, output }
    }

    /// Whether a pair is within the margin or, for an edge and a face, crosses.
    pub fn is_contact(&self, key: ContactKey) -> bool {
        self.is_contact_at(&self.input.placement(key))
    }

    pub fn is_contact_at(&self, placement: &Placement) -> bool {
        self.is_within_margin(placement) && self.is_on_surface(placement)
    }

    /// Whether a contact is kept: always, unless the query is for surface contacts.
    #[inline]
    pub fn is_on_surface(&self, placement: &Placement) -> bool {
        self.output.crease_slope().is_none_or(|slope| Surroundings::keep(self.input, slope, placement))
    }

    fn is_within_margin(&self, placement: &Placement) -> bool {
        if self.output.bounds_only {
            return self.bounds_meet(placement);
        }
        let (key, pair) = (placement.key, || self.input.pair(&self.input.vertices, placement));
        match key.kind() {
            ContactKind::VertexVertex => spheres_touch(&pair(), self.margin),
            kind @ (ContactKind::VertexEdge | ContactKind::VertexFace | ContactKind::EdgeEdge) => {
                features_touch(kind, &pair(), self.margin)
            }
            ContactKind::VertexBox | ContactKind::BoxBox => {
                self.bounds_meet(placement) && self.touches_obb(placement)
            }
            ContactKind::EdgeFace => self
                .adjacent_vertices(key)
                .map_or_else(|| edge_meets_face(self.input.corners(key)), adjacent::overlap),
        }
    }

    /// Whether a pair's own AABBs come within the margin. A sampled frame counts by this where `f32` cannot tell.
    pub fn is_pair_test(&self, key: ContactKey) -> bool {
        let placement = &self.input.placement(key);
        self.bounds_gap(placement) <= FLUSHED_GAP || self.is_contact_at(placement)
    }

    /// For each of a backend's sorted keys, whether it may be tested and is a [pair test](Self::is_pair_test). It may
    /// say no of one that only just is.
    pub fn are_pair_tests(&self, keys: &[ContactKey]) -> Vec<bool> {
        if self.input.periodic.is_some() {
            return keys.iter().map(|&key| self.input.admits_image(key) && self.is_pair_test(key)).collect();
        }
        let mut are_near = Vec::with_capacity(keys.len());
        for keys in ContactKey::by_kind(keys) {
            let (kind, near) = (keys[0].kind(), &mut are_near);
            // The usual kinds get a loop of their own, without branches.
            match kind {
                ContactKind::VertexVertex => {
                    self.find_near(StaticKind::<{ ContactKind::VertexVertex as u8 }>, keys, near)
                }
                ContactKind::VertexFace => {
                    self.find_near(StaticKind::<{ ContactKind::VertexFace as u8 }>, keys, near)
                }
                ContactKind::EdgeEdge => {
                    self.find_near(StaticKind::<{ ContactKind::EdgeEdge as u8 }>, keys, near)
                }
                _ => self.find_near(kind, keys, near),
            }
        }
        are_near
    }

    fn find_near(&self, kind: impl Kind, keys: &[ContactKey], are_near: &mut Vec<bool>) {
        are_near.extend(keys.iter().map(|key| {
            let [a_kind, b_kind] = kind.get().features();
            let ([a_lo, a_hi], a_radius) = self.input.core_bounds(a_kind, key.a());
            let ([b_lo, b_hi], b_radius) = self.input.core_bounds(b_kind, key.b());
            let reach = (a_radius + b_radius + self.margin) * (1.0 - RELATIVE_ERROR_BOUND);
            (b_lo - a_hi).max(a_lo - b_hi).cmple(Vec3A::splat(reach)).all()
        }));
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
            && (!key.is_borderline() || self.is_contact(key))
    }

    /// Drops the pairs from `first` on that are outside the query's region, before they count towards its limit.
    #[inline]
    pub fn keep_to_region(&self, keys: &mut Vec<ContactKey>, first: usize) {
        if self.output.region.is_some() {
            keys.extract_if(first.., |key| !self.is_in_region(*key)).for_each(drop);
        }
    }

    /// Of a contact with an OBB.
    pub fn obb_geometry(&self, key: ContactKey) -> ContactGeometry {
        let (pair, radii) = self.convex_pair(&self.input.placement(key));
        let found = pair.separation(f64::INFINITY).expect("no axis shows that much");
        ContactGeometry {
            normal: found.normal.as_vec3().into(),
            gap: ((found.distance * pair.unit - radii) as f32).min(self.margin),
            barycentric: obb::surface_coordinates(&pair.b, found.point),
        }
    }

    /// Whether a pair with an OBB touches even without its radii.
    pub fn cores_meet(&self, key: ContactKey) -> bool {
        let (pair, _) = self.convex_pair(&self.input.placement(key));
        pair.separation(CONVEX_TIE).is_some_and(|found| found.distance <= CONVEX_TIE)
    }

    /// Whether both features' bounds touch the query's region. Particles are wrapped into a periodic cell first.
    pub fn is_in_region(&self, key: ContactKey) -> bool {
        let ([lower, upper], (key, _)) =
            (self.output.finite_region().map(widen), self.input.split_image(key));
        let cell = self.input.stencil(key.a()).map(|stencil| &stencil.cell);
        key.kind().features().into_iter().zip([key.a(), key.b()]).all(|(kind, id)| {
            let (bounds, radius) = self.input.bounds(kind, id, DVec3::ZERO);
            let [lo, hi] = cell
                .filter(|_| kind == FeatureKind::Vertex)
                .map_or(bounds, |cell| [cell.wrapped(bounds[0]); 2]);
            (lo - upper).max(lower - hi).max_element() <= radius
        })
    }

    fn bounds_meet(&self, placement: &Placement) -> bool {
        self.bounds_gap(placement) <= 0.0
    }

    /// How far beyond the margin the two AABBs are.
    fn bounds_gap(&self, placement: &Placement) -> f64 {
        let [([a_lo, a_hi], a_radius), ([b_lo, b_hi], b_radius)] =
            features(placement).map(|(kind, id, offset)| self.input.bounds(kind, id, offset));
        (b_lo - a_hi).max(a_lo - b_hi).max_element() - (a_radius + b_radius + f64::from(self.margin))
    }

    fn touches_obb(&self, placement: &Placement) -> bool {
        let (pair, radii) = self.convex_pair(placement);
        let reach = (radii + f64::from(self.margin)) / pair.unit + CONVEX_TIE;
        pair.separation(reach).is_some_and(|found| found.distance <= reach)
    }

    fn convex_pair(&self, placement: &Placement) -> (ConvexPair, f64) {
        let [(a, a_radius), (b, b_radius)] =
            features(placement).map(|(kind, id, offset)| self.input.convex(kind, id, offset));
        (ConvexPair::new(&a, &b, 0.0), a_radius + b_radius)
    }
}

/// Each with its offset. It is `a` that moves to a periodic image, since `b` may be an OBB.
fn features(&Placement { key, translation, .. }: &Placement) -> [(FeatureKind, u32, DVec3); 2] {
    let [a, b] = key.kind().features();
    [(a, key.a(), -translation.unwrap_or_default()), (b, key.b(), DVec3::ZERO)]
}
