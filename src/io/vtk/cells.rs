//! Turns each type of cell into segments or faces. A quadratic cell is divided at its further points.

use super::array::{Lists, take_counted};
use super::boundary::NO_SOLID;
use crate::io::error::{Fault, push};
use crate::io::faces::strip_triangles;

pub(super) const POLY_VERTEX: u32 = 2;
pub(super) const POLY_LINE: u32 = 4;
pub(super) const TRIANGLE_STRIP: u32 = 6;
pub(super) const POLYGON: u32 = 7;
pub(super) const PIXEL: u32 = 8;
pub(super) const VOXEL: u32 = 11;
pub(super) const POLYHEDRON: u32 = 42;

/// A solid's faces, all wound alike. A quadratic face lists its corners, then its edges' midpoints, then any centre.
type Solid = &'static [&'static [u8]];

const TETRAHEDRON: Solid = &[&[0, 2, 1], &[0, 1, 3], &[1, 2, 3], &[2, 0, 3]];
const PYRAMID: Solid = &[&[0, 3, 2, 1], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]];
const VOXEL_FACES: Solid =
    &[&[0, 2, 3, 1], &[4, 5, 7, 6], &[0, 1, 5, 4], &[1, 3, 7, 5], &[3, 2, 6, 7], &[2, 0, 4, 6]];
const TETRAHEDRON_10: Solid =
    &[&[0, 2, 1, 6, 5, 4], &[0, 1, 3, 4, 8, 7], &[1, 2, 3, 5, 9, 8], &[2, 0, 3, 6, 7, 9]];
const PYRAMID_13: Solid = &[
    &[0, 3, 2, 1, 8, 7, 6, 5],
    &[0, 1, 4, 5, 10, 9],
    &[1, 2, 4, 6, 11, 10],
    &[2, 3, 4, 7, 12, 11],
    &[3, 0, 4, 8, 9, 12],
];
/// A cell of 15 points lacks the centres.
const WEDGE_18: Solid = &[
    &[0, 2, 1, 8, 7, 6],
    &[3, 4, 5, 9, 10, 11],
    &[0, 1, 4, 3, 6, 13, 9, 12, 15],
    &[1, 2, 5, 4, 7, 14, 10, 13, 16],
    &[2, 0, 3, 5, 8, 12, 11, 14, 17],
];
/// A cell of 20 points lacks the centres.
const HEXAHEDRON_27: Solid = &[
    &[0, 3, 2, 1, 11, 10, 9, 8, 24],
    &[4, 5, 6, 7, 12, 13, 14, 15, 25],
    &[0, 1, 5, 4, 8, 17, 12, 16, 22],
    &[1, 2, 6, 5, 9, 18, 13, 17, 21],
    &[2, 3, 7, 6, 10, 19, 14, 18, 23],
    &[3, 0, 4, 7, 11, 16, 15, 19, 20],
];
const MAX_FACE_POINTS: usize = 9;

#[derive(Default)]
pub(super) struct Cells {
    pub segments: Vec<[u32; 2]>,
    pub faces: Lists,
    /// For each face, the number of its solid, or `NO_SOLID`.
    pub owners: Vec<u32>,
    pub solids: u32,
    /// Points that are in a solid and on none of its faces.
    pub centres: Vec<u32>,
    corners: Vec<u32>,
}

impl Cells {
    /// `kind` is VTK's number for the type. Lagrange cells, from 68, are read where they equal a plain or quadratic one.
    pub fn add(&mut self, kind: u32, points: &[u32]) -> Result<(), Fault> {
        match (kind, points.len()) {
            (0..=POLY_VERTEX, _) | (POLYGON, 0 | 1) => Ok(()),
            (3 | POLY_LINE, _) | (POLYGON | 68, 2) => self.add_line(points),
            (21 | 68, 3) => self.add_line(&[points[0], points[2], points[1]]),
            (5 | 69, 3) | (9 | 70, 4) | (POLYGON, _) => self.add_face(points, NO_SOLID),
            (PIXEL, 4) => self.add_face(&[0, 1, 3, 2].map(|corner| points[corner]), NO_SOLID),
            (TRIANGLE_STRIP, _) => {
                strip_triangles(points).try_for_each(|face| self.add_face(&face, NO_SOLID))
            }
            (22 | 69, 6) | (34 | 69, 7) | (23, 8) | (28 | 70, 9) => self.add_quadratic_face(points, NO_SOLID),
            (10 | 71, 4) => self.add_solid(TETRAHEDRON, points),
            (14, 5) => self.add_solid(PYRAMID, points),
            (VOXEL, 8) => self.add_solid(VOXEL_FACES, points),
            (13 | 73, 6) | (12 | 72, 8) | (15, 10) | (16, 12) => self.add_prism(points),
            (24 | 71, 10) => self.add_solid(TETRAHEDRON_10, points),
            (27, 13) => self.add_solid(PYRAMID_13, points),
            (26, 15) | (32, 18) => self.add_solid(WEDGE_18, points),
            (25, 20) => self.add_solid(HEXAHEDRON_27, points),
            (29, 27) => {
                push(&mut self.centres, points[26]).and_then(|()| self.add_solid(HEXAHEDRON_27, points))
            }
            (_, count) => Err(Fault::new(format!(
                "a cell of type {kind} with {count} points is not read: apply Extract Surface in ParaView, and save .vtp"
            ))),
        }
    }

    /// Takes the number of faces from `stream`, and then each face after its length. `point` checks each index.
    pub fn add_polyhedron(
        &mut self,
        stream: &mut &[u32],
        point: impl Fn(u32) -> Result<u32, Fault>,
    ) -> Result<(), Fault> {
        let &count =
            stream.split_off_first().ok_or_else(|| Fault::new("a polyhedron has no list of faces"))?;
        let (solid, mut face) = (self.next_solid(), Vec::new());
        for _ in 0..count {
            face.clear();
            take_counted(stream)?.iter().try_for_each(|&index| push(&mut face, point(index)?))?;
            self.add_face(&face, solid)?;
        }
        Ok(())
    }

    fn next_solid(&mut self) -> u32 {
        self.solids += 1;
        self.solids - 1
    }

    fn add_line(&mut self, points: &[u32]) -> Result<(), Fault> {
        points.windows(2).try_for_each(|ends| push(&mut self.segments, [ends[0], ends[1]]))
    }

    fn add_solid(&mut self, faces: Solid, points: &[u32]) -> Result<(), Fault> {
        let solid = self.next_solid();
        faces.iter().try_for_each(|face| {
            let mut own = [0; MAX_FACE_POINTS];
            let present = face.iter().filter_map(|&index| points.get(usize::from(index)));
            let len = own.iter_mut().zip(present).map(|(own, &point)| *own = point).count();
            if len > 4 {
                self.add_quadratic_face(&own[..len], solid)
            } else {
                self.add_face(&own[..len], solid)
            }
        })
    }

    /// One polygon and then the opposite one, as in a wedge or a hexahedron.
    fn add_prism(&mut self, points: &[u32]) -> Result<(), Fault> {
        let (solid, (bottom, top)) = (self.next_solid(), points.split_at(points.len() / 2));
        self.add_face(&bottom.iter().rev().copied().collect::<Vec<_>>(), solid)?;
        self.add_face(top, solid)?;
        (0..top.len()).try_for_each(|at| {
            let next = (at + 1) % top.len();
            self.add_face(&[bottom[at], bottom[next], top[next], top[at]], solid)
        })
    }

    fn add_quadratic_face(&mut self, points: &[u32], owner: u32) -> Result<(), Fault> {
        let sides = points.len() / 2;
        let (middles, centre) = (&points[sides..2 * sides], points.get(2 * sides));
        for (at, &corner) in points[..sides].iter().enumerate() {
            let (before, after) = (middles[(at + sides - 1) % sides], middles[at]);
            match centre {
                Some(&centre) => self.add_face(&[before, corner, after, centre], owner)?,
                None => self.add_face(&[before, corner, after], owner)?,
            }
        }
        if centre.is_some() { Ok(()) } else { self.add_face(middles, owner) }
    }

    fn add_face(&mut self, points: &[u32], owner: u32) -> Result<(), Fault> {
        self.corners.clear();
        points.iter().try_for_each(|&point| push(&mut self.corners, point))?;
        // Meshers write a wedge as a hexahedron with repeated points, whose faces must still match their neighbours'.
        if owner != NO_SOLID {
            self.corners.dedup();
            self.corners.pop_if(|last| *last == points[0]);
        }
        if self.corners.len() < 3 {
            return Ok(());
        }
        self.faces.push(&self.corners)?;
        push(&mut self.owners, owner)
    }
}
