//! Reads a set's primitives from a job's input. `shaders/bvh/primitives/` holds the twins.

use glam::Vec4;

use super::wrap::Wrapped;
use crate::geometry::aabb::Aabb;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::obb::Obb;
use crate::job::{Input, PrimitiveClass, PrimitiveSet, Tables};
use crate::types::{FeatureKind, Revision};

#[derive(Clone, Copy)]
pub(crate) struct Primitives<'a> {
    pub set: PrimitiveSet,
    pub tables: &'a Tables,
    pub vertices: &'a [Sphere],
    ends: &'a [Sphere],
    obbs: &'a [Obb],
    aabbs: &'a [Aabb],
    /// Ids that replace the set's own, unless there are none.
    subset: &'a [u32],
}

impl<'a> Primitives<'a> {
    pub fn new(input: &'a Input, set: &PrimitiveSet) -> Self {
        let (vertices, ends) = if set.bounding.is_framed() {
            input.framed.split_at(input.vertices.len())
        } else {
            (&input.vertices[..], &input.ends[..])
        };
        Self {
            set: *set,
            tables: &input.tables,
            vertices,
            ends,
            obbs: &input.obbs,
            aabbs: &input.aabbs,
            subset: &[],
        }
    }

    /// With any wrapped particles in place of the caller's.
    pub fn wrapped(self, Wrapped { vertices, ends }: &'a Wrapped) -> Self {
        if vertices.is_empty() { self } else { Self { vertices, ends, ..self } }
    }

    /// Only these of the set, as a set that has no BVH yet.
    pub fn subset(self, ids: &'a [u32]) -> Self {
        Self {
            set: PrimitiveSet { count: ids.len() as u32, formed: Revision::next(), ..self.set },
            subset: ids,
            ..self
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn id(&self, index: u32) -> u32 {
        if self.subset.is_empty() { self.tables.id(&self.set, index) } else { self.subset[index as usize] }
    }

    /// Only for a scene with several worlds.
    #[cfg_attr(optimized, inline(always))]
    pub fn world(&self, id: u32) -> u32 {
        self.tables.label(self.set.class.feature(), id).world
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn position(&self, vertex: u32) -> [f32; 3] {
        let [x, y, z, _] = self.vertices[vertex as usize];
        [x, y, z]
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn triangle(&self, face: u32) -> [[f32; 3]; 3] {
        self.tables.vertices(FeatureKind::Face, face).map(|vertex| self.position(vertex))
    }

    /// The AABB around a primitive without its radius, and that radius.
    #[cfg_attr(optimized, inline(always))]
    pub fn core(&self, id: u32) -> (Aabb, f32) {
        if self.set.class == PrimitiveClass::Aabbs {
            return (self.aabbs[id as usize], 0.0);
        }
        let corners = self.tables.vertices(self.set.class.feature(), id);
        let [mut lo, mut hi] = span(self.vertices, corners);
        let radius = hi.w;
        if self.set.class == PrimitiveClass::Obbs {
            return (self.obbs[id as usize].bounds(), radius);
        }
        if self.set.bounding.is_swept() {
            let [end_lo, end_hi] = span(self.ends, corners);
            (lo, hi) = (lo.min(end_lo), hi.max(end_hi));
        }
        ([lo.truncate().into(), hi.truncate().into()], radius)
    }
}

#[cfg_attr(optimized, inline(always))]
fn span(vertices: &[Sphere], [a, b, c]: [u32; 3]) -> [Vec4; 2] {
    let (a, b, c) = (
        Vec4::from(vertices[a as usize]),
        Vec4::from(vertices[b as usize]),
        Vec4::from(vertices[c as usize]),
    );
    [a.min(b).min(c), a.max(b).max(c)]
}
