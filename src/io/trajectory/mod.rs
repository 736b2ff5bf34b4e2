//! Files with frame after frame of particles, read a line at a time. No count in them is trusted with memory.

mod cell;
mod elements;
mod lammps;
mod lines;
mod words;
mod xyz;

use std::path::Path;

use glam::{DVec3, IVec3};

use super::columns::{Columns, NAMES};
use super::error::{Fault, push};
use super::format::InputFormat;
use super::ids;
use super::origin::Origin;
use super::text::{self, NumberParser};
use crate::bodies::{BodyData, Images};
use cell::Cell;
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
    /// Without flags, any fields with unwrapped positions beside the wrapped ones.
    unwrapped: Option<Position>,
    cell: Option<Cell>,
    /// Whether positions are fractional coordinates.
    is_scaled: bool,
    is_unwrapped: bool,
    /// Whether the rows have no z, which is then 0. Its column is the one after their last.
    is_planar: bool,
    /// Whether the first field is only guessed not to be x.
    guesses_element: bool,
}

/// Where a row has a position.
#[derive(Clone, Copy)]
struct Position {
    fields: [usize; 3],
    is_scaled: bool,
}

/// The format of a text whose name does not say, if its first lines are those of a trajectory and cannot be a table's.
pub(super) fn format_of_text(path: &Path) -> Result<Option<InputFormat>, Fault> {
    let mut lines = Lines::open(path)?;
    let first = lines.next_filled()?.unwrap_or_default();
    if first.starts_with("ITEM:") {
        return Ok(Some(InputFormat::Lammps));
    }
    Ok((xyz::count(first).is_some() && xyz::follows_count(&mut lines)?).then_some(InputFormat::Xyz))
}

impl Trajectory {
    /// `None` if the file is no such thing, as a plain XYZ table is not.
    pub fn open(format: InputFormat, path: &Path) -> Result<Option<Self>, Fault> {
        let read_header = match format {
            InputFormat::Xyz => xyz::read_header,
            InputFormat::Lammps => lammps::read_header,
            _ => return Ok(None),
        };
        let mut lines = Lines::open(path)?;
        let first = lines.peek()?.ok_or_else(|| Fault::new("the file is empty"))?;
        let is_dump = format == InputFormat::Lammps;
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
        let cell = header.cell.filter(|_| !ignores_cell);
        let (mut body, mut numbers) = (header.columns.empty_body(), NumberParser::default());
        (body.source.images, body.source.defines_ids) = (header.images(), self.is_dump);
        body.source.is_unwrapped = header.is_unwrapped;
        let may_be_flat = |cell: &Cell| cell.periodic[2] && (header.is_planar || cell.straddles_zero());
        let mut is_flat = self.is_dump && header.count > 0 && cell.as_ref().is_some_and(may_be_flat);
        let (mut guess, first_row) = (header.guesses_element.then(ElementGuess::new), self.lines.number);
        self.for_each_row(&header, |row| {
            let fields = words::words(row)?;
            guess.iter_mut().try_for_each(|guess| guess.add_row(&fields))?;
            header.push_row(&mut body, &fields, origin, &mut numbers)?;
            is_flat = is_flat && header.is_at_zero_z(&fields)?;
            Ok(())
        })?;
        if let Some(mut cell) = cell {
            cell.periodic[2] &= !is_flat;
            body.periodic = cell.periodic_box(origin).map_err(|fault| fault.on_line(cell.line))?;
            body.source.is_two_dimensional = is_flat;
        }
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
        let flagged = self.images.map(|flag| flag.is_some() || self.unwrapped.is_some());
        let flags = flagged.contains(&true).then(Vec::new);
        Some(Images { sides: cell.lattice, periodic: cell.periodic, flags, flagged })
    }

    fn push_row(
        &self,
        body: &mut BodyData,
        fields: &[&str],
        origin: &Origin,
        numbers: &mut NumberParser,
    ) -> Result<(), Fault> {
        if let Some(width) = self.width.filter(|&width| width != fields.len()) {
            return Err(Fault::new(format!("{} values in a frame of {width} columns", fields.len())));
        }
        let field = |index: usize| self.field(fields, index);
        self.columns.push_id(body, |index| ids::from_text(field(index)))?;
        if let Some(flags) = body.source.images.as_mut().and_then(|images| images.flags.as_mut()) {
            push(flags, self.image_of(fields)?)?;
        }
        if !self.is_scaled {
            return self
                .columns
                .push_row(body, |index, name, axis| origin.text(numbers, field(index), name, axis));
        }
        let position = self.read_position(fields, self.position())?;
        self.columns.push_row(body, |index, name, axis| match axis {
            Some(axis) => origin.number(position[axis], name, Some(axis)),
            None => numbers.parse(field(index), name),
        })
    }

    fn field<'a>(&self, fields: &[&'a str], index: usize) -> &'a str {
        fields.get(index).copied().unwrap_or(if self.is_planar { "0" } else { "" })
    }

    fn position(&self) -> Position {
        Position { fields: [0, 1, 2].map(|axis| self.columns.index(axis)), is_scaled: self.is_scaled }
    }

    /// In the file's Cartesian coordinates.
    fn read_position(&self, fields: &[&str], position: Position) -> Result<DVec3, Fault> {
        let value = |axis: usize| number(self.field(fields, position.fields[axis]), NAMES[axis]);
        let values = DVec3::new(value(0)?, value(1)?, value(2)?);
        let cell = self.cell.as_ref().filter(|_| position.is_scaled);
        let point = cell.map_or(values, |cell| cell.corner + cell.lattice * values);
        Ok(if self.is_planar { point.with_z(0.0) } else { point })
    }

    /// How often a row's particle has been wrapped along each cell vector.
    fn image_of(&self, fields: &[&str]) -> Result<IVec3, Fault> {
        if let Some((unwrapped, cell)) = self.unwrapped.zip(self.cell.as_ref()) {
            let offset =
                self.read_position(fields, unwrapped)? - self.read_position(fields, self.position())?;
            return Ok((cell.lattice.inverse() * offset).round().as_ivec3());
        }
        let flag = |axis: usize| {
            self.images[axis].map_or(Ok(0), |index| {
                number(self.field(fields, index), IMAGE_FLAGS[axis]).map(|flag| flag as i32)
            })
        };
        Ok(IVec3::new(flag(0)?, flag(1)?, flag(2)?))
    }

    fn is_at_zero_z(&self, fields: &[&str]) -> Result<bool, Fault> {
        // LAMMPS prints a scaled coordinate to six digits.
        let rounding = self.cell.filter(|_| self.is_scaled).map_or(0.0, |cell| 1e-6 * cell.lattice.z_axis.z);
        Ok(self.read_position(fields, self.position())?.z.abs() <= rounding)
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
