//! A text file's lines, one at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crate::io::{Fault, text};

pub(super) struct Lines {
    source: Box<dyn BufRead + Send + Sync>,
    bytes: Vec<u8>,
    line: String,
    /// Of the last line that was read, from 1.
    pub number: usize,
    is_peeked: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let mut file = BufReader::new(File::open(path)?);
        let start = file.fill_buf()?;
        // UTF-16 and bare carriage returns come from editors, whose files are small enough to decode whole.
        let source: Box<dyn BufRead + Send + Sync> = if start.contains(&0) || !start.contains(&b'\n') {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            Box::new(Cursor::new(text::decode(&bytes).into_owned()))
        } else {
            Box::new(file)
        };
        Ok(Self { source, bytes: Vec::new(), line: String::new(), number: 0, is_peeked: false })
    }

    /// The next line, trimmed.
    pub fn next(&mut self) -> Result<Option<&str>, Fault> {
        Ok(self.advance()?.then_some(&self.line))
    }

    /// The next that is not blank.
    pub fn next_filled(&mut self) -> Result<Option<&str>, Fault> {
        while self.advance()? {
            if !self.line.is_empty() {
                return Ok(Some(&self.line));
            }
        }
        Ok(None)
    }

    /// As [`next_filled`](Self::next_filled), but leaves that line to be read again.
    pub fn peek(&mut self) -> Result<Option<&str>, Fault> {
        self.is_peeked = self.next_filled()?.is_some();
        Ok(self.is_peeked.then_some(&self.line))
    }

    fn advance(&mut self) -> Result<bool, Fault> {
        if std::mem::take(&mut self.is_peeked) {
            return Ok(true);
        }
        self.bytes.clear();
        if self.source.read_until(b'\n', &mut self.bytes)? == 0 {
            return Ok(false);
        }
        self.line.clear();
        self.line.push_str(String::from_utf8_lossy(&self.bytes).trim_start_matches('\u{feff}').trim());
        self.number += 1;
        Ok(true)
    }
}
