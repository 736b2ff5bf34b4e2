//! Checks the guess that the whole numbers which start a frame's unnamed rows are elements, and not x.

use crate::io::error::Fault;
use crate::io::text;

const ATOMIC_NUMBERS: std::ops::RangeInclusive<u64> = 1..=118;

/// What all the rows so far have in common.
pub(super) struct ElementGuess {
    rows: usize,
    are_numbers: bool,
    are_elements: bool,
    /// Whether the second and third columns are whole numbers too, as on a lattice.
    are_whole: bool,
    /// The range of the fourth column, which would be the radius.
    fourth: [f64; 2],
    fourth_is_whole: bool,
}

impl ElementGuess {
    pub fn new() -> Self {
        Self {
            rows: 0,
            are_numbers: true,
            are_elements: true,
            are_whole: true,
            fourth: [f64::MAX, f64::MIN],
            fourth_is_whole: true,
        }
    }

    pub fn add_row(&mut self, fields: &[&str]) -> Result<(), Fault> {
        let &[first, second, third, fourth, ..] = fields else {
            return Ok(());
        };
        let element = first.parse().ok();
        if element.is_none() && text::is_number(first) {
            return Err(unclear());
        }
        let is_whole = |field: &str| field.parse::<i64>().is_ok();
        let value = text::parse(fourth).unwrap_or(0.0);
        self.rows += 1;
        self.are_numbers &= element.is_some();
        self.are_elements &= element.is_none_or(|element| ATOMIC_NUMBERS.contains(&element));
        self.are_whole &= element.is_some() && is_whole(second) && is_whole(third);
        self.fourth = [self.fourth[0].min(value), self.fourth[1].max(value)];
        self.fourth_is_whole &= is_whole(fourth);
        Ok(())
    }

    /// Whether the rows could be `x y z radius` at all.
    pub fn is_doubtful(&self) -> bool {
        self.rows > 0 && self.are_numbers && self.fourth[0] > 0.0
    }

    /// Refuses rows that look as much like `x y z radius`.
    pub fn finish(&self) -> Result<(), Fault> {
        let [min, max] = self.fourth;
        let is_constant = self.rows > 1 && min == max;
        let is_like_radius =
            self.are_whole && !self.fourth_is_whole || is_constant && (self.are_whole || !self.are_elements);
        if min > 0.0 && is_like_radius { Err(unclear()) } else { Ok(()) }
    }
}

pub(super) fn unclear() -> Fault {
    Fault::new("it is unclear which columns are x, y and z: name them all in the comment line")
}
