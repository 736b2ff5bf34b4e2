//! Finds the faces that bound a volume mesh, and winds them outwards.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::DVec3;
use rayon::slice::ParallelSliceMut;

use super::array::Lists;
use crate::geometry::real::widen;
use crate::io::error::{Fault, filled, push};

/// The owner of a face that is a cell in its own right.
pub(super) const NO_SOLID: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Dropped,
    Kept,
    Reversed,
}

/// For each face. A solid's face is kept if no other solid has it. A surface cell is dropped if a solid has its
/// corners, as the ones do with which Gmsh marks boundaries.
pub(super) fn fates(
    faces: &Lists,
    owners: &[u32],
    solids: u32,
    positions: &[[f32; 3]],
) -> Result<Vec<Fate>, Fault> {
    let mut fates = filled(Fate::Kept, faces.len())?;
    if solids == 0 {
        return Ok(fates);
    }
    let mut sorted = Vec::new();
    for (index, face) in faces.iter().enumerate() {
        push(&mut sorted, (key(face), owners[index], index as u32))?;
    }
    sorted.par_sort_unstable();
    let mut windings = Windings::new(solids)?;
    for group in sorted.chunk_by(|a, b| a.0 == b.0) {
        let (of_solids, of_surface) =
            group.split_at(group.partition_point(|&(_, owner, _)| owner != NO_SOLID));
        let dropped = match *of_solids {
            [] => &[],
            [_] => of_surface,
            [(_, a, first), (_, b, second), ..] => {
                // Neighbours that are wound alike go round the face between them in opposite directions.
                windings.join(
                    a,
                    b,
                    direction(faces.get(first as usize)) == direction(faces.get(second as usize)),
                );
                group
            }
        };
        dropped.iter().for_each(|&(_, _, index)| fates[index as usize] = Fate::Dropped);
    }

    // Only a whole part's volume decides, so that a cell which inverts in a later frame changes no face.
    let mut outer = Vec::new();
    let mut volumes = filled(0.0, solids as usize)?;
    for index in (0..faces.len()).filter(|&index| owners[index] != NO_SOLID && fates[index] == Fate::Kept) {
        let (part, differs) = windings.part(owners[index]);
        let volume = cone_volume(faces.get(index), positions);
        volumes[part as usize] += if differs { -volume } else { volume };
        push(&mut outer, (index, part, differs))?;
    }
    if outer.is_empty() {
        return Err(Fault::new("the volume cells have no boundary: each face is repeated or has collapsed"));
    }
    for (index, part, differs) in outer {
        if differs != (volumes[part as usize] < 0.0) {
            fates[index] = Fate::Reversed;
        }
    }
    Ok(fates)
}

/// The same for faces with the same corners. Beyond four it is the lowest and a 64-bit hash.
fn key(face: &[u32]) -> [u32; 4] {
    let mut key = [u32::MAX; 4];
    if let Some(corners) = key.get_mut(..face.len()) {
        corners.copy_from_slice(face);
        key.sort_unstable();
        return key;
    }
    let hash = |corner: &u32| {
        let mut hasher = DefaultHasher::new();
        corner.hash(&mut hasher);
        hasher.finish()
    };
    let sum = face.iter().map(hash).fold(0, u64::wrapping_add);
    [u32::MAX, face.iter().copied().fold(u32::MAX, u32::min), sum as u32, (sum >> 32) as u32]
}

/// Whether the face leaves its lowest corner for the lower of that corner's neighbours.
fn direction(face: &[u32]) -> bool {
    let lowest = (0..face.len()).min_by_key(|&at| face[at]).unwrap_or(0);
    face[(lowest + 1) % face.len()] < face[(lowest + face.len() - 1) % face.len()]
}

/// Six times the signed volume between a face and the body's first point.
fn cone_volume(face: &[u32], positions: &[[f32; 3]]) -> f64 {
    let corner = |index: u32| -> DVec3 { widen(positions[index as usize]) - widen(positions[0]) };
    face[1..].windows(2).map(|side| corner(face[0]).dot(corner(side[0]).cross(corner(side[1])))).sum()
}

/// Union-find over the solids, with parity: each has a parent, and says whether it is wound the other way.
struct Windings(Vec<(u32, bool)>);

impl Windings {
    fn new(solids: u32) -> Result<Self, Fault> {
        let mut links = filled((0, false), solids as usize)?;
        (0..).zip(&mut links).for_each(|(solid, link)| link.0 = solid);
        Ok(Self(links))
    }

    /// The root of a solid's part, and whether the two are wound differently.
    fn part(&mut self, mut solid: u32) -> (u32, bool) {
        let mut differs = false;
        loop {
            let (parent, own) = self.0[solid as usize];
            if parent == solid {
                return (solid, differs);
            }
            // Path halving.
            let (grandparent, parents) = self.0[parent as usize];
            self.0[solid as usize] = (grandparent, own != parents);
            (solid, differs) = (grandparent, differs != (own != parents));
        }
    }

    fn join(&mut self, a: u32, b: u32, differ: bool) {
        let ((a, a_differs), (b, b_differs)) = (self.part(a), self.part(b));
        if a != b {
            self.0[a.max(b) as usize] = (a.min(b), differ != (a_differs != b_differs));
        }
    }
}
