//! Particle ids, however a file writes them.

use std::hash::{DefaultHasher, Hasher};

use super::text;

/// Headings of the column, less their spaces and underscores, in order of preference.
const NAMES: [&str; 7] = ["id", "ids", "particleid", "particleidentifier", "identifier", "atomid", "pid"];
/// Beyond this an `f64` skips whole numbers.
const MAX_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// The id of a label with U+FFFD is this mark, followed by so many bits of its hash.
const LOSSY_MARK: u64 = 0x80;
const HASH_BITS: u32 = 56;

/// The id column's index among lower-case headings.
pub(super) fn column(names: &[String]) -> Option<usize> {
    NAMES.iter().find_map(|wanted| names.iter().position(|name| is(name, wanted)))
}

/// Where a lower-case name comes in the order of preference, if it names ids.
pub(super) fn rank(name: &str) -> Option<usize> {
    NAMES.iter().position(|wanted| is(name, wanted))
}

fn is(name: &str, wanted: &str) -> bool {
    name.chars().filter(|letter| !" _-".contains(*letter)).eq(wanted.chars())
}

/// `7`, `7.0` and `7e0` are one id, since tables of floats write them so.
pub(super) fn from_text(field: &str) -> u64 {
    let number = || text::parse(field).and_then(whole);
    let label = || match from_label(field.as_bytes()) {
        hash if field.contains(char::REPLACEMENT_CHARACTER) => {
            LOSSY_MARK << HASH_BITS | hash >> (u64::BITS - HASH_BITS)
        }
        hash => hash,
    };
    field.parse().ok().or_else(number).unwrap_or_else(label)
}

/// Whether it is from a label that lost letters in decoding, so that other labels may have the same id.
pub(super) fn is_lossy(id: u64) -> bool {
    id >> HASH_BITS == LOSSY_MARK
}

pub(super) fn from_number(value: f64) -> u64 {
    whole(value).unwrap_or(value.to_bits())
}

pub(super) fn from_label(label: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(label);
    // Without the top bit, it cannot have the mark.
    hasher.finish() >> 1
}

fn whole(value: f64) -> Option<u64> {
    (value.fract() == 0.0 && value.abs() <= MAX_EXACT).then_some(value as i64 as u64)
}
