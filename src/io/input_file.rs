//! Opens a file for its bytes, and undoes any gzip around them.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use super::error::Fault;
use super::{decode, foreign};

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b\x08";

type Stream = Box<dyn Read + Send + Sync>;

pub(super) struct InputFile {
    pub stream: Stream,
    /// Its size as stored, which is 0 for a pipe.
    size: u64,
}

impl InputFile {
    /// The bytes say whether it is gzip, and not the name: browsers unpack a download and keep its `.gz`.
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let (mut start, mut stream) = peek(Box::new(file))?;
        if start.starts_with(GZIP_SIGNATURE) {
            (start, stream) = peek(gunzip(stream)?)?;
        }
        foreign::by_signature(&start).map_or(Ok(Self { stream, size }), Err)
    }

    pub fn bytes(mut self) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.size as usize).map_err(io::Error::from)?;
        self.stream.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// With the size from which its limit on expansion is reckoned.
    #[cfg(any(feature = "gltf", feature = "vtk"))]
    pub fn bytes_and_stored_size(self) -> Result<(Vec<u8>, u64), Fault> {
        let (size, bytes) = (self.size, self.bytes()?);
        let stored = if size == 0 { bytes.len() as u64 } else { size };
        Ok((bytes, stored))
    }

    pub fn text(self) -> Result<String, Fault> {
        decode::whole(self.stream, self.size as usize)
    }
}

/// A stream's first bytes, and the whole stream again.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(foreign::SIGNATURE_SIZE as u64).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

#[cfg(feature = "gzip")]
fn gunzip(stream: Stream) -> Result<Stream, Fault> {
    Ok(Box::new(super::gzip::Decoder::new(stream)))
}

#[cfg(not(feature = "gzip"))]
fn gunzip(_: Stream) -> Result<Stream, Fault> {
    Err(Fault::needs_feature("gzip"))
}
