//! Periodic cells of any shape: wrapping positions into one, and finding the images that a query must visit.
//! `shaders/geometry/periodic.wgsl` is the twin of this folder.
//!
//! BVHs hold wrapped positions, and an *image* is a translation between two of those, in whole cell vectors. A *shift*
//! is the same between the caller's own positions, on which every pair is finally decided.

mod cell;
mod stencil;

pub(crate) use cell::{Cell, FRACTION_BITS, KEPT_INSIDE, MAX_WIDTHS_AWAY, UNWRAPPED_OVERHANG};
pub(crate) use stencil::{FractionalBounds, MAX_IMAGES, MAX_IMAGES_ALONG, Stencil, WRAP_ERROR_BOUND};
