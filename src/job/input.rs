//! A snapshot of validated input, which later changes to the scene do not reach.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::{Stamp, Tables};
use crate::geometry::aabb::Aabb;
use crate::geometry::convex::Convex;
use crate::geometry::period::Period;
use crate::geometry::real::widen;
use crate::geometry::solid::{SOLID_ROWS, Solid};
use crate::geometry::sphere::Sphere;
use crate::{ContactKey, FeatureKind};

#[derive(Default)]
pub(crate) struct Input {
    /// Every body's vertices with their radii. Empty for the broadphase, which has `boxes` instead.
    pub vertices: Arc<Vec<Sphere>>,
    /// For a sweep, where each vertex ends, with its body's [code](super::sweep::pair_mode) in place of the
    /// radius. A negative one stands for 0, and adds its size to what a resting pair is kept apart by. It changes only when its start does.
    pub ends: Arc<Vec<Sphere>>,
    pub solids: Arc<Vec<Solid>>,
    pub solids_moved: Stamp,
    pub boxes: Arc<Vec<Aabb>>,
    pub tables: Arc<Tables>,
    /// Runs of [`bytes`](Self::bytes), and when each last changed.
    pub changes: Vec<(Range<usize>, Stamp)>,
    pub period: Option<Period>,
}

impl Input {
    pub fn bytes(&self) -> &[u8] {
        if self.boxes.is_empty() {
            bytemuck::cast_slice(&self.vertices)
        } else {
            bytemuck::cast_slice(&self.boxes)
        }
    }

    /// On a GPU the solids follow the vertices, and the ends follow those.
    pub fn solids_at(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub fn ends_at(&self) -> u32 {
        (self.vertices.len() + SOLID_ROWS * self.solids.len()) as u32
    }

    /// The vertices of a pair of features, laid out as by [`Tables::corners`].
    pub fn corners(&self, key: ContactKey) -> [Sphere; 5] {
        self.tables.corners(key.kind(), key.a(), key.b()).map(|vertex| self.vertices[vertex as usize])
    }

    /// A feature's core in `f64`, and its radius.
    pub fn convex(&self, kind: FeatureKind, id: u32) -> (Convex, f64) {
        let (corners, radius) = self.widened(kind, id);
        match kind {
            FeatureKind::Box => (self.solids[id as usize].convex(), radius),
            _ => (Convex::simplex(kind, corners), radius),
        }
    }

    /// The box around a feature's core, and its radius.
    pub fn bounds(&self, kind: FeatureKind, id: u32) -> ([DVec3; 2], f64) {
        let ([a, b, c], radius) = self.widened(kind, id);
        match kind {
            FeatureKind::Box => (self.solids[id as usize].bounds().map(widen), radius),
            _ => ([a.min(b).min(c), a.max(b).max(c)], radius),
        }
    }

    fn widened(&self, kind: FeatureKind, id: u32) -> ([DVec3; 3], f64) {
        let corners = self.tables.vertices(kind, id).map(|vertex| self.vertices[vertex as usize]);
        (corners.map(|[x, y, z, _]| widen([x, y, z])), corners[0][3].into())
    }
}
