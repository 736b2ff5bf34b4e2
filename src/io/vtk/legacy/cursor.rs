//! Steps through a legacy file's keywords and arrays, which are either all text, or text with binary arrays between.

use crate::io::error::Fault;
use crate::io::vtk::array::{Array, MAX_WORD, long_word, scalar};
use crate::io::{decode, text};

pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    /// The same, unless the file is binary.
    text: Option<&'a str>,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn text(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), text: Some(text), at: 0 }
    }

    pub fn binary(bytes: &'a [u8]) -> Self {
        Self { bytes, text: None, at: 0 }
    }

    pub fn is_binary(&self) -> bool {
        self.text.is_none()
    }

    pub fn locate(&self, fault: Fault) -> Fault {
        match self.text {
            Some(text) => fault.on_line(text::line_at(text, self.at)),
            None => fault,
        }
    }

    /// The rest of the line, trimmed.
    pub fn line(&mut self) -> &'a [u8] {
        let line = self.rest().split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        self.at += line.len();
        line.trim_ascii()
    }

    pub fn is_at_line_end(&self) -> bool {
        self.rest().iter().find(|byte| !b" \t\r".contains(byte)).is_none_or(|&byte| byte == b'\n')
    }

    /// Takes the next word if it is this keyword, in any case.
    pub fn take(&mut self, keyword: &str) -> bool {
        let rest = self.rest().trim_ascii_start();
        let is_next = rest.split_at_checked(keyword.len()).is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(keyword.as_bytes()) && after.first().is_none_or(u8::is_ascii_whitespace)
        });
        if is_next {
            self.skip_word();
        }
        is_next
    }

    /// In lower case. It is empty at the end of the file.
    pub fn word(&mut self) -> Result<String, Fault> {
        let len = self.skip_word();
        match self.text {
            _ if len > MAX_WORD => Err(self.locate(long_word())),
            Some(text) => Ok(text[self.at - len..self.at].to_lowercase()),
            None => {
                decode::bytes(&self.bytes[self.at - len..self.at]).map(|word| word.to_lowercase()).map_err(
                    |_| Fault::new("binary data lies where a keyword should: a count before it may be wrong"),
                )
            }
        }
    }

    pub fn count(&mut self, name: &str) -> Result<u64, Fault> {
        text::whole_number(&self.word()?, name).map_err(|fault| self.locate(fault))
    }

    /// The array that comes next, with its type's name. It is `None` if it holds strings or bits.
    pub fn array(&mut self, kind: &str, tuples: u64, components: u64) -> Result<Option<Array<'a>>, Fault> {
        let array =
            self.values(kind, tuples.saturating_mul(components)).map_err(|fault| self.locate(fault))?;
        if self.take("METADATA") {
            self.skip_metadata(components);
        }
        Ok(array)
    }

    /// As [`array`](Self::array), for one that must hold numbers.
    pub fn numbers(&mut self, kind: &str, tuples: u64, components: u64) -> Result<Array<'a>, Fault> {
        let array = self.array(kind, tuples, components)?;
        array.ok_or_else(|| self.locate(Fault::new(format!("points and cells cannot be of type {kind}"))))
    }

    fn values(&mut self, kind: &str, count: u64) -> Result<Option<Array<'a>>, Fault> {
        let short = || Fault::new(format!("the file is cut short: an array promises {count} values"));
        if matches!(kind, "string" | "utf8_string" | "variant") {
            self.line();
            let is_counted = self.is_binary() && kind != "variant";
            return (0..count)
                .try_for_each(|_| self.skip_string(is_counted))
                .map(|()| None)
                .ok_or_else(short);
        }
        let scalar = (kind != "bit").then(|| scalar(kind)).transpose()?;
        let Some(file) = self.text else {
            self.line();
            let size = scalar.map_or(count.div_ceil(8), |scalar| count.saturating_mul(scalar.size as u64));
            let bytes = self.take_bytes(size).ok_or_else(short)?.into();
            return Ok(scalar.map(|scalar| Array::Binary { bytes, scalar, big_endian: true }));
        };
        let start = self.at;
        if !(0..count).all(|_| self.skip_word() > 0) {
            return Err(short());
        }
        Ok(scalar.map(|_| Array::Text { file, span: start..self.at }))
    }

    /// A string has a line of its own, or else follows its length, whose top two bits say how many bytes that takes.
    fn skip_string(&mut self, is_counted: bool) -> Option<()> {
        let &first = self.rest().first()?;
        if !is_counted {
            self.line();
            return Some(());
        }
        let further = &self.take_bytes(8 >> (first >> 6))?[1..];
        let len = further.iter().fold(u64::from(first & 0x3f), |len, &byte| len << 8 | u64::from(byte));
        self.take_bytes(len).map(drop)
    }

    /// It ends at a blank line, but a component without a name has one too.
    fn skip_metadata(&mut self, components: u64) {
        self.line();
        if self.take("COMPONENT_NAMES") {
            let _ = (0..=components).try_for_each(|_| self.skip_string(false));
        }
        while !self.line().is_empty() {}
    }

    fn take_bytes(&mut self, len: u64) -> Option<&'a [u8]> {
        let bytes = self.rest().get(..usize::try_from(len).ok()?)?;
        self.at += bytes.len();
        Some(bytes)
    }

    /// Returns its length.
    fn skip_word(&mut self) -> usize {
        let rest = self.rest().trim_ascii_start();
        let len = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        // At the end it stays on the last line with text, for an error to name.
        if len > 0 {
            self.at = self.bytes.len() - rest.len() + len;
        }
        len
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }
}
