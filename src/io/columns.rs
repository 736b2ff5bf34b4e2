//! Which of a table's columns hold the particles or rays.

use super::error::{Fault, push};
use super::headings::{length_unit, name_and_unit, name_axes};
use super::ids;
use crate::bodies::BodyData;

pub(super) const NAMES: [&str; 4] = ["x", "y", "z", "radius"];
const RAY_NAMES: [&str; 6] = ["ox", "oy", "oz", "dx", "dy", "dz"];

/// What a table's rows are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Schema {
    Particles,
    /// Particles whose unnamed columns after z may be anything, such as colours.
    Cloud,
    /// Each gives two positions: its origin, and its direction.
    Rays,
}

impl Schema {
    fn names(self) -> &'static [&'static str] {
        if self == Self::Rays { &RAY_NAMES } else { &NAMES }
    }

    fn required(self) -> &'static [&'static str] {
        if self == Self::Rays { &RAY_NAMES } else { &NAMES[..3] }
    }

    /// The columns that it must have, for a message.
    pub fn listed(self) -> &'static str {
        if self == Self::Rays { "ox, oy, oz, dx, dy and dz" } else { "x, y and z" }
    }
}

/// The indices of a schema's columns.
pub(super) struct Columns {
    schema: Schema,
    indices: Vec<usize>,
    /// 0.5 if the fourth column is a diameter.
    radius_factor: f32,
    id: Option<usize>,
}

impl Columns {
    /// For a table without names.
    pub fn in_order(schema: Schema, count: usize) -> Result<Self, Fault> {
        let count = if schema == Schema::Cloud { count.min(3) } else { count };
        if !(schema.required().len()..=schema.names().len()).contains(&count) {
            let wanted = if schema == Schema::Rays { "ox,oy,oz,dx,dy,dz" } else { "x,y,z or x,y,z,radius" };
            return Err(Fault::new(format!("{count} unnamed columns: give {wanted}, or name the columns")));
        }
        Ok(Self { schema, indices: (0..count).collect(), radius_factor: 1.0, id: None })
    }

    /// `None` unless the required names are all among the headings, in any case and with any unit.
    pub fn named<S: AsRef<str>>(schema: Schema, headings: &[S]) -> Result<Option<Self>, Fault> {
        let (mut names, units): (Vec<_>, Vec<_>) =
            headings.iter().map(|heading| name_and_unit(heading.as_ref())).unzip();
        name_axes(&mut names);
        let has = |name: &str| names.iter().any(|other| other == name);
        if !schema.required().iter().all(|name| has(name)) {
            return Ok(None);
        }
        // Beside `g` and `b` it is a colour.
        let r_is_radius = !(has("radius") || has("g") && has("b"));
        let has_radius = has("radius") || has("radii") || has("rad") || has("r") && r_is_radius;
        let is_named = |index: usize, wanted: &str| match names[index].as_str() {
            "radii" | "rad" => wanted == "radius",
            "r" => wanted == "radius" && r_is_radius,
            "diameter" => wanted == "radius" && !has_radius,
            name => name == wanted,
        };

        let mut indices = Vec::new();
        for wanted in schema.names() {
            let mut matches = (0..names.len()).filter(|&index| is_named(index, wanted));
            indices.extend(matches.next());
            if matches.next().is_some() {
                return Err(Fault::new(format!("more than one column gives {wanted}")));
            }
        }
        check_units(indices.iter().map(|&index| units[index]).filter(|unit| !unit.is_empty()))?;
        let id = ids::column(&names).filter(|_| schema != Schema::Rays);
        Ok(Some(Self { schema, indices, radius_factor: if has_radius { 1.0 } else { 0.5 }, id }))
    }

    /// Whether a row gives the columns' units, as loggers and pandas write them under the header.
    pub fn are_units(&self, row: &[String]) -> Result<bool, Fault> {
        let units = || self.indices.iter().map(|&index| row.get(index).and_then(|cell| length_unit(cell)));
        // A ray's direction has no unit.
        let lengths = if self.schema == Schema::Rays { 3 } else { self.indices.len() };
        if units().take(lengths).any(|unit| unit.is_none()) {
            return Ok(false);
        }
        check_units(units().flatten()).map(|()| true)
    }

    pub fn index(&self, column: usize) -> usize {
        self.indices[column]
    }

    pub fn reads(&self, index: usize) -> bool {
        self.indices.contains(&index)
    }

    pub fn empty_body(&self) -> BodyData {
        let (radii, ids) = ((self.indices.len() == NAMES.len()).then(Vec::new), self.id.map(|_| Vec::new()));
        BodyData { radii, ids, ..BodyData::default() }
    }

    /// Adds a row's id to `body`, if the table has ids. `id` is given their index.
    pub fn push_id(&self, body: &mut BodyData, id: impl FnOnce(usize) -> u64) -> Result<(), Fault> {
        self.id.zip(body.ids.as_mut()).map_or(Ok(()), |(index, ids)| push(ids, id(index)))
    }

    /// Adds a row to `body`. `value` is given each column's index and name, and its axis if it is of a position.
    pub fn push_row(
        &self,
        body: &mut BodyData,
        mut value: impl FnMut(usize, &str, Option<usize>) -> Result<f32, Fault>,
    ) -> Result<(), Fault> {
        let mut column = |column: usize| {
            value(self.indices[column], self.schema.names()[column], (column < 3).then_some(column))
        };
        for first in (0..self.schema.required().len()).step_by(3) {
            push(&mut body.positions, [column(first)?, column(first + 1)?, column(first + 2)?])?;
        }
        if let Some(radii) = &mut body.radii {
            push(radii, column(3)? * self.radius_factor)?;
        }
        Ok(())
    }
}

fn check_units<'a>(mut units: impl Iterator<Item = &'a str>) -> Result<(), Fault> {
    if let Some(first) = units.next()
        && let Some(other) = units.find(|&unit| unit != first)
    {
        return Err(Fault::new(format!(
            "the columns mix the units {first} and {other}: convert them to one"
        )));
    }
    Ok(())
}
