//! The arithmetic that geometry is written in, once for `f32`, SIMD lanes and `f64`.
//!
//! Everything that takes a [`Real`] is inlined and avoids closures, or SIMD code would be compiled
//! without its caller's instruction set.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, f32x16, f64x8, mask32x16, mask64x8};
use glam::DVec3;

pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;
    /// Whether it is `f64`, whose exact tests have the precision and the time for finer work.
    const IS_F64: bool = false;

    /// A constant of the same type as `self`.
    fn constant(self, value: f32) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    /// The largest power of two that is at most this positive, normal number.
    fn octave(self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn select(condition: Self::Mask, if_true: Self, if_false: Self) -> Self;
    fn any(condition: Self::Mask) -> bool;
}

macro_rules! inlined {
    ($(fn $name:ident($($parameters:tt)*) -> $result:ty $body:block)*) => {
        $(#[cfg_attr(optimized, inline(always))] fn $name($($parameters)*) -> $result $body)*
    };
}

macro_rules! scalar {
    ($float:ty) => {
        impl Real for $float {
            type Mask = bool;
            const IS_F64: bool = size_of::<Self>() == 8;

            inlined! {
                fn constant(self, value: f32) -> Self { Self::from(value) }
                fn min(self, other: Self) -> Self { if other < self { other } else { self } }
                fn max(self, other: Self) -> Self { if other > self { other } else { self } }
                fn abs(self) -> Self { self.abs() }
                fn sqrt(self) -> Self { self.sqrt() }
                fn octave(self) -> Self { Self::from_bits(self.to_bits() & Self::INFINITY.to_bits()) }
                fn lt(self, other: Self) -> bool { self < other }
                fn le(self, other: Self) -> bool { self <= other }
                fn any(condition: bool) -> bool { condition }
                fn select(condition: bool, if_true: Self, if_false: Self) -> Self {
                    if condition { if_true } else { if_false }
                }
            }
        }
    };
}

scalar!(f32);
scalar!(f64);

macro_rules! lanes {
    ($lanes:ident, $mask:ident, $float:ty) => {
        impl<V: Simd> Real for $lanes<V> {
            type Mask = $mask<V>;
            const IS_F64: bool = <$float>::IS_F64;

            inlined! {
                fn constant(self, value: f32) -> Self { Self::splat(self.simd, <$float>::from(value)) }
                fn min(self, other: Self) -> Self { SimdBase::min(self, other) }
                fn max(self, other: Self) -> Self { SimdBase::max(self, other) }
                fn abs(self) -> Self { SimdBase::abs(self) }
                fn sqrt(self) -> Self { SimdFloat::sqrt(self) }
                fn octave(self) -> Self { Self::from_bits(self.to_bits() & <$float>::INFINITY.to_bits()) }
                fn lt(self, other: Self) -> Self::Mask { self.simd_lt(other) }
                fn le(self, other: Self) -> Self::Mask { self.simd_le(other) }
                fn any(condition: Self::Mask) -> bool { condition.any_true() }
                fn select(condition: Self::Mask, if_true: Self, if_false: Self) -> Self {
                    condition.select(if_true, if_false)
                }
            }
        }
    };
}

lanes!(f32x16, mask32x16, f32);
lanes!(f64x8, mask64x8, f64);

#[derive(Clone, Copy)]
pub(crate) struct Vector<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

impl<T: Real> Vector<T> {
    #[cfg_attr(optimized, inline(always))]
    pub fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    /// The zero vector of the same type as `self`.
    #[cfg_attr(optimized, inline(always))]
    pub fn zero(self) -> Self {
        let zero = self.x.constant(0.0);
        Self::new(zero, zero, zero)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn squared(self) -> T {
        self.dot(self)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn cross(self, Self { x, y, z }: Self) -> Self {
        Self::new(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    /// The largest absolute component.
    #[cfg_attr(optimized, inline(always))]
    pub fn extent(self) -> T {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn select(condition: T::Mask, a: Self, b: Self) -> Self {
        Self::new(
            T::select(condition, a.x, b.x),
            T::select(condition, a.y, b.y),
            T::select(condition, a.z, b.z),
        )
    }
}

impl From<DVec3> for Vector<f64> {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Vector<f64>> for DVec3 {
    fn from(Vector { x, y, z }: Vector<f64>) -> Self {
        Self { x, y, z }
    }
}

pub(crate) fn widen(vector: [f32; 3]) -> DVec3 {
    vector.map(f64::from).into()
}

/// The largest power of two that is at most this positive, normal number.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn octave<T: Real>(value: T) -> T {
    value.octave()
}

/// The nearest `f32` that is not above `value`.
pub(crate) fn rounded_down(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) > value { nearest.next_down() } else { nearest }
}

pub(crate) fn rounded_up(value: f64) -> f32 {
    -rounded_down(-value)
}

impl<T: Real> Add for Vector<T> {
    type Output = Self;

    inlined! { fn add(self, other: Self) -> Self { Self::new(self.x + other.x, self.y + other.y, self.z + other.z) } }
}

impl<T: Real> Sub for Vector<T> {
    type Output = Self;

    inlined! { fn sub(self, other: Self) -> Self { Self::new(self.x - other.x, self.y - other.y, self.z - other.z) } }
}

impl<T: Real> Mul<T> for Vector<T> {
    type Output = Self;

    inlined! { fn mul(self, factor: T) -> Self { Self::new(self.x * factor, self.y * factor, self.z * factor) } }
}

/// What rounded arithmetic shows about a pair.
pub(crate) struct Verdict<T: Real> {
    /// It is not proven to be clear.
    pub possible: T::Mask,
    /// It is proven to be a contact.
    pub certain: T::Mask,
}
