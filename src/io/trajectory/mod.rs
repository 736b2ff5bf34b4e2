//! Files with frame after frame of particles, read a line at a time. No count in them is trusted with memory.

mod elements;
mod lammps;
mod lines;
mod words;
mod xyz;

use std::path::Path;

use glam::{DMat3, DVec3, IVec3};

use super::columns::{Columns, NAMES};
use super::error::push;
use super::origin::Origin;
use super::text::{self, Numbers};
use super::{Fault, Format, ids};
use crate::frames::Images;
use crate::{BodyData, PeriodicBox};
use elements::ElementGuess;
use lines::Lines;

const IMAGE_FLAGS: [&str; 3] = ["ix", "iy", "iz"];

pub(super) struct Trajectory {
    lines: Lines,
    is_dump: bool,
    read_header: fn(&mut Lines) -> Result<Header, Fault>,
}

/// What a frame says before its particles.
struct Header {
    count: u64,
    columns: Columns,
    /// How many fields a row has, if the file says.
    width: Option<usize>,
    /// The fields with the image flags.
    images: [Option<usize>; 3],
    cell: Option<Cell>,
    /// Whether positions are shares of the cell's sides.
    is_scaled: bool,
    is_unwrapped: bool,
    /// Whether the first field is only guessed not to be x.
    guesses_element: bool,
}

struct Cell {
    corner: DVec3,
    sides: DMat3,
    periodic: [bool; 3],
    line: usize,
}

impl Trajectory {
    /// `None` if the file is no such thing, as a plain XYZ table is not.
    pub fn open(format: Format, path: &Path) -> Result<Option<Self>, Fault> {
        let read_header = match format {
            Format::Xyz => xyz::read_header,
            Format::Lammps => lammps::read_header,
            _ => return Ok(None),
        };
        let mut lines = Lines::open(path)?;
        while lines.peek()?.is_some_and(|line| line.starts_with('#')) {
            lines.next()?;
        }
        let first = lines.peek()?.ok_or_else(|| Fault::new("the file is empty"))?;
        let is_dump = matches!(format, Format::Lammps);
        Ok((is_dump || xyz::count(first).is_some()).then_some(Self { lines, read_header, is_dump }))
    }

    pub fn skip(&mut self) -> Result<bool, Fault> {
        let Some(header) = self.header()? else {
            return Ok(false);
        };
        self.for_each_row(&header, |_| Ok(())).map(|()| true)
    }

    pub fn read(&mut self, origin: &Origin, ignores_cell: bool) -> Result<Option<BodyData>, Fault> {
        let Some(header) = self.header()? else {
            return Ok(None);
        };
        let cell = header.cell.as_ref().filter(|_| !ignores_cell);
        let periodic = cell
            .map(|cell| cell.periodic_box(origin).map_err(|fault| fault.on_line(cell.line)))
            .transpose()?
            .flatten();
        let (mut body, mut numbers) =
            (BodyData { periodic, ..header.columns.empty_body() }, Numbers::default());
        (body.source.images, body.source.defines_ids) = (header.images(), self.is_dump);
        let (mut guess, first_row) = (header.guesses_element.then(ElementGuess::new), self.lines.number);
        self.for_each_row(&header, |row| {
            let fields = words::words(row)?;
            guess.iter_mut().try_for_each(|guess| guess.add_row(&fields))?;
            header.push_row(&mut body, &fields, origin, &mut numbers)
        })?;
        guess.iter().try_for_each(ElementGuess::finish).map_err(|fault| fault.on_line(first_row))?;
        body.source.has_guessed_columns = guess.as_ref().is_some_and(ElementGuess::is_doubtful);
        body.source.unfinished_line = self.lines.is_unfinished().then_some(self.lines.number);
        Ok(Some(body))
    }

    fn header(&mut self) -> Result<Option<Header>, Fault> {
        if self.lines.peek()?.is_none() {
            return Ok(None);
        }
        (self.read_header)(&mut self.lines).map(Some).map_err(|fault| fault.on_line(self.lines.number))
    }

    fn for_each_row(
        &mut self,
        header: &Header,
        mut visit: impl FnMut(&str) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for row in 0..header.count {
            let short =
                || Fault::new(format!("the frame promises {} particles, and ends after {row}", header.count));
            let line = self.lines.next_filled()?.filter(|line| !line.starts_with("ITEM:")).ok_or_else(short);
            line.and_then(&mut visit).map_err(|fault| fault.on_line(self.lines.number))?;
        }
        Ok(())
    }
}

impl Header {
    /// `None` unless its particles may have been wrapped into a cell.
    fn images(&self) -> Option<Images> {
        let cell = self.cell.as_ref().filter(|cell| cell.periodic.contains(&true) && !self.is_unwrapped)?;
        let flags = self.images.iter().any(Option::is_some).then(Vec::new);
        Some(Images { sides: cell.sides, periodic: cell.periodic, flags })
    }

    fn push_row(
        &self,
        body: &mut BodyData,
        fields: &[&str],
        origin: &Origin,
        numbers: &mut Numbers,
    ) -> Result<(), Fault> {
        if let Some(width) = self.width.filter(|&width| width != fields.len()) {
            return Err(Fault::new(format!("{} values in a frame of {width} columns", fields.len())));
        }
        let field = |place: usize| fields.get(place).copied().unwrap_or_default();
        self.columns.push_id(body, |place| ids::from_text(field(place)))?;
        if let Some(flags) = body.source.images.as_mut().and_then(|images| images.flags.as_mut()) {
            let flag = |axis: usize| {
                self.images[axis]
                    .map_or(Ok(0), |place| number(field(place), IMAGE_FLAGS[axis]).map(|flag| flag as i32))
            };
            push(flags, IVec3::new(flag(0)?, flag(1)?, flag(2)?))?;
        }
        let Some(cell) = self.cell.as_ref().filter(|_| self.is_scaled) else {
            return self
                .columns
                .push_row(body, |place, name, axis| origin.text(numbers, field(place), name, axis));
        };
        let share = |axis: usize| number(field(self.columns.place(axis)), NAMES[axis]);
        let position = cell.corner + cell.sides * DVec3::new(share(0)?, share(1)?, share(2)?);
        self.columns.push_row(body, |place, name, axis| match axis {
            Some(axis) => origin.number(position[axis], name, Some(axis)),
            None => numbers.parse(field(place), name),
        })
    }
}

impl Cell {
    /// `None` if no axis is periodic.
    fn periodic_box(&self, origin: &Origin) -> Result<Option<PeriodicBox>, Fault> {
        let (mut lower, mut upper) = ([0.0; 3], [0.0; 3]);
        for axis in (0..3).filter(|&axis| self.periodic[axis]) {
            let (side, start) = (self.sides.col(axis), self.corner[axis]);
            // Programs leave a cosine of a right angle in their cells.
            if side.abs().element_sum() > side[axis].abs() * (1.0 + 1e-9) {
                return Err(Fault::about_cell(
                    "the periodic cell is slanted or turned, and only one along the axes is supported",
                ));
            }
            let end = start + side[axis];
            [lower[axis], upper[axis]] = [
                origin.number(start.min(end), "the cell", Some(axis))?,
                origin.number(start.max(end), "the cell", Some(axis))?,
            ];
            if !(upper[axis] - lower[axis]).is_normal() {
                return Err(Fault::about_cell("the periodic cell has a side of no length"));
            }
        }
        Ok(self.periodic.contains(&true).then(|| PeriodicBox::new(lower, upper).axes(self.periodic)))
    }
}

fn image_flags(names: &[&str]) -> [Option<usize>; 3] {
    IMAGE_FLAGS.map(|flag| names.iter().position(|name| name.eq_ignore_ascii_case(flag)))
}

fn number(field: &str, name: &str) -> Result<f64, Fault> {
    text::parse(field).ok_or_else(|| text::not_a_number(field, name))
}

/// Exactly `N` of them.
fn numbers<const N: usize>(fields: &[&str], name: &str) -> Result<[f64; N], Fault> {
    let values = fields.iter().map(|field| number(field, name)).collect::<Result<Vec<_>, _>>()?;
    values
        .try_into()
        .map_err(|_| Fault::new(format!("{name} has {} numbers, and must have {N}", fields.len())))
}
