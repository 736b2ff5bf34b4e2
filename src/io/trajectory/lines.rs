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
            text::check_lines(&bytes, text::MAX_LINE)?;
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

    /// Whether the last line that was read had no line end.
    pub fn is_unfinished(&self) -> bool {
        self.bytes.last().is_some_and(|last| !b"\r\n".contains(last))
    }

    fn advance(&mut self) -> Result<bool, Fault> {
        if std::mem::take(&mut self.is_peeked) {
            return Ok(true);
        }
        self.bytes.clear();
        if self.source.by_ref().take(text::MAX_LINE as u64 + 1).read_until(b'\n', &mut self.bytes)? == 0 {
            return Ok(false);
        }
        self.number += 1;
        if self.bytes.len() > text::MAX_LINE && self.is_unfinished() {
            return Err(text::too_long(text::MAX_LINE).on_line(self.number));
        }
        self.line.clear();
        let line = String::from_utf8_lossy(&self.bytes);
        self.line.push_str(line.trim_start_matches('\u{feff}').trim().trim_end_matches('\0'));
        Ok(true)
    }
}
