//! A snapshot of validated input, which later changes to the scene do not reach.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3A, Vec4};

use super::periodic::{Periodic, Placement};
use super::tables::Tables;
use crate::geometry::aabb::Aabb;
use crate::geometry::distance::convex::Convex;
use crate::geometry::distance::exact::pair_in_f64;
use crate::geometry::distance::features::Pair;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::obb::{OBB_ROWS, Obb};
use crate::geometry::real::widen;
use crate::types::{ContactKey, FeatureKind, Revision};

#[derive(Clone, Default)]
pub(crate) struct Input {
    /// Every body's vertices with their radii. Empty for the broadphase, which has `aabbs` instead.
    pub vertices: Arc<Vec<Sphere>>,
    /// For a sweep, where each vertex ends, with its body's [code](super::ccd::pair_mode) in place of the
    /// radius. A negative one stands for 0, and adds its size to what a resting pair is kept apart by. It changes only when its start does.
    pub ends: Arc<Vec<Sphere>>,
    /// What [framed](super::Bounding::Framed) BVHs bound in place of `vertices`, and then in place of any `ends`. A feature's radius
    /// is the largest of its vertices'.
    pub framed: Arc<Vec<Sphere>>,
    pub obbs: Arc<Vec<Obb>>,
    pub obbs_moved: Revision,
    pub aabbs: Arc<Vec<Aabb>>,
    pub tables: Arc<Tables>,
    pub layout: SceneLayout,
    pub changes: Arc<Changes>,
    pub periodic: Option<Arc<Periodic>>,
}

/// Cached pairs hold while this stays the same, less those with a vertex that has been switched off.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SceneLayout {
    /// When bodies or filters last changed, or a rebuild was called for.
    pub bodies: Revision,
    /// When features last changed in a way that may add pairs.
    pub features: Revision,
}

impl SceneLayout {
    pub fn next() -> Self {
        let now = Revision::next();
        Self { bodies: now, features: now }
    }
}

/// Runs of an input's [bytes](Input::bytes), and when each last changed.
#[derive(Default)]
pub(crate) struct Changes {
    runs: Vec<(Range<usize>, Revision)>,
    pub latest: Revision,
}

impl Changes {
    pub fn new(runs: Vec<(Range<usize>, Revision)>) -> Self {
        Self { latest: runs.iter().map(|&(_, changed)| changed).max().unwrap_or_default(), runs }
    }

    /// Neighbouring runs are joined, so that thousands of small bodies take one write.
    pub fn since(&self, since: Revision) -> Vec<Range<usize>> {
        let (mut joined, runs) =
            (Vec::<Range<usize>>::new(), if self.latest > since { &self.runs[..] } else { &[] });
        for (run, _) in runs.iter().filter(|(_, changed)| *changed > since) {
            match joined.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => joined.push(run.clone()),
            }
        }
        joined
    }
}

impl Input {
    pub fn bytes(&self) -> &[u8] {
        if self.aabbs.is_empty() {
            bytemuck::cast_slice(&self.vertices)
        } else {
            bytemuck::cast_slice(&self.aabbs)
        }
    }

    /// On a GPU the vertices are followed by the OBBs, the ends and the framed vertices.
    pub fn obbs_at(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub fn ends_at(&self) -> u32 {
        (self.vertices.len() + OBB_ROWS * self.obbs.len()) as u32
    }

    pub fn framed_at(&self) -> u32 {
        self.ends_at() + self.ends.len() as u32
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn position(&self, vertex: u32) -> [f32; 3] {
        let [x, y, z, _] = self.vertices[vertex as usize];
        [x, y, z]
    }

    /// The vertices of a pair of features, laid out as by [`Tables::corners`].
    pub fn corners(&self, key: ContactKey) -> [Sphere; 5] {
        self.tables.corners(key.kind(), key.a(), key.b()).map(|vertex| self.vertices[vertex as usize])
    }

    /// A pair's `vertices` in `f64`. In a periodic scene `a` is moved to the origin, and `b` to its image from there.
    #[inline]
    pub fn pair(&self, vertices: &[Sphere], &Placement { key, translation, .. }: &Placement) -> Pair<f64> {
        let corners = self.tables.corners(key.kind(), key.a(), key.b());
        let mut pair = pair_in_f64(corners.map(|vertex| vertices[vertex as usize]));
        if let Some(translation) = translation {
            let [a, _, b0, b1, b2] = pair.corners;
            let image = |b| b - a + translation.into();
            pair.corners = [a.zero(), a.zero(), image(b0), image(b1), image(b2)];
        }
        pair
    }

    /// A feature's core in `f64`, and its radius. A simplex is moved by `offset`.
    pub fn convex(&self, kind: FeatureKind, id: u32, offset: DVec3) -> (Convex, f64) {
        let (corners, radius) = self.widened(kind, id, offset);
        match kind {
            FeatureKind::Box => (self.obbs[id as usize].convex(), radius),
            _ => (Convex::simplex(kind, corners), radius),
        }
    }

    /// The AABB around [that core](Self::convex), and the radius.
    pub fn bounds(&self, kind: FeatureKind, id: u32, offset: DVec3) -> ([DVec3; 2], f64) {
        let ([a, b, c], radius) = self.widened(kind, id, offset);
        match kind {
            FeatureKind::Box => (self.obbs[id as usize].bounds().map(widen), radius),
            _ => ([a.min(b).min(c), a.max(b).max(c)], radius),
        }
    }

    /// As [`bounds`](Self::bounds), in `f32` and with no offset. Nothing is rounded.
    #[cfg_attr(optimized, inline(always))]
    pub fn core_bounds(&self, kind: FeatureKind, id: u32) -> ([Vec3A; 2], f32) {
        let [a, b, c] = self.tables.vertices(kind, id);
        let at = |vertex: u32| Vec4::from(self.vertices[vertex as usize]);
        let (a, b, c) = (at(a), at(b), at(c));
        match kind {
            FeatureKind::Box => (self.obbs[id as usize].bounds().map(Vec3A::from), a.w),
            _ => ([Vec3A::from_vec4(a.min(b).min(c)), Vec3A::from_vec4(a.max(b).max(c))], a.w),
        }
    }

    /// Whether the topology lets a backend's candidate be tested.
    pub fn admits(&self, key: ContactKey) -> bool {
        match self.periodic {
            Some(_) => self.admits_image(key),
            None => {
                self.tables.admits(key.kind(), key.b(), self.tables.corners(key.kind(), key.a(), key.b()))
            }
        }
    }

    fn widened(&self, kind: FeatureKind, id: u32, offset: DVec3) -> ([DVec3; 3], f64) {
        let corners = self.tables.vertices(kind, id).map(|vertex| self.vertices[vertex as usize]);
        (corners.map(|[x, y, z, _]| widen([x, y, z]) + offset), corners[0][3].into())
    }
}
