//! Wraps particles into their periodic cells, for their BVHs to hold.

use rayon::prelude::*;

use crate::cpu::BLOCK;
use crate::geometry::distance::sphere::Sphere;
use crate::job::Input;
use crate::types::{Result, memory};

/// Copies of an input's vertices and ends. They are empty if no particle needs wrapping.
#[derive(Default)]
pub(crate) struct Wrapped {
    pub vertices: Vec<Sphere>,
    pub ends: Vec<Sphere>,
}

impl Wrapped {
    pub fn update(&mut self, input: &Input) -> Result<()> {
        for (wrapped, points) in [(&mut self.vertices, &input.vertices), (&mut self.ends, &input.ends)] {
            wrapped.clear();
            if input.needs_wrapping() {
                memory::reserve(wrapped, points.len())?;
                let points = points.par_iter().enumerate().with_min_len(BLOCK);
                wrapped.par_extend(points.map(|(vertex, &point)| input.wrapped(vertex, point)));
            }
        }
        Ok(())
    }
}
