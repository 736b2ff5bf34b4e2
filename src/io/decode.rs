//! The one place where bytes become text.
//!
//! A byte-order mark selects UTF-8 or UTF-16, and a file without one is UTF-8. Invalid bytes become U+FFFD, so
//! other encodings lose only their letters beyond ASCII, which no number has.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::Fault;

const BUFFER_SIZE: usize = 1 << 16;

/// Streams `source` as valid UTF-8, without its byte-order mark.
pub(super) fn stream<R: Read>(source: R) -> Result<impl BufRead + use<R>, Fault> {
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(source, vec![0; BUFFER_SIZE])?;
    let mut text = BufReader::with_capacity(BUFFER_SIZE, decoder);
    // UTF-16 without its mark has a NUL beside each ASCII character, so no parser accepts it. This only names the
    // cause. Later NULs are left to each format, since exporters pad names and files with them.
    if text.fill_buf()?.iter().take(2).any(|&byte| byte == 0) {
        return Err(Fault::new(
            "the text has a NUL at its start: save it as UTF-8, or as UTF-16 with a byte-order mark",
        ));
    }
    Ok(text)
}

/// As [`whole`], for a format that has to see its bytes to tell text from binary.
pub(super) fn bytes(bytes: &[u8]) -> Result<String, Fault> {
    whole(bytes, bytes.len())
}

/// All of `source`, with every line end as `\n` or `\r\n`.
pub(super) fn whole(source: impl Read, size_hint: usize) -> Result<String, Fault> {
    let mut stream = stream(source)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size_hint).map_err(io::Error::from)?;
    // Not `read_to_string`: it may offer the decoder under four bytes, which then cuts a final U+FFFD short.
    while let chunk @ [_, ..] = stream.fill_buf()? {
        let len = chunk.len();
        bytes.try_reserve(len).map_err(io::Error::from)?;
        bytes.extend_from_slice(chunk);
        stream.consume(len);
    }
    let mut text = String::from_utf8(bytes).map_err(Fault::new)?;
    // A tool that takes the mark for text saves two. The XML parser would skip one and leave it out of its offsets.
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.match_indices('\r').any(|(at, _)| !text[at + 1..].starts_with('\n')) {
        return Ok(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(text)
}
