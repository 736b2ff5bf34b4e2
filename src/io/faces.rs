//! Cuts a file's faces into triangles.

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

use super::error::{Fault, push};

/// Faces as they are read, which may be before their vertices.
#[derive(Default)]
pub(super) struct Faces {
    corners: Vec<u32>,
    ends: Vec<usize>,
}

impl Faces {
    pub fn push(&mut self, corners: &[u32]) -> Result<(), Fault> {
        if corners.len() < 3 {
            return Err(Fault::new(format!("a face needs 3 vertices or more, and has {}", corners.len())));
        }
        corners.iter().try_for_each(|&corner| push(&mut self.corners, corner))?;
        push(&mut self.ends, self.corners.len())
    }

    /// The triangles, face by face and wound as their faces are. Every corner must be in range.
    pub fn triangulate(&self, positions: &[[f32; 3]]) -> Result<Vec<[u32; 3]>, Fault> {
        let (mut triangles, mut start) = (Vec::new(), 0);
        for &end in &self.ends {
            let face = &self.corners[std::mem::replace(&mut start, end)..end];
            let ears = if face.len() > 3 { ears(face, positions) } else { Vec::new() };
            let fan = (2..face.len()).map(|last| [0, last - 1, last]).filter(|_| ears.is_empty());
            for places in fan.chain(ears.iter().copied()) {
                push(&mut triangles, places.map(|place| face[place]))?;
            }
        }
        Ok(triangles)
    }
}

/// Triangles between places in the face. None if a fan covers it rightly, or if it has no area.
fn ears(face: &[u32], positions: &[[f32; 3]]) -> Vec<[usize; 3]> {
    let position = |corner: u32| Vec3::from(positions[corner as usize]).as_dvec3();
    let spoke = |corner: u32| position(corner) - position(face[0]);
    let blades = || face[1..].windows(2).map(|side| spoke(side[0]).cross(spoke(side[1])));
    let Some(normal) = blades().sum::<DVec3>().try_normalize() else {
        return Vec::new();
    };
    if blades().all(|blade| blade.dot(normal) > 0.0) {
        return Vec::new();
    }

    // Dropping an axis rounds nothing, so corners on one line stay on it.
    let axis = normal.abs().max_position();
    let shadow = |&corner: &u32| [1, 2].map(|step| position(corner)[(axis + step) % 3]);
    let (outline, mut places): (Vec<_>, Vec<usize>) = (face.iter().map(shadow).collect(), Vec::new());
    Earcut::new().earcut_slice(&outline, &[], &mut places);
    let wound = |&[a, b, c]: &[usize; 3]| {
        let side = |place: usize| DVec2::from(outline[place]) - DVec2::from(outline[a]);
        if side(b).perp_dot(side(c)) * normal[axis] < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    places.as_chunks().0.iter().map(wound).collect()
}
