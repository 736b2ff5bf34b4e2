//! VTK's legacy and XML files. Both parsers hand points, cells and point data to one `Dataset`.

mod array;
mod boundary;
mod cells;
mod dataset;
mod legacy;
mod xml;

use super::decode;
use super::error::Fault;
use super::expansion::Budget;
use super::input_file::InputFile;
use super::origin::Origin;
use crate::bodies::BodyData;

pub(super) fn read(origin: &Origin, file: InputFile) -> Result<BodyData, Fault> {
    let (bytes, stored) = file.bytes_and_stored_size()?;
    if legacy::is_binary(&bytes) {
        return legacy::read_binary(origin, &bytes);
    }
    let budget = Budget::new(stored);
    if let Some((markup, appended)) = xml::split(&bytes) {
        return xml::read(origin, &decode::bytes(markup)?, appended, budget);
    }
    let text = decode::bytes(&bytes)?;
    drop(bytes);
    if !text.trim_start().starts_with('<') {
        return legacy::read_text(origin, &text);
    }
    // In UTF-16, appended base64 is found only now.
    let (markup, appended) = xml::split(text.as_bytes()).unwrap_or((text.as_bytes(), &[]));
    xml::read(origin, &text[..markup.len()], appended, budget)
}
