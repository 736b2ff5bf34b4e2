//! `.vtp` and `.vtu` files. Their pieces are joined in order.

mod binary;
mod markup;

use std::cell::RefCell;

use super::array::{Array, Lists, scalar};
use super::cells::{POLY_LINE, POLYGON, POLYHEDRON, TRIANGLE_STRIP};
use super::dataset::{Dataset, PointData};
use crate::bodies::BodyData;
use crate::io::error::{Fault, push};
use crate::io::expansion::Budget;
use crate::io::origin::Origin;
use crate::io::text;
use binary::{ADVICE, Packed, Packing};
use markup::{Element, Markup, Piece};

/// Splits a file into its markup and its appended data, if it has any, since raw data must not be decoded.
pub(super) fn split(file: &[u8]) -> Option<(&[u8], &[u8])> {
    const TAG: &[u8] = b"<AppendedData";
    let start = file.windows(TAG.len()).position(|window| window[0] == b'<' && window == TAG)?;
    let (markup, rest) = file.split_at(start + file[start..].iter().position(|&byte| byte == b'>')? + 1);
    Some((markup, rest.trim_ascii_start().strip_prefix(b"_").unwrap_or_default()))
}

struct Arrays<'a> {
    text: &'a str,
    appended: &'a [u8],
    appended_is_base64: bool,
    packing: Packing,
    budget: RefCell<Budget>,
}

pub(super) fn read(origin: &Origin, text: &str, appended: &[u8], budget: Budget) -> Result<BodyData, Fault> {
    let markup = Markup::parse(text)?;
    let root = markup.root.ok_or_else(|| Fault::new("not a VTK file: it has no element VTKFile"))?;
    let kind = root.attribute("type")?;
    if !matches!(kind.as_str(), "PolyData" | "UnstructuredGrid") {
        return Err(Fault::new(format!(
            "a VTK file of type {:?} is not read: open it in ParaView, apply Merge Blocks, and save .vtu",
            text::excerpt(&kind)
        )));
    }
    let encoding = markup.appended.map(|element| element.attribute("encoding")).transpose()?;
    let appended_is_base64 = encoding.is_some_and(|encoding| encoding == "base64");
    let arrays =
        Arrays { text, appended, appended_is_base64, packing: Packing::of(&root)?, budget: budget.into() };
    let mut dataset = Dataset::new(origin);
    markup.pieces.iter().try_for_each(|piece| arrays.add_piece(piece, &mut dataset))?;
    dataset.finish()
}

impl<'a> Arrays<'a> {
    fn add_piece(&self, piece: &Piece<'_>, dataset: &mut Dataset<'_>) -> Result<(), Fault> {
        let count = piece
            .element
            .count("NumberOfPoints")?
            .ok_or_else(|| Fault::new("a piece lacks NumberOfPoints"))?;
        if count == 0 {
            return Ok(());
        }
        let points =
            self.open(piece.arrays("Points").next().ok_or_else(|| Fault::new("a piece lacks Points"))?)?;
        if points.len() as u64 != count.saturating_mul(3) {
            return Err(Fault::new(format!(
                "a piece promises {count} points, and has {} coordinates",
                points.len()
            )));
        }
        dataset.add_points(&points)?;

        let mut point_data = PointData::new();
        for array in piece.arrays("PointData") {
            if array.count("NumberOfComponents")?.unwrap_or(1) == 1
                && scalar(&array.attribute("type")?).is_ok()
            {
                point_data.offer(&array.attribute("Name")?, array);
            }
        }
        dataset.add_point_data(point_data, |array| self.open(array))?;

        for (section, kind) in [("Lines", POLY_LINE), ("Polys", POLYGON), ("Strips", TRIANGLE_STRIP)] {
            dataset.add_cells(&self.cells(piece, section)?, |_| kind, None)?;
        }
        let cells = self.cells(piece, "Cells")?;
        if cells.len() == 0 {
            return Ok(());
        }
        let kinds = self.indices(piece, "Cells", "types")?;
        if kinds.len() != cells.len() {
            return Err(Fault::new(format!("there are {} types for {} cells", kinds.len(), cells.len())));
        }
        let stream = if kinds.contains(&POLYHEDRON) { self.face_stream(piece, &kinds)? } else { Vec::new() };
        dataset.add_cells(&cells, |cell| kinds[cell], Some(&stream))
    }

    fn cells(&self, piece: &Piece<'_>, section: &str) -> Result<Lists, Fault> {
        let count = piece.element.count(&format!("NumberOf{section}"))?;
        if count == Some(0) || count.is_none() && piece.arrays(section).next().is_none() {
            return Ok(Lists::default());
        }
        let cells = self.lists(piece, section, ["connectivity", "offsets"])?;
        match count.filter(|&count| count != cells.len() as u64) {
            Some(count) => {
                Err(Fault::new(format!("NumberOf{section} is {count}, and the piece has {}", cells.len())))
            }
            None => Ok(cells),
        }
    }

    /// Each polyhedron's number of faces, and then each face after its length, as files had them before version 2.3.
    fn face_stream(&self, piece: &Piece<'_>, kinds: &[u32]) -> Result<Vec<u32>, Fault> {
        if piece.named("Cells", "faces").is_some() {
            return self.indices(piece, "Cells", "faces");
        }
        let faces = self.lists(piece, "Cells", ["face_connectivity", "face_offsets"])?;
        let cells = self.lists(piece, "Cells", ["polyhedron_to_faces", "polyhedron_offsets"])?;
        let mut stream = Vec::new();
        for (cell, _) in cells.iter().zip(kinds).filter(|&(_, &kind)| kind == POLYHEDRON) {
            push(&mut stream, cell.len() as u32)?;
            for &face in cell {
                if face as usize >= faces.len() {
                    return Err(Fault::new(format!(
                        "face {face} is out of range, since the piece has {}",
                        faces.len()
                    )));
                }
                let corners = faces.get(face as usize);
                self.budget.borrow_mut().spend(size_of_val(corners) as u64, ADVICE)?;
                [corners.len() as u32]
                    .iter()
                    .chain(corners)
                    .try_for_each(|&value| push(&mut stream, value))?;
            }
        }
        Ok(stream)
    }

    fn lists(&self, piece: &Piece<'_>, section: &str, [values, ends]: [&str; 2]) -> Result<Lists, Fault> {
        let lists = Lists::new(self.indices(piece, section, values)?, self.indices(piece, section, ends)?);
        lists.map_err(|fault| fault.within(section))
    }

    fn indices(&self, piece: &Piece<'_>, section: &str, name: &str) -> Result<Vec<u32>, Fault> {
        let array = piece
            .named(section, name)
            .ok_or_else(|| Fault::new(format!("{section} lacks the array {name}")))?;
        self.open(array)?.indices(&format!("a value of {name}"))
    }

    fn open(&self, element: &Element<'_>) -> Result<Array<'a>, Fault> {
        let open = || {
            let packed = match element.attribute("format")?.to_ascii_lowercase().as_str() {
                "ascii" | "" => return Ok(Array::Text { file: self.text, span: element.text.clone() }),
                "binary" => Packed::new(self.text[element.text.clone()].as_bytes(), true),
                "appended" => {
                    let offset = element.count("offset")?.and_then(|offset| usize::try_from(offset).ok());
                    let rest = offset.and_then(|offset| self.appended.get(offset..));
                    let rest =
                        rest.ok_or_else(|| Fault::new("the appended data is cut short before its offset"))?;
                    Packed::new(rest, self.appended_is_base64)
                }
                _ => return Err(Fault::new("its format must be ascii, binary or appended")),
            };
            let (scalar, bytes) = (
                scalar(&element.attribute("type")?)?,
                self.packing.unpack(packed, &mut self.budget.borrow_mut())?,
            );
            Ok(Array::Binary { bytes, scalar, big_endian: self.packing.big_endian })
        };
        let name = text::excerpt(&element.attribute("Name")?);
        open().map_err(|fault| fault.within(format_args!("array {name:?}")))
    }
}
