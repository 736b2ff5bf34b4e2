//! Reads a set's elements from a job's input. `shaders/sources/` holds the twins.

use glam::Vec4;

use crate::geometry::aabb::Aabb;
use crate::geometry::solid::Solid;
use crate::geometry::sphere::Sphere;
use crate::job::{Bounding, Class, Input, Set, Tables};

#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    pub set: Set,
    pub tables: &'a Tables,
    pub vertices: &'a [Sphere],
    ends: &'a [Sphere],
    solids: &'a [Solid],
    boxes: &'a [Aabb],
}

impl<'a> Members<'a> {
    pub fn new(input: &'a Input, set: &Set) -> Self {
        Self {
            set: *set,
            tables: &input.tables,
            vertices: &input.vertices,
            ends: &input.ends,
            solids: &input.solids,
            boxes: &input.boxes,
        }
    }

    #[inline(always)]
    pub fn id(&self, index: u32) -> u32 {
        self.tables.id(&self.set, index)
    }

    /// Only for a scene with several worlds.
    #[inline(always)]
    pub fn world(&self, id: u32) -> u32 {
        self.tables.body(self.set.class.feature(), id).1.world
    }

    /// The box around an element without its radius, and that radius.
    #[inline(always)]
    pub fn core(&self, id: u32) -> (Aabb, f32) {
        if self.set.class == Class::Boxes {
            return (self.boxes[id as usize], 0.0);
        }
        let corners = self.tables.vertices(self.set.class.feature(), id);
        let [mut lo, mut hi] = span(self.vertices, corners);
        let radius = lo.w;
        if self.set.class == Class::Solids {
            return (self.solids[id as usize].bounds(), radius);
        }
        if matches!(self.set.bounding, Bounding::Swept) {
            let [end_lo, end_hi] = span(self.ends, corners);
            (lo, hi) = (lo.min(end_lo), hi.max(end_hi));
        }
        ([lo.truncate().into(), hi.truncate().into()], radius)
    }
}

#[inline(always)]
fn span(vertices: &[Sphere], [a, b, c]: [u32; 3]) -> [Vec4; 2] {
    let (a, b, c) = (
        Vec4::from(vertices[a as usize]),
        Vec4::from(vertices[b as usize]),
        Vec4::from(vertices[c as usize]),
    );
    [a.min(b).min(c), a.max(b).max(c)]
}
