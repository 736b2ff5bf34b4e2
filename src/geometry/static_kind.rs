//! Contact kinds that are known at compile time.
//!
//! SIMD geometry is inlined whole before it is optimised, and the time for that is quadratic in its size. So the code
//! for other kinds must be left out by a constant, as `KINDS` leaves it out of a kernel.

use crate::types::ContactKind;

/// A [`ContactKind`], or a [`StaticKind`].
pub(crate) trait Kind: Copy {
    /// A bit for each kind that it may be.
    const POSSIBLE: u8;

    fn get(self) -> ContactKind;
}

impl Kind for ContactKind {
    const POSSIBLE: u8 = u8::MAX;

    #[cfg_attr(optimized, inline(always))]
    fn get(self) -> ContactKind {
        self
    }
}

#[derive(Clone, Copy)]
pub(crate) struct StaticKind<const NUMBER: u8>;

impl<const NUMBER: u8> Kind for StaticKind<NUMBER> {
    const POSSIBLE: u8 = 1 << NUMBER;

    #[cfg_attr(optimized, inline(always))]
    fn get(self) -> ContactKind {
        const { ContactKind::from_number(NUMBER) }
    }
}

/// A `match` on a [`Kind`] of the type `K`, which compiles only the arms that it may take. The kinds after `never` do not come here.
macro_rules! match_kind {
    ($kind:ident: $type:ty { $($($taken:ident)|+ => $body:expr,)* } never $($never:ident)|+) => {
        match $kind.get() {
            $($(ContactKind::$taken)|+ => {
                if const { <$type>::POSSIBLE & ($(1 << ContactKind::$taken as u8)|+) != 0 } { $body } else { unreachable!() }
            })*
            $(ContactKind::$never)|+ => unreachable!("{} has a test of its own", $kind.get()),
        }
    };
}
pub(crate) use match_kind;

/// Evaluates `body` with `kind` as a [`StaticKind`]. An arm names the kinds that it takes and the one that they are run as.
/// Put `dispatch!` inside it, so that each kind gets a function of its own.
macro_rules! with_static_kind {
    ($kind:ident => $body:expr; $($($taken:ident)|+ as $constant:ident),*; never $($never:ident)|+) => {
        match $kind {
            $($(ContactKind::$taken)|+ => {
                let $kind = $crate::geometry::static_kind::StaticKind::<{ ContactKind::$constant as u8 }>;
                $body
            })*
            $(ContactKind::$never)|+ => unreachable!("{} has a test of its own", $kind),
        }
    };
}
pub(crate) use with_static_kind;
