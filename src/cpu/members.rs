//! Reads a set's elements from a job's input. `shaders/sources/` holds the twins.

use glam::Vec4;

use crate::geometry::aabb::{self, Aabb};
use crate::geometry::sphere::{BOX_GROWTH, Sphere};
use crate::job::{Class, Input, Set, Tables};

#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    pub set: Set,
    pub tables: &'a Tables,
    pub vertices: &'a [Sphere],
    boxes: &'a [Aabb],
}

impl<'a> Members<'a> {
    pub fn new(input: &'a Input, set: &Set) -> Self {
        Self { set: *set, tables: &input.tables, vertices: &input.vertices, boxes: &input.boxes }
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
        let [a, b, c] = self.tables.vertices(self.set.class.feature(), id);
        let [a, b, c] = [a, b, c].map(
            #[inline(always)]
            |vertex| Vec4::from(self.vertices[vertex as usize]),
        );
        ([a.min(b).min(c).truncate().into(), a.max(b).max(c).truncate().into()], a.w)
    }

    /// What a tree of boxes holds for an element.
    #[inline(always)]
    pub fn bounds(&self, id: u32) -> Aabb {
        let (core, radius) = self.core(id);
        match self.set.bounding.lattice() {
            Some(lattice) => lattice.bounds(core, radius),
            None if self.set.class == Class::Boxes => core,
            None => aabb::grow(core, radius * BOX_GROWTH),
        }
    }
}
