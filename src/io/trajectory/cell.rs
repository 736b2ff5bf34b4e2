//! A frame's cell, as its file gives it.

use glam::{DMat3, DVec3};

use crate::bodies::PeriodicBox;
use crate::io::error::Fault;
use crate::io::origin::Origin;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub corner: DVec3,
    /// The cell vectors, as columns.
    pub lattice: DMat3,
    pub periodic: [bool; 3],
    pub line: usize,
}

impl Cell {
    /// Whether z = 0 lies strictly inside, as LAMMPS requires of a two-dimensional run.
    pub fn straddles_zero(&self) -> bool {
        self.corner.z < 0.0 && self.corner.z + self.lattice.z_axis.z > 0.0
    }

    /// `None` if no axis is periodic.
    pub fn periodic_box(&self, origin: &Origin) -> Result<Option<PeriodicBox>, Fault> {
        if !self.periodic.contains(&true) {
            return Ok(None);
        }
        let cell =
            if self.is_box() { self.as_box(origin)? } else { self.as_vectors(origin)? }.axes(self.periodic);
        let degenerate = "the periodic cell is degenerate, since a vector is zero or lies in the line or plane of the others";
        cell.cell().map(|_| Some(cell)).map_err(|_| Fault::about_cell(degenerate))
    }

    fn periodic_axes(&self) -> impl Iterator<Item = usize> {
        (0..3).filter(|&axis| self.periodic[axis])
    }

    /// Whether each vector runs up its own axis. One that runs down gives shifts of the other sign.
    fn is_box(&self) -> bool {
        // Programs leave an f64's cosine of a right angle in their cells.
        self.periodic_axes().all(|axis| {
            let side = self.lattice.col(axis);
            side.abs().element_sum() <= side[axis] * (1.0 + 1e-9)
        })
    }

    fn as_box(&self, origin: &Origin) -> Result<PeriodicBox, Fault> {
        let (mut lower, mut upper) = ([0.0; 3], [0.0; 3]);
        for axis in self.periodic_axes() {
            let start = self.corner[axis];
            lower[axis] = origin.number(start, "the cell", Some(axis))?;
            upper[axis] = origin.number(start + self.lattice.col(axis)[axis], "the cell", Some(axis))?;
        }
        Ok(PeriodicBox::new(lower, upper))
    }

    fn as_vectors(&self, origin: &Origin) -> Result<PeriodicBox, Fault> {
        let (mut corner, mut vectors) = ([0.0; 3], [[0.0; 3]; 3]);
        for axis in 0..3 {
            corner[axis] = origin.number(self.corner[axis], "the cell", Some(axis))?;
            for vector in self.periodic_axes() {
                vectors[vector][axis] = origin.number(self.lattice.col(vector)[axis], "the cell", None)?;
            }
        }
        Ok(PeriodicBox::from_vectors(corner, vectors))
    }
}
