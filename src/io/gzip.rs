//! Streams the members of a gzip file, within the limit on expansion.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use super::expansion::Budget;

pub(super) struct Decoder<R> {
    members: MultiGzDecoder<Counted<R>>,
    budget: Budget,
}

struct Counted<R> {
    source: R,
    /// The bytes that were read and have not yet been added to the budget.
    count: u64,
}

impl<R: Read> Decoder<R> {
    pub fn new(source: R) -> Self {
        Self { members: MultiGzDecoder::new(Counted { source, count: 0 }), budget: Budget::new(0) }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.members.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => io::Error::other("the gzip data is cut short"),
            ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                io::Error::other(format!("the gzip data is damaged: {error}"))
            }
            _ => error,
        })?;
        // Only what has been read counts, so that a bomb is refused near its start however long it is.
        self.budget.add_stored(std::mem::take(&mut self.members.get_mut().count));
        self.budget.spend(len as u64, "unpack it with gunzip first")?;
        Ok(len)
    }
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|&len| self.count += len as u64)
    }
}
