//! Brings far data near the origin before it is rounded to `f32`.

use std::cell::{Cell, RefCell};

use glam::DVec3;

use super::error::{Fault, push};
use super::scalar::narrow;
use super::text::{self, NumberParser};
use crate::bodies::BodyData;
use crate::geometry::real::widen;

/// Bodies that lie this many times their extent from the origin lose a third of their digits there.
const FAR: f64 = 256.0;

/// A round point amid the bodies, if they lie so far from the origin that `f32` would blur them.
/// Read them again with it as the [`Reader::origin`](super::Reader::origin).
#[doc(alias("recenter", "floating origin"))]
pub fn far_origin<'a>(bodies: impl IntoIterator<Item = &'a BodyData>) -> Option<[f64; 3]> {
    let mut positions =
        bodies.into_iter().flat_map(BodyData::positions).map(|&position| [widen(position); 2]);
    // One point says nothing of a scene's scale.
    let first = [positions.next()?, positions.next()?];
    let [lower, upper] =
        first.into_iter().chain(positions).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
    let (centre, extent) = ((lower + upper) / 2.0, (upper - lower).max_element());
    let distance = centre.abs().max_element();
    // Data that is finer than f32's steps has no extent left.
    let step = 10f64.powf(extent.max(distance * f64::from(f32::EPSILON)).log10().floor());
    let origin = if step < 1.0 {
        (centre * step.recip().round()).round() / step.recip().round()
    } else {
        (centre / step).round() * step
    };
    // As an f32 it is taken exactly from data that is f32 already.
    (distance > FAR * extent && origin.is_finite())
        .then_some((origin.as_vec3().as_dvec3() + DVec3::ZERO).into())
}

/// What is subtracted from the positions of one frame.
pub(super) struct Origin {
    origin: [f64; 3],
    gained_digits: Cell<bool>,
    /// The coordinates so far, before rounding, if they are wanted.
    unrounded: Option<RefCell<Vec<f64>>>,
}

impl Origin {
    pub fn new(origin: [f64; 3]) -> Self {
        Self { origin, gained_digits: Cell::new(false), unrounded: None }
    }

    #[doc(hidden)]
    pub fn keep_unrounded(self, keeps: bool) -> Self {
        Self { unrounded: keeps.then(RefCell::default), ..self }
    }

    /// Drops the last position that was read, for a reader that does not keep it.
    pub fn forget_position(&self) {
        if let Some(mut values) = self.unrounded.as_ref().map(RefCell::borrow_mut) {
            let kept = values.len() - 3;
            values.truncate(kept);
        }
    }

    /// The coordinates of every position, unless rounding changed none.
    pub fn into_unrounded(self) -> Option<Vec<f64>> {
        let values = self.unrounded?.into_inner();
        values.iter().any(|&value| f64::from(value as f32) != value).then_some(values)
    }

    fn record(&self, value: impl FnOnce() -> f64, axis: Option<usize>) -> Result<(), Fault> {
        match self.unrounded.as_ref().filter(|_| axis.is_some()) {
            Some(values) => push(&mut values.borrow_mut(), value() - self.offset(axis)),
            None => Ok(()),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.origin == [0.0; 3]
    }

    pub fn gained_digits(&self) -> bool {
        self.gained_digits.get()
    }

    fn offset(&self, axis: Option<usize>) -> f64 {
        axis.map_or(0.0, |axis| self.origin[axis])
    }

    /// A value that is no position has no `axis`.
    pub fn number(&self, value: f64, name: &str, axis: Option<usize>) -> Result<f32, Fault> {
        let rounded = narrow(value, name)?;
        self.record(|| value, axis)?;
        if self.offset(axis) != 0.0 && f64::from(rounded) != value {
            self.gained_digits.set(true);
        }
        narrow(value - self.offset(axis), name)
    }

    /// As [`number`](Self::number). A text gains nothing if an `f32` has all the digits that it shows.
    pub fn text(
        &self,
        numbers: &mut NumberParser,
        field: &str,
        name: &str,
        axis: Option<usize>,
    ) -> Result<f32, Fault> {
        let rounded = numbers.parse(field, name)?;
        self.record(|| text::parse(field).unwrap_or(rounded.into()), axis)?;
        let Some(value) = (self.offset(axis) != 0.0).then(|| text::parse::<f64>(field)).flatten() else {
            return Ok(rounded);
        };
        let (digits, exponent) = field.split_once(['e', 'E', 'd', 'D']).unwrap_or((field, "0"));
        let decimals = digits.split_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len());
        let last_digit = 10f64.powf(text::parse::<f64>(exponent).unwrap_or(0.0) - decimals as f64);
        if (value - f64::from(rounded)).abs() > 0.501 * last_digit {
            self.gained_digits.set(true);
        }
        narrow(value - self.offset(axis), name)
    }

    /// Takes three words.
    pub fn position<'a>(
        &self,
        numbers: &mut NumberParser,
        words: &mut impl Iterator<Item = &'a str>,
    ) -> Result<[f32; 3], Fault> {
        let mut next = |name, axis| self.text(numbers, words.next().unwrap_or_default(), name, Some(axis));
        Ok([next("x", 0)?, next("y", 1)?, next("z", 2)?])
    }
}
