//! A text file's lines, one at a time.

use std::io::{self, BufRead, Read};
use std::path::Path;

use crate::io::error::Fault;
use crate::io::input_file::InputFile;
use crate::io::{decode, text};

pub(super) struct Lines {
    source: Box<dyn BufRead + Send + Sync>,
    /// The last line that was read, with its line end.
    bytes: Vec<u8>,
    /// The same line, trimmed.
    line: String,
    /// Its number, from 1.
    pub number: usize,
    is_peeked: bool,
    /// A carriage return ends a line only until the file shows a line feed. From then on it is white space.
    has_line_feeds: bool,
    /// Blank lines that were consumed while looking for a line feed.
    pending_blanks: usize,
}

impl Lines {
    /// Opens a file at its first line that is neither blank nor a comment.
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let mut lines = Self {
            source: Box::new(decode::stream(InputFile::open(path)?.stream)?),
            bytes: Vec::new(),
            line: String::new(),
            number: 0,
            is_peeked: false,
            has_line_feeds: false,
            pending_blanks: 0,
        };
        while lines.peek()?.is_some_and(|line| line.starts_with('#')) {
            lines.next()?;
        }
        Ok(lines)
    }

    /// The next line, trimmed.
    pub fn next(&mut self) -> Result<Option<&str>, Fault> {
        Ok(self.advance()?.then_some(&self.line))
    }

    /// The next line that is not blank.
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
        self.read_line()?;
        if self.bytes.is_empty() {
            return Ok(false);
        }
        self.number += 1;
        if self.bytes.len() > text::MAX_LINE && self.is_unfinished() {
            return Err(text::too_long(text::MAX_LINE).on_line(self.number));
        }
        let line = str::from_utf8(&self.bytes).map_err(Fault::new)?;
        self.line.clear();
        // Files that were joined end to end keep their byte-order marks.
        self.line.push_str(line.trim_start_matches('\u{feff}').trim().trim_end_matches('\0'));
        Ok(true)
    }

    /// Fills `bytes` with the next line, but stops one byte beyond the limit.
    fn read_line(&mut self) -> io::Result<()> {
        self.bytes.clear();
        if self.pending_blanks > 0 {
            self.pending_blanks -= 1;
            self.bytes.push(b'\r');
            return Ok(());
        }
        let mut source = self.source.by_ref().take(text::MAX_LINE as u64 + 1);
        if self.has_line_feeds {
            return source.read_until(b'\n', &mut self.bytes).map(drop);
        }
        while let chunk @ [_, ..] = source.fill_buf()? {
            let end = chunk.iter().position(|&byte| matches!(byte, b'\r' | b'\n'));
            let len = end.map_or(chunk.len(), |end| end + 1);
            self.bytes.extend_from_slice(&chunk[..len]);
            source.consume(len);
            if end.is_some() {
                return self.finish_line_end();
            }
        }
        Ok(())
    }

    /// Any run of carriage returns before a line feed is one line end: `\r\n` written in text mode gives `\r\r\n`.
    fn finish_line_end(&mut self) -> io::Result<()> {
        self.has_line_feeds = self.bytes.ends_with(b"\n");
        while !self.has_line_feeds {
            match self.source.fill_buf()?.first() {
                Some(b'\r') => self.pending_blanks += 1,
                Some(b'\n') => (self.has_line_feeds, self.pending_blanks) = (true, 0),
                _ => break,
            }
            self.source.consume(1);
        }
        Ok(())
    }
}
