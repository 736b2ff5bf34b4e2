//! Gathers a file's pieces into one body.

use std::io;

use super::array::{Array, Lists};
use super::boundary::{self, Fate};
use super::cells::{Cells, POLYHEDRON};
use crate::bodies::BodyData;
use crate::io::columns::NAMES;
use crate::io::error::{Fault, filled, push};
use crate::io::faces::{Faces, vertex};
use crate::io::origin::Origin;
use crate::io::text::NumberParser;
use crate::io::{headings, ids};

/// In order of preference, and less any `particle` before them.
const RADIUS_NAMES: [&str; 5] = ["radius", "radii", "rad", "diameter", "r"];

/// The best arrays so far for the radii and the ids, each with the rank of its name.
pub(super) struct PointData<T> {
    radii: Option<(usize, T)>,
    ids: Option<(usize, T)>,
}

impl<T> PointData<T> {
    pub fn new() -> Self {
        Self { radii: None, ids: None }
    }

    /// For an array with one component.
    pub fn offer(&mut self, name: &str, array: T) {
        let (name, _) = headings::name_and_unit(name);
        let bare = name.trim_start_matches("particle").trim_start_matches(['_', ' ']);
        let (best, rank) = match (RADIUS_NAMES.iter().position(|&own| own == bare), ids::rank(&name)) {
            (Some(rank), _) => (&mut self.radii, rank),
            (_, Some(rank)) => (&mut self.ids, rank),
            _ => return,
        };
        if best.as_ref().is_none_or(|&(own, _)| rank < own) {
            *best = Some((rank, array));
        }
    }
}

pub(super) struct Dataset<'a> {
    origin: &'a Origin,
    body: BodyData,
    cells: Cells,
    /// The number of the current piece's first point.
    first: usize,
    radii_are_named_r: bool,
    numbers: NumberParser,
}

impl<'a> Dataset<'a> {
    pub fn new(origin: &'a Origin) -> Self {
        let (body, cells, numbers) = Default::default();
        Self { origin, body, cells, first: 0, radii_are_named_r: false, numbers }
    }

    /// The points of the current piece.
    pub fn point_count(&self) -> usize {
        self.body.positions.len() - self.first
    }

    /// Starts a piece. The array has three values for each point.
    pub fn add_points(&mut self, points: &Array<'_>) -> Result<(), Fault> {
        self.first = self.body.positions.len();
        let (mut position, mut axis) = ([0.0; 3], 0);
        points.for_each(|value| {
            position[axis] = value.number(self.origin, &mut self.numbers, NAMES[axis], Some(axis))?;
            axis = (axis + 1) % 3;
            if axis == 0 { push(&mut self.body.positions, position) } else { Ok(()) }
        })
    }

    /// `open` is called only for the arrays that are used.
    pub fn add_point_data<'b, T>(
        &mut self,
        data: PointData<T>,
        open: impl Fn(T) -> Result<Array<'b>, Fault>,
    ) -> Result<(), Fault> {
        let count = self.point_count();
        let open = |array: T, name: &str| match open(array).map(|array| (array.len(), array))? {
            (len, array) if len == count => Ok(array),
            (len, _) => Err(Fault::new(format!("there are {len} {name} for {count} points"))),
        };
        if let Some((rank, array)) = data.radii {
            let (name, radii) = (RADIUS_NAMES[rank], self.body.radii.get_or_insert_default());
            let factor = if name == "diameter" { 0.5 } else { 1.0 };
            self.radii_are_named_r |= name == "r";
            open(array, "radii")?.for_each(|value| {
                push(radii, factor * value.number(self.origin, &mut self.numbers, name, None)?)
            })?;
        }
        if let Some((_, array)) = data.ids {
            let ids = self.body.ids.get_or_insert_default();
            open(array, "ids")?.for_each(|value| push(ids, value.id()))?;
        }
        Ok(())
    }

    /// `kind` gives each cell's type. Polyhedra take their faces from `stream`, or else have them in place of points.
    pub fn add_cells<'b>(
        &mut self,
        cells: &'b Lists,
        kind: impl Fn(usize) -> u32,
        mut stream: Option<&'b [u32]>,
    ) -> Result<(), Fault> {
        let (first, count) = (self.first as u32, self.point_count() as u64);
        let point = |index: u32| vertex(index.into(), count).map(|index| first + index);
        let mut points = Vec::new();
        for (number, mut own) in cells.iter().enumerate() {
            let outcome = if kind(number) == POLYHEDRON {
                self.cells.add_polyhedron(stream.as_mut().unwrap_or(&mut own), point)
            } else {
                points.clear();
                let checked = own.iter().try_for_each(|&index| push(&mut points, point(index)?));
                checked.and_then(|()| self.cells.add(kind(number), &points))
            };
            outcome.map_err(|fault| fault.within(format_args!("cell {number}")))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<BodyData, Fault> {
        let Self { mut body, cells, radii_are_named_r, .. } = self;
        let count = body.positions.len();
        if body.radii.as_ref().is_some_and(|radii| radii.len() != count) {
            return Err(Fault::new("only some of the pieces have radii"));
        }
        body.ids.take_if(|ids| ids.len() != count);
        // On a mesh or a line, `r` is more likely a coordinate or a residual.
        body.radii.take_if(|_| radii_are_named_r && cells.faces.len() + cells.segments.len() > 0);

        let fates = boundary::fates(&cells.faces, &cells.owners, cells.solids, &body.positions)?;
        let (kept, numbers) = outer_points(&cells, &fates, count)?;
        if kept.len() < count {
            body = body.select(&kept).map_err(|_| io::Error::from(io::ErrorKind::OutOfMemory))?;
        }
        let (mut faces, mut corners) = (Faces::default(), Vec::new());
        for (face, fate) in cells.faces.iter().zip(fates).filter(|&(_, fate)| fate != Fate::Dropped) {
            corners.clear();
            face.iter().try_for_each(|&point| push(&mut corners, numbers[point as usize]))?;
            if fate == Fate::Reversed {
                corners[1..].reverse();
            }
            faces.push(&corners)?;
        }
        body.segments = cells.segments;
        body.segments.as_flattened_mut().iter_mut().for_each(|end| *end = numbers[*end as usize]);
        faces.add_to(body)
    }
}

/// The points that are not inside a volume, where they would collide as loose vertices, and each point's number among them.
fn outer_points(cells: &Cells, fates: &[Fate], count: usize) -> Result<(Vec<u32>, Vec<u32>), Fault> {
    let corners = |are_dropped: bool| {
        let faces =
            cells.faces.iter().zip(fates).filter(move |&(_, &fate)| (fate == Fate::Dropped) == are_dropped);
        faces.flat_map(|(face, _)| face)
    };
    let mut is_inner = filled(false, count)?;
    corners(true).chain(&cells.centres).for_each(|&point| is_inner[point as usize] = true);
    corners(false).chain(cells.segments.as_flattened()).for_each(|&point| is_inner[point as usize] = false);
    let (mut kept, mut numbers) = (Vec::new(), filled(0, count)?);
    for point in (0..count).filter(|&point| !is_inner[point]) {
        numbers[point] = kept.len() as u32;
        push(&mut kept, point as u32)?;
    }
    Ok((kept, numbers))
}
