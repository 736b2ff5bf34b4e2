//! Works out how particles were wrapped into a periodic cell between two frames.

use glam::{BVec3, DMat3, DVec3, IVec3};

use crate::bodies::{BodyData, Images, PeriodicBox};
use crate::geometry::periodic::Cell;
use crate::geometry::real::widen;
use crate::types::{Result, memory};

/// A tilt that changes by a whole cell vector, give or take this share of it, has been flipped.
const FLIP_TOLERANCE: f64 = 0.25;

/// What two frames say of their particles' images.
pub(super) struct Wrapping<'a> {
    frames: [&'a BodyData; 2],
    /// Each frame's, even if it was ignored.
    cells: [Cell; 2],
    /// Takes a shift in the start's cell vectors to the end's. It is the identity unless the tilt was flipped.
    change_of_basis: DMat3,
    flags: Option<[&'a Images; 2]>,
    /// The vectors along which a particle goes to its nearest image, since the file does not say where it went.
    guessed: BVec3,
}

impl<'a> Wrapping<'a> {
    /// `None` unless both frames have a cell.
    pub fn between(start: &'a BodyData, end: &'a BodyData) -> Option<Self> {
        let with_flags =
            |frame: &'a BodyData| frame.source.images.as_ref().filter(|images| images.flags.is_some());
        let flags = with_flags(start).zip(with_flags(end)).map(<[_; 2]>::from);
        // Flags count the vectors of the file's own cell.
        let cell = |frame: &BodyData| {
            let own = frame.source.images.as_ref().map(|Images { sides, periodic, .. }| {
                PeriodicBox::from_vectors([0.0; 3], sides.as_mat3().to_cols_array_2d()).axes(*periodic)
            });
            if flags.is_some() { own } else { frame.periodic.or(own) }?.cell().ok()
        };
        let cells = [cell(start)?, cell(end)?];
        let guessed = match flags {
            Some([before, after]) => !(BVec3::from(before.flagged) & BVec3::from(after.flagged)),
            None => BVec3::splat(!(start.source.is_unwrapped && end.source.is_unwrapped)),
        };
        Some(Self { frames: [start, end], cells, change_of_basis: change_of_basis(&cells), flags, guessed })
    }

    /// A shift of the first frame, in the second's cell vectors.
    pub fn rebased(&self, shift: IVec3) -> IVec3 {
        (self.change_of_basis * shift.as_dvec3()).as_ivec3()
    }

    /// The cell vectors to add to a particle's end position, for it to continue from its start. It has a row in each frame.
    pub fn shift(&self, rows: [usize; 2]) -> IVec3 {
        self.flagged_shift(rows).wrapping_add(self.guessed_shift(rows))
    }

    fn flagged_shift(&self, rows: [usize; 2]) -> IVec3 {
        let flag = |frame: usize| Some(self.flags?[frame].flags.as_ref()?[rows[frame]]);
        let change = flag(0).zip(flag(1)).map(|(before, after)| after.wrapping_sub(self.rebased(before)));
        IVec3::select(self.guessed, IVec3::ZERO, change.unwrap_or_default())
    }

    fn guessed_shift(&self, rows: [usize; 2]) -> IVec3 {
        let [from, to] = [0, 1].map(|frame| self.frames[frame].positions[rows[frame]]);
        IVec3::select(self.guessed, self.cells[1].nearest_shift(from, to), IVec3::ZERO)
    }

    /// What a change of the cell adds to an unwrapped position, merely because that lies in a far image.
    fn drift(&self, row: usize) -> DVec3 {
        let [start, end] = &self.cells;
        let image =
            (start.inverse_matrix() * (widen(self.frames[0].positions[row]) - widen(start.origin))).floor();
        (end.vectors() * self.change_of_basis - start.vectors()) * image
    }
}

/// LAMMPS keeps a sheared cell from leaning too far by adding one vector to another, which leaves the lattice as it is.
fn change_of_basis([start, end]: &[Cell; 2]) -> DMat3 {
    let open = DVec3::select(end.inverse_widths().cmpeq(DVec3::ZERO), DVec3::ONE, DVec3::ZERO);
    let exact = end.inverse_matrix() * start.vectors() + DMat3::from_diagonal(open);
    let whole = DMat3::from_cols_array(&exact.to_cols_array().map(f64::round));
    if whole.determinant() == 1.0 && whole.abs_diff_eq(exact, FLIP_TOLERANCE) {
        whole
    } else {
        DMat3::IDENTITY
    }
}

/// Moves each end position to the image that continues from the start in the same row. Returns how many moved by over
/// half the cell with no image flags to explain it. In a cell that was ignored, those stay where they are.
pub(super) fn unwrap(start: &BodyData, end: &mut BodyData) -> Result<usize> {
    let Some(wrapping) = Wrapping::between(start, end) else {
        return Ok(0);
    };
    let is_periodic = start.periodic.and(end.periodic).is_some();
    let drifts = is_periodic && start.source.is_unwrapped && end.source.is_unwrapped;
    // The file's digits, where there are flags to multiply them by.
    let vectors = wrapping.flags.map_or(wrapping.cells[1].vectors(), |[_, images]| images.sides);
    let (mut jumps, mut moved) = (0, Vec::new());
    let rows = 0..start.positions.len().min(end.positions.len());
    memory::extend(
        &mut moved,
        rows.map(|row| {
            let (flagged, guessed) = (wrapping.flagged_shift([row; 2]), wrapping.guessed_shift([row; 2]));
            jumps += usize::from(guessed != IVec3::ZERO);
            let shift = if is_periodic { flagged.wrapping_add(guessed) } else { flagged };
            let drift = if drifts { wrapping.drift(row) } else { DVec3::ZERO };
            ((widen(end.positions[row]) + vectors * shift.as_dvec3() - drift).as_vec3().into(), flagged)
        }),
    )?;
    let mut flags = end.source.images.as_mut().and_then(|images| images.flags.as_mut());
    for (row, (position, flagged)) in moved.into_iter().enumerate() {
        end.positions[row] = position;
        flags.iter_mut().for_each(|flags| flags[row] = flags[row].wrapping_sub(flagged));
    }
    Ok(jumps)
}
