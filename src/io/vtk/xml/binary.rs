//! Unpacks an XML file's binary arrays: raw or base64, and whole or in compressed blocks.

use std::borrow::Cow;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Decompress, FlushDecompress, Status};

use super::markup::Element;
use crate::io::error::{Fault, filled};
use crate::io::expansion::Budget;
use crate::io::scalar::{Kind, Scalar};
use crate::io::text;

pub(super) const ADVICE: &str = "save it without compression";
/// How many letters of base64 are decoded at once.
const CHUNK: usize = 1 << 12;

/// How a file packs all its arrays.
pub(super) struct Packing {
    pub big_endian: bool,
    /// The type of the sizes before each array.
    header: Scalar,
    compressor: String,
}

/// The bytes from an array's start on.
pub(super) struct Packed<'a> {
    rest: &'a [u8],
    is_base64: bool,
    /// Decoded, and not yet taken.
    spare: Vec<u8>,
}

impl Packing {
    pub fn of(root: &Element<'_>) -> Result<Self, Fault> {
        let size = if root.attribute("header_type")?.eq_ignore_ascii_case("UInt64") { 8 } else { 4 };
        Ok(Self {
            big_endian: root.attribute("byte_order")?.eq_ignore_ascii_case("BigEndian"),
            header: Scalar { kind: Kind::Unsigned, size },
            compressor: root.attribute("compressor")?,
        })
    }

    pub fn unpack<'a>(&self, mut packed: Packed<'a>, budget: &mut Budget) -> Result<Cow<'a, [u8]>, Fault> {
        let available = packed.rest.len();
        let first = self.next_size(&mut packed)?;
        let bytes = match self.compressor.as_str() {
            "" => packed.take(first)?,
            "vtkZLibDataCompressor" => self.unpack_blocks(&mut packed, first, budget, inflate)?.into(),
            "vtkLZ4DataCompressor" => self.unpack_blocks(&mut packed, first, budget, lz4)?.into(),
            other => {
                let other = text::excerpt(other);
                return Err(Fault::new(format!(
                    "{other} is not read: save the file with zlib or LZ4, or uncompressed"
                )));
            }
        };
        // Any number of arrays may name one offset.
        budget.spend((available - packed.rest.len()) as u64, ADVICE)?;
        Ok(bytes)
    }

    /// After the number of blocks come their full size, the last one's size or 0 if it is full, and each packed size.
    fn unpack_blocks(
        &self,
        packed: &mut Packed<'_>,
        count: u64,
        budget: &mut Budget,
        expand: fn(&[u8], &mut [u8]) -> bool,
    ) -> Result<Vec<u8>, Fault> {
        let (full, last) = (self.next_size(packed)?, self.next_size(packed)?);
        let last = if last == 0 { full } else { last };
        let sizes = packed.take(count.saturating_mul(self.header.size as u64))?;
        let total = count.checked_sub(1).map_or(0, |others| others.saturating_mul(full).saturating_add(last));
        budget.spend(total, ADVICE)?;
        let mut bytes = filled(0, total as usize)?;
        let mut rest = &mut bytes[..];
        for (number, size) in (1..).zip(sizes.chunks_exact(self.header.size)) {
            let block = packed.take(self.header.bits(size, self.big_endian))?;
            let len = if number == count { last } else { full };
            if !rest.split_off_mut(..len as usize).is_some_and(|own| own.is_empty() || expand(&block, own)) {
                return Err(Fault::new("a compressed block is damaged"));
            }
        }
        Ok(bytes)
    }

    fn next_size(&self, packed: &mut Packed<'_>) -> Result<u64, Fault> {
        Ok(self.header.bits(&packed.take(self.header.size as u64)?, self.big_endian))
    }
}

/// Whether the block filled `bytes` exactly.
fn inflate(block: &[u8], bytes: &mut [u8]) -> bool {
    let mut stream = Decompress::new(true);
    let status = stream.decompress(block, bytes, FlushDecompress::Finish);
    matches!(status, Ok(Status::StreamEnd)) && stream.total_out() == bytes.len() as u64
}

fn lz4(block: &[u8], bytes: &mut [u8]) -> bool {
    lz4_flex::block::decompress_into(block, bytes).is_ok_and(|len| len == bytes.len())
}

impl<'a> Packed<'a> {
    pub fn new(rest: &'a [u8], is_base64: bool) -> Self {
        Self { rest, is_base64, spare: Vec::new() }
    }

    fn take(&mut self, len: u64) -> Result<Cow<'a, [u8]>, Fault> {
        let short = || Fault::new(format!("the data is cut short: it promises {len} more bytes"));
        let len = usize::try_from(len)
            .ok()
            .filter(|&len| len <= self.spare.len() + self.rest.len())
            .ok_or_else(short)?;
        if !self.is_base64 {
            return self.rest.split_off(..len).map(Cow::from).ok_or_else(short);
        }
        let (mut bytes, mut letters) = (std::mem::take(&mut self.spare), Vec::new());
        bytes.try_reserve(len + 3).map_err(io::Error::from)?;
        while bytes.len() < len {
            let wanted = CHUNK.min(4 * (len - bytes.len()).div_ceil(3));
            letters.clear();
            // Writers may encode the sizes apart from the data, so padding can come in the middle.
            while letters.len() < wanted && !(letters.len() % 4 == 0 && letters.ends_with(b"=")) {
                letters.extend(
                    Some(self.rest.split_off_first().ok_or_else(short)?)
                        .filter(|letter| !letter.is_ascii_whitespace()),
                );
            }
            let decoded = BASE64_STANDARD.decode_vec(&letters, &mut bytes);
            decoded
                .map_err(|_| Fault::new("the data is not valid base64, or is shorter than it promises"))?;
        }
        self.spare = bytes.split_off(len);
        Ok(bytes.into())
    }
}
