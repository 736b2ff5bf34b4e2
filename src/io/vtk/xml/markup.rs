//! Finds the elements that matter in a VTK XML file.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};

use crate::io::error::{Fault, push};
use crate::io::text;

/// The children of a piece that hold arrays which are read.
const SECTIONS: [&str; 7] = ["PointData", "Points", "Cells", "Verts", "Lines", "Polys", "Strips"];
const MAX_TAG: usize = 1 << 20;

/// A start tag, and the text directly within it.
pub(super) struct Element<'a> {
    tag: BytesStart<'a>,
    pub text: Range<usize>,
}

pub(super) struct Piece<'a> {
    pub element: Element<'a>,
    /// Each with the name of its parent.
    arrays: Vec<(&'static str, Element<'a>)>,
}

#[derive(Default)]
pub(super) struct Markup<'a> {
    pub root: Option<Element<'a>>,
    pub pieces: Vec<Piece<'a>>,
    pub appended: Option<Element<'a>>,
    depth: usize,
    section: Option<&'static str>,
    is_in_piece: bool,
    is_in_array: bool,
}

impl<'a> Markup<'a> {
    /// The text may end with the start tag of `AppendedData`. No entity is expanded.
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let (mut markup, mut reader) = (Self::default(), quick_xml::Reader::from_str(text));
        loop {
            let start = reader.buffer_position() as usize;
            let on_this_line = |fault: Fault| fault.on_line(text::line_at(text, start));
            let event = reader.read_event().map_err(|error| on_this_line(malformed(error)))?;
            match event {
                Event::Start(tag) => markup.open(tag).map_err(on_this_line)?,
                Event::Empty(tag) => markup.open(tag).map(|()| markup.close()).map_err(on_this_line)?,
                Event::End(_) => markup.close(),
                Event::Text(own)
                    if markup.is_in_array && markup.depth == 5 && !own.trim_ascii().is_empty() =>
                {
                    let arrays = markup.pieces.last_mut().and_then(|piece| piece.arrays.last_mut());
                    arrays.expect("an array is open").1.text = start..start + own.len();
                }
                Event::Eof if markup.depth == 0 || markup.appended.is_some() => return Ok(markup),
                Event::Eof => return Err(Fault::new("the file is cut short: it ends without </VTKFile>")),
                _ => {}
            }
        }
    }

    fn open(&mut self, tag: BytesStart<'a>) -> Result<(), Fault> {
        if tag.len() > MAX_TAG {
            return Err(Fault::new(format!("a tag is longer than the limit of {} MiB", MAX_TAG >> 20)));
        }
        let is = |name: &str| tag.name().as_ref() == name;
        self.depth += 1;
        let element = || Element { tag: tag.clone(), text: 0..0 };
        match self.depth {
            1 if is("VTKFile") && self.root.is_none() => self.root = Some(element()),
            1 => return Err(Fault::new("not a VTK file: its one root element must be VTKFile")),
            2 if is("AppendedData") => self.appended = Some(element()),
            3 if is("Piece") => {
                self.is_in_piece = true;
                push(&mut self.pieces, Piece { element: element(), arrays: Vec::new() })?;
            }
            4 if self.is_in_piece => self.section = SECTIONS.into_iter().find(|name| is(name)),
            5 if is("DataArray") => {
                if let Some((section, piece)) = self.section.zip(self.pieces.last_mut()) {
                    self.is_in_array = true;
                    push(&mut piece.arrays, (section, element()))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self) {
        match self.depth {
            3 => self.is_in_piece = false,
            4 => self.section = None,
            5 => self.is_in_array = false,
            _ => {}
        }
        self.depth = self.depth.saturating_sub(1);
    }
}

impl<'a> Piece<'a> {
    pub fn arrays(&self, section: &str) -> impl Iterator<Item = &Element<'a>> {
        self.arrays.iter().filter(move |(own, _)| *own == section).map(|(_, array)| array)
    }

    pub fn named(&self, section: &str, name: &str) -> Option<&Element<'a>> {
        self.arrays(section)
            .find(|array| array.attribute("Name").is_ok_and(|own| own.eq_ignore_ascii_case(name)))
    }
}

impl Element<'_> {
    /// Trimmed, and empty if there is none.
    pub fn attribute(&self, name: &str) -> Result<String, Fault> {
        let attribute = self.tag.try_get_attribute(name).map_err(malformed)?;
        Ok(attribute.map(|attribute| attribute.value.trim().to_owned()).unwrap_or_default())
    }

    pub fn count(&self, name: &str) -> Result<Option<u64>, Fault> {
        let value = self.attribute(name)?;
        (!value.is_empty()).then(|| text::whole_number(&value, name)).transpose()
    }
}

fn malformed(error: impl ToString) -> Fault {
    Fault::new(format!("the XML is malformed: {}", text::shortened(&error.to_string())))
}
