//! Matches the particles of two frames.

use std::collections::HashMap;

use glam::{BVec3, DVec3};

use super::Images;
use crate::geometry::real::widen;
use crate::{BodyData, Error, memory};

/// Two frames of particles with the same particle in each row, as [`Scene::set_motion`](crate::Scene::set_motion)
/// needs them.
///
/// Particles are matched by [id](BodyData::ids) if both frames have ids, and else by row. Those in only one frame
/// have no path, and are left out. One whose image flags show that it was wrapped into a periodic cell ends
/// outside the cell, where it went.
#[derive(Clone, Debug)]
pub struct FramePair {
    start: BodyData,
    end: BodyData,
    left: usize,
    entered: usize,
    jumps: usize,
    ids_ignored: bool,
}

/// Why two frames' particles cannot be matched.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IdMismatch {
    /// The frames list their ids differently, and one of them has an id twice.
    #[error("rows {} and {} of the {frame} frame have the same id", rows[0], rows[1])]
    #[non_exhaustive]
    Repeated {
        /// `"first"` or `"second"`.
        frame: &'static str,
        /// From 0.
        rows: [u32; 2],
    },
    /// Both frames have particles, and share no id.
    #[error("no particle is in both frames")]
    Disjoint,
    /// Memory ran out.
    #[error(transparent)]
    Failed(#[from] Error),
}

impl FramePair {
    /// Frames without ids, meshes and strands are taken as they are: see [`BodyData::has_topology_of`].
    ///
    /// # Errors
    /// If the ids do not say which particle is which and [cannot be ignored](Self::ids_ignored), or memory runs out.
    pub fn new(start: &BodyData, end: &BodyData) -> Result<Self, IdMismatch> {
        let counts = [start, end].map(|frame| frame.positions.len());
        let differing = start.ids().zip(end.ids()).filter(|(before, after)| before != after);
        let may_go_by_row = counts[0] == counts[1] && !(start.source.defines_ids || end.source.defines_ids);
        let (rows, ids_ignored) = match differing.map(|(before, after)| shared_rows(before, after)) {
            Some(Err(IdMismatch::Repeated { .. } | IdMismatch::Disjoint)) if may_go_by_row => (None, true),
            rows => (rows.transpose()?, false),
        };
        let (start, mut end) = match rows {
            Some([from, to]) => (start.select(&from)?, end.select(&to)?),
            None => (start.clone(), end.clone()),
        };
        let jumps = unwrap(&start, &mut end);
        let (left, entered) = (counts[0] - start.positions.len(), counts[1] - end.positions.len());
        Ok(Self { start, end, left, entered, jumps, ids_ignored })
    }

    /// How many particles are only in the first frame.
    pub fn left(&self) -> usize {
        self.left
    }

    /// How many are only in the second.
    pub fn entered(&self) -> usize {
        self.entered
    }

    /// How many move over half the periodic cell, with no image flags to say whether they were wrapped.
    pub fn jumps(&self) -> usize {
        self.jumps
    }

    /// Whether the particles were matched by row because their ids repeat or have none in common. That is done for
    /// frames of one size, unless they are from a LAMMPS dump, whose ids can mean nothing else.
    pub fn ids_ignored(&self) -> bool {
        self.ids_ignored
    }

    /// The start and the end, in the first frame's order. [`BodyData::source_index`] gives each particle's own row.
    pub fn into_frames(self) -> [BodyData; 2] {
        [self.start, self.end]
    }
}

/// The rows in each frame of the particles that are in both.
fn shared_rows(before: &[u64], after: &[u64]) -> Result<[Vec<u32>; 2], IdMismatch> {
    rows_by_id(before, "first")?;
    let rows = rows_by_id(after, "second")?;
    let (mut from, mut to) = (Vec::new(), Vec::new());
    memory::reserve(&mut from, before.len())?;
    memory::reserve(&mut to, before.len())?;
    for (row, later) in (0..).zip(before).filter_map(|(row, id)| Some((row, *rows.get(id)?))) {
        from.push(row);
        to.push(later);
    }
    if from.is_empty() && !before.is_empty() && !after.is_empty() {
        return Err(IdMismatch::Disjoint);
    }
    Ok([from, to])
}

fn rows_by_id(ids: &[u64], frame: &'static str) -> Result<HashMap<u64, u32>, IdMismatch> {
    let mut rows = HashMap::new();
    rows.try_reserve(ids.len()).map_err(|_| Error::OutOfMemory { memory: "host" })?;
    for (row, &id) in (0..).zip(ids) {
        if let Some(earlier) = rows.insert(id, row) {
            return Err(IdMismatch::Repeated { frame, rows: [earlier, row] });
        }
    }
    Ok(rows)
}

/// Takes each end into the image of its start. Returns how many may need that and have no flags.
fn unwrap(start: &BodyData, end: &mut BodyData) -> usize {
    let (Some(before), Some(Images { sides, periodic, flags })) =
        (&start.source.images, &mut end.source.images)
    else {
        return 0;
    };
    let Some((earlier, later)) = before.flags.as_ref().zip(flags.as_mut()) else {
        let (to_cell, periodic) = (sides.inverse(), BVec3::from(*periodic));
        let jumps = |&(&from, &to): &(&[f32; 3], &[f32; 3])| {
            ((to_cell * (widen(to) - widen(from))).abs().cmpgt(DVec3::splat(0.5)) & periodic).any()
        };
        return start.positions.iter().zip(&end.positions).filter(jumps).count();
    };
    for ((position, later), earlier) in end.positions.iter_mut().zip(later).zip(earlier) {
        if later != earlier {
            *position =
                (widen(*position) + *sides * (later.as_dvec3() - earlier.as_dvec3())).as_vec3().into();
            *later = *earlier;
        }
    }
    0
}
