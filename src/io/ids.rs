//! Particle ids, however a file writes them.

use std::hash::{DefaultHasher, Hasher};

use super::text;

/// Headings of the column, less their spaces and underscores, the most wanted first.
const NAMES: [&str; 7] = ["id", "ids", "particleid", "particleidentifier", "identifier", "atomid", "pid"];
/// Beyond this an `f64` skips whole numbers.
const MAX_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Its place among headings in lower case.
pub(super) fn column(names: &[String]) -> Option<usize> {
    NAMES.iter().find_map(|wanted| names.iter().position(|name| is(name, wanted)))
}

pub(super) fn is_name(name: &str) -> bool {
    NAMES.iter().any(|wanted| is(name, wanted))
}

fn is(name: &str, wanted: &str) -> bool {
    name.chars().filter(|letter| !" _-".contains(*letter)).eq(wanted.chars())
}

/// `7`, `7.0` and `7e0` are one id, since tables of floats write them so.
pub(super) fn from_text(field: &str) -> u64 {
    let number = || text::parse(field).and_then(whole);
    field.parse().ok().or_else(number).unwrap_or_else(|| from_label(field.as_bytes()))
}

pub(super) fn from_number(value: f64) -> u64 {
    whole(value).unwrap_or(value.to_bits())
}

pub(super) fn from_label(label: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(label);
    hasher.finish()
}

fn whole(value: f64) -> Option<u64> {
    (value.fract() == 0.0 && value.abs() <= MAX_EXACT).then_some(value as i64 as u64)
}
