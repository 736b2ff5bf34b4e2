//! Wraps particles into their periodic cells, for their BVHs to hold.

use rayon::prelude::*;

use crate::cpu::BLOCK;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::widen;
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
            let Some(periodic) = input.periodic.as_ref().filter(|periodic| !periodic.outside.is_empty())
            else {
                continue;
            };
            memory::reserve(wrapped, points.len())?;
            let wrap = |(index, &[x, y, z, w]): (usize, &Sphere)| {
                let run = periodic.outside.partition_point(|(run, _)| run.end <= index);
                let Some(&(_, world)) = periodic.outside.get(run).filter(|(run, _)| run.contains(&index))
                else {
                    return [x, y, z, w];
                };
                // An end goes with its start.
                let (cell, [start @ .., _]) =
                    (&periodic.stencils[world as usize].cell, input.vertices[index]);
                (widen([x, y, z]) - cell.translation(cell.wraps(start))).as_vec3().extend(w).into()
            };
            wrapped.par_extend(points.par_iter().enumerate().with_min_len(BLOCK).map(wrap));
        }
        Ok(())
    }
}
