//! Matches the particles of two frames, and checks that one can be swept to the other.

use std::collections::{HashMap, HashSet};

use super::wrapping;
use crate::bodies::BodyData;
use crate::io::ids;
use crate::types::{Error, memory};

/// Two frames of particles with the same particle in each row, as [`Scene::set_motion`](crate::Scene::set_motion)
/// needs them.
///
/// Particles are matched by [id](BodyData::ids) if both frames have ids, and else by row. Those in only one frame
/// have no path, and are left out. One that was wrapped into a periodic cell ends outside it, where it went.
/// Image flags or unwrapped columns say where that is. Without them, it is the nearest image in the frames'
/// [cell](BodyData::periodic_box).
#[derive(Clone, Debug)]
#[doc(alias("match ids", "unwrap"))]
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
    #[error("rows {} and {} of the {} frame have the same id", rows[0], rows[1], ["first", "second"][*frame])]
    #[non_exhaustive]
    Repeated {
        /// 0 for the start, and 1 for the end.
        frame: usize,
        /// From 0.
        rows: [u32; 2],
    },
    /// Two labels are alike once the bytes that are not UTF-8 are replaced.
    #[error("two labels cannot be told apart, since the text is not UTF-8: save it as UTF-8")]
    Undecodable,
    /// Both frames have particles, and share no id.
    #[error("no particle is in both frames")]
    Disjoint,
    /// Memory ran out.
    #[error(transparent)]
    Failed(#[from] Error),
}

/// Why two matched frames are not the start and the end of one body's motion.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FrameMismatch {
    /// The frames differ in size. Each field holds the first frame's count and the second's.
    #[error("the frames have {vertices:?} vertices, {triangles:?} triangles and {segments:?} segments")]
    #[non_exhaustive]
    Counts {
        /// After particles were matched by id.
        vertices: [usize; 2],
        /// With larger faces cut into them.
        triangles: [usize; 2],
        /// Those of no triangle.
        segments: [usize; 2],
    },
    /// The frames are of one size, but their faces or segments differ.
    #[error("the frames' vertices are not joined alike")]
    Topology,
    /// A radius changes.
    #[error("the frames' radii differ, and a sweep keeps them constant")]
    Radii,
}

impl FramePair {
    /// Frames without ids, meshes and strands are taken as they are.
    ///
    /// # Errors
    /// If the ids do not say which particle is which and [cannot be ignored](Self::ids_ignored), or memory runs out.
    pub fn new(start: &BodyData, end: &BodyData) -> Result<Self, IdMismatch> {
        let counts = [start, end].map(|frame| frame.positions.len());
        let matching = match_rows(start, end)?;
        let ids_ignored = matches!(matching, Matching::IdsIgnored);
        let (start, mut end) = match matching {
            Matching::ById([from, to]) => (start.select(&from)?, end.select(&to)?),
            Matching::ByRow | Matching::IdsIgnored => (start.clone(), end.clone()),
        };
        let jumps = wrapping::unwrap(&start, &mut end)?;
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

    /// How many move over half the periodic cell, with no image flags to say whether they were wrapped. They go to
    /// their nearest image, or straight through the cell if it was ignored.
    pub fn jumps(&self) -> usize {
        self.jumps
    }

    /// Whether the particles were matched by row because their ids repeat or have none in common. That is done for
    /// frames of one size, unless they are from a LAMMPS dump, whose ids can mean nothing else.
    pub fn ids_ignored(&self) -> bool {
        self.ids_ignored
    }

    /// The start and the end, in the first frame's order. [`BodyData::source_indices`] gives each particle's own row.
    pub fn into_frames(self) -> [BodyData; 2] {
        [self.start, self.end]
    }

    /// As [`into_frames`](Self::into_frames), checked for a sweep from the one to the other.
    ///
    /// # Errors
    /// Unless they have the same [topology](BodyData::has_topology_of) and radii.
    pub fn into_motion(self) -> Result<[BodyData; 2], FrameMismatch> {
        let [start, end] = self.into_frames();
        let counts = |count: fn(&BodyData) -> usize| [&start, &end].map(count);
        let vertices = counts(|frame| frame.positions.len());
        let (triangles, segments) =
            (counts(|frame| frame.triangles.len()), counts(|frame| frame.segments.len()));
        if [vertices, triangles, segments].iter().any(|[before, after]| before != after) {
            Err(FrameMismatch::Counts { vertices, triangles, segments })
        } else if !start.has_topology_of(&end) {
            Err(FrameMismatch::Topology)
        } else if (start.radii(), start.radius()) != (end.radii(), end.radius()) {
            Err(FrameMismatch::Radii)
        } else {
            Ok([start, end])
        }
    }
}

/// As [`FramePair::ids_ignored`], without copying the frames.
pub(super) fn ignores_ids(start: &BodyData, end: &BodyData) -> bool {
    matches!(match_rows(start, end), Ok(Matching::IdsIgnored))
}

/// The rows in each frame of the particles that are in both.
pub(super) fn shared_particles(start: &BodyData, end: &BodyData) -> Result<Vec<[usize; 2]>, Error> {
    let mut rows = Vec::new();
    match match_rows(start, end) {
        Ok(Matching::ById([from, to])) => {
            memory::extend(&mut rows, from.iter().zip(to).map(|(&from, to)| [from as usize, to as usize]))?
        }
        Err(IdMismatch::Failed(error)) => return Err(error),
        _ => memory::extend(
            &mut rows,
            (0..start.positions.len().min(end.positions.len())).map(|row| [row; 2]),
        )?,
    }
    Ok(rows)
}

enum Matching {
    /// The frames list the same ids in the same order, or one has none.
    ByRow,
    /// By row, since the ids do not say which particle is which.
    IdsIgnored,
    /// The rows in each frame of the particles that are in both.
    ById([Vec<u32>; 2]),
}

fn match_rows(start: &BodyData, end: &BodyData) -> Result<Matching, IdMismatch> {
    let has_lossy_repeat = |ids: &[u64]| {
        let mut seen = HashSet::new();
        ids.iter().any(|&id| ids::is_lossy(id) && !seen.insert(id))
    };
    if start
        .ids()
        .zip(end.ids())
        .is_some_and(|(before, after)| has_lossy_repeat(before) || has_lossy_repeat(after))
    {
        return Err(IdMismatch::Undecodable);
    }
    let Some((before, after)) = start.ids().zip(end.ids()).filter(|(before, after)| before != after) else {
        return Ok(Matching::ByRow);
    };
    let may_go_by_row = before.len() == after.len() && !(start.source.defines_ids || end.source.defines_ids);
    match shared_rows(before, after) {
        Err(IdMismatch::Repeated { .. } | IdMismatch::Disjoint) if may_go_by_row => Ok(Matching::IdsIgnored),
        rows => rows.map(Matching::ById),
    }
}

/// A hash join on the ids, in the order of `before`.
fn shared_rows(before: &[u64], after: &[u64]) -> Result<[Vec<u32>; 2], IdMismatch> {
    rows_by_id(before, 0)?;
    let rows = rows_by_id(after, 1)?;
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

fn rows_by_id(ids: &[u64], frame: usize) -> Result<HashMap<u64, u32>, IdMismatch> {
    let mut rows = HashMap::new();
    rows.try_reserve(ids.len()).map_err(|_| Error::OutOfMemory { memory: "host" })?;
    for (row, &id) in (0..).zip(ids) {
        if let Some(earlier) = rows.insert(id, row) {
            return Err(IdMismatch::Repeated { frame, rows: [earlier, row] });
        }
    }
    Ok(rows)
}
