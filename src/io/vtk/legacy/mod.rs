//! Legacy `.vtk` files up to version 5.1: poly data, unstructured grids and structured grids.

mod cursor;

use super::array::{Array, Lists};
use super::cells::{PIXEL, POLY_LINE, POLY_VERTEX, POLYGON, TRIANGLE_STRIP, VOXEL};
use super::dataset::{Dataset, PointData};
use crate::bodies::BodyData;
use crate::io::error::Fault;
use crate::io::origin::Origin;
use crate::io::text;
use cursor::Cursor;

/// The title and the line after it, with room for blank lines.
const MAX_HEADER_LINES: usize = 8;

pub(super) fn is_binary(file: &[u8]) -> bool {
    matches!(read_header(&mut Cursor::binary(file)), Ok(true))
}

pub(super) fn read_binary(origin: &Origin, file: &[u8]) -> Result<BodyData, Fault> {
    read(origin, Cursor::binary(file))
}

pub(super) fn read_text(origin: &Origin, file: &str) -> Result<BodyData, Fault> {
    let mut body = read(origin, Cursor::text(file))?;
    body.source.unfinished_line = text::unfinished_line(file);
    Ok(body)
}

/// Reads up to the word `DATASET`, and returns whether the file says that it is binary.
fn read_header(cursor: &mut Cursor<'_>) -> Result<bool, Fault> {
    let first = std::iter::repeat_with(|| cursor.line()).take(MAX_HEADER_LINES).find(|line| !line.is_empty());
    let name = first.and_then(|line| line.strip_prefix(b"#")?.trim_ascii_start().get(..3));
    if !name.is_some_and(|name| name.eq_ignore_ascii_case(b"vtk")) {
        return Err(Fault::new("not a VTK file: it starts with neither \"# vtk\" nor an XML tag"));
    }
    for _ in 0..MAX_HEADER_LINES {
        let line = cursor.line();
        let is_binary = line.eq_ignore_ascii_case(b"binary");
        if (is_binary || line.eq_ignore_ascii_case(b"ascii")) && cursor.take("DATASET") {
            return Ok(is_binary);
        }
    }
    Err(Fault::new("the header lacks a line with ASCII or BINARY, and DATASET after it"))
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    dataset: Dataset<'a>,
    has_points: bool,
    dimensions: Option<[u64; 3]>,
    /// The cells that wait for their `CELL_TYPES`.
    untyped: Option<Lists>,
    /// How many tuples each attribute has in this section, and whether they belong to points.
    section: Option<(u64, bool)>,
    point_data: PointData<Array<'a>>,
}

fn read<'a>(origin: &'a Origin, mut cursor: Cursor<'a>) -> Result<BodyData, Fault> {
    if read_header(&mut cursor)? != cursor.is_binary() {
        return Err(Fault::new("the file says BINARY, and has been saved as text"));
    }
    let kind = cursor.word()?;
    if !matches!(kind.as_str(), "polydata" | "unstructured_grid" | "structured_grid") {
        return Err(cursor.locate(Fault::new(format!(
            "a dataset of type {:?} is not read: apply Extract Surface in ParaView, and save .vtp",
            text::excerpt(&kind).to_uppercase()
        ))));
    }
    let (dataset, point_data) = (Dataset::new(origin), PointData::new());
    let mut parser = Parser {
        cursor,
        dataset,
        has_points: false,
        dimensions: None,
        untyped: None,
        section: None,
        point_data,
    };
    loop {
        match parser.cursor.word()?.as_str() {
            "" => return parser.finish(),
            keyword => parser.read_section(keyword)?,
        }
    }
}

impl Parser<'_> {
    fn read_section(&mut self, keyword: &str) -> Result<(), Fault> {
        let cursor = &mut self.cursor;
        match keyword {
            "points" if !self.has_points => {
                let (count, kind) = (cursor.count("the number of points")?, cursor.word()?);
                self.has_points = true;
                self.dataset.add_points(&cursor.numbers(&kind, count, 3)?)?;
            }
            "vertices" => self.read_poly_cells(POLY_VERTEX)?,
            "lines" => self.read_poly_cells(POLY_LINE)?,
            "polygons" => self.read_poly_cells(POLYGON)?,
            "triangle_strips" => self.read_poly_cells(TRIANGLE_STRIP)?,
            "cells" if self.untyped.is_none() => self.untyped = Some(self.read_cells()?),
            "cell_types" => {
                let (count, cells) =
                    (cursor.count("the number of cell types")?, self.untyped.take().unwrap_or_default());
                if count != cells.len() as u64 {
                    return Err(cursor
                        .locate(Fault::new(format!("there are {count} types for {} cells", cells.len()))));
                }
                let kinds = cursor.numbers("int", count, 1)?.indices("a cell's type")?;
                self.dataset.add_cells(&cells, |cell| kinds[cell], None)?;
            }
            "dimensions" => {
                let mut next = || cursor.count("a dimension");
                self.dimensions = Some([next()?, next()?, next()?]);
            }
            "point_data" | "cell_data" => {
                self.section = Some((cursor.count("the number of tuples")?, keyword == "point_data"));
            }
            "field" => self.read_field()?,
            _ => self.read_attribute(keyword)?,
        }
        Ok(())
    }

    fn read_poly_cells(&mut self, kind: u32) -> Result<(), Fault> {
        let cells = self.read_cells()?;
        self.dataset.add_cells(&cells, |_| kind, None)
    }

    fn read_cells(&mut self) -> Result<Lists, Fault> {
        let cursor = &mut self.cursor;
        let (count, size) =
            (cursor.count("the number of cells")?, cursor.count("the size of the cell list")?);
        if !cursor.take("OFFSETS") {
            let cells = Lists::from_counted(&cursor.numbers("int", size, 1)?.indices("a cell's index")?)?;
            if cells.len() as u64 != count {
                return Err(Fault::new(format!("a list promises {count} cells, and holds {}", cells.len())));
            }
            return Ok(cells);
        }
        // From version 5 the count is that of the offsets, which start with 0.
        let kind = cursor.word()?;
        let mut ends = cursor.numbers(&kind, count, 1)?.indices("an offset")?;
        if !ends.is_empty() && ends.remove(0) != 0 || !cursor.take("CONNECTIVITY") {
            return Err(
                cursor.locate(Fault::new("OFFSETS must start with 0, and CONNECTIVITY must follow them"))
            );
        }
        let kind = cursor.word()?;
        Lists::new(cursor.numbers(&kind, size, 1)?.indices("a cell's index")?, ends)
    }

    fn read_field(&mut self) -> Result<(), Fault> {
        self.cursor.word()?;
        for _ in 0..self.cursor.count("the number of arrays")? {
            let name = self.cursor.word()?;
            if name != "null_array" {
                let components = self.cursor.count("the number of components")?;
                let (tuples, kind) = (self.cursor.count("the number of tuples")?, self.cursor.word()?);
                self.read_array(&name, &kind, tuples, components)?;
            }
        }
        Ok(())
    }

    fn read_attribute(&mut self, keyword: &str) -> Result<(), Fault> {
        let cursor = &mut self.cursor;
        let misplaced = |cursor: &Cursor<'_>| {
            let word = text::excerpt(keyword).to_uppercase();
            cursor
                .locate(Fault::new(format!("{word:?} does not belong here: a count before it may be wrong")))
        };
        let (mut tuples, _) = self.section.ok_or_else(|| misplaced(cursor))?;
        let fixed_components = match keyword {
            "scalars" | "global_ids" | "pedigree_ids" | "edge_flags" => Some(1),
            "vectors" | "normals" => Some(3),
            "lookup_table" => Some(4),
            "tensors6" => Some(6),
            "tensors" => Some(9),
            "color_scalars" | "texture_coordinates" => None,
            _ => return Err(misplaced(cursor)),
        };
        let name = cursor.word()?;
        let mut components = fixed_components.map_or_else(|| cursor.count("the number of components"), Ok)?;
        if keyword == "lookup_table" {
            tuples = cursor.count("the size of the table")?;
        }
        if matches!(keyword, "color_scalars" | "lookup_table") {
            return cursor.array("unsigned_char", tuples, components).map(drop);
        }
        let kind = cursor.word()?;
        if keyword == "scalars" {
            if !cursor.is_at_line_end() {
                components = cursor.count("the number of components")?;
            }
            if cursor.take("LOOKUP_TABLE") {
                cursor.word()?;
            }
        }
        self.read_array(&name, &kind, tuples, components)
    }

    fn read_array(&mut self, name: &str, kind: &str, tuples: u64, components: u64) -> Result<(), Fault> {
        let array = self.cursor.array(kind, tuples, components)?;
        if let (Some(array), Some((_, true)), 1) = (array, self.section, components) {
            self.point_data.offer(&name.replace("%20", " "), array);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<BodyData, Fault> {
        if !self.has_points || self.untyped.is_some_and(|cells| cells.len() > 0) {
            let missing = if self.has_points { "CELL_TYPES" } else { "POINTS" };
            return Err(Fault::new(format!("the file is cut short: it has no {missing}")));
        }
        if let Some(dimensions) = self.dimensions {
            let (cells, kind) = grid_cells(dimensions, self.dataset.point_count())?;
            self.dataset.add_cells(&cells, |_| kind, None)?;
        }
        self.dataset.add_point_data(self.point_data, Ok)?;
        self.dataset.finish()
    }
}

/// A structured grid's cells, and their type. Voxels and pixels list their corners in the grid's own order.
fn grid_cells(dimensions: [u64; 3], points: usize) -> Result<(Lists, u32), Fault> {
    if dimensions.into_iter().try_fold(1, u64::checked_mul) != Some(points as u64) {
        return Err(Fault::new(format!("a grid of dimensions {dimensions:?} does not have {points} points")));
    }
    let [nx, ny, nz] = dimensions.map(|len| if points == 0 { 0 } else { len as u32 });
    let axes: Vec<_> = [(nx, 1), (ny, nx), (nz, nx * ny)].into_iter().filter(|&(len, _)| len > 1).collect();
    let (mut cells, mut corners) = (Lists::default(), Vec::new());
    for first in
        (0..points as u32).filter(|first| axes.iter().all(|(len, step)| first / step % len + 1 < *len))
    {
        corners.clear();
        corners.push(first);
        for (_, step) in &axes {
            (0..corners.len()).for_each(|corner| corners.push(corners[corner] + step));
        }
        cells.push(&corners)?;
    }
    Ok((cells, [POLY_VERTEX, POLY_LINE, PIXEL, VOXEL][axes.len()]))
}
