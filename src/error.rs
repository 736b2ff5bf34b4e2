//! Everything that can go wrong in a scene or a query.

use std::fmt;

use crate::{BodyId, MAX_COORDINATE};

/// The result of a call that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The scene is always left as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// A coordinate or radius is NaN or infinite.
    #[error("{element}: {quantity} is {value}, which is not finite")]
    #[non_exhaustive]
    NotFinite { element: Element, quantity: &'static str, value: f32 },

    /// A coordinate or radius is larger in size than [`MAX_COORDINATE`].
    #[error("{element}: {quantity} is {value:e}, beyond the supported range of ±{MAX_COORDINATE:e}")]
    #[non_exhaustive]
    OutOfRange { element: Element, quantity: &'static str, value: f32 },

    /// A radius is below zero.
    #[error("{element}: radius is {value}, which is negative")]
    #[non_exhaustive]
    NegativeRadius { element: Element, value: f32 },

    /// A box's lower corner lies above its upper corner.
    #[error("{element}: the lower corner lies above the upper one in {axis}")]
    #[non_exhaustive]
    InvertedBox { element: Element, axis: &'static str },

    /// A slice does not have one entry for each particle of the body.
    #[error("{body} has {expected} particles, but {found} {quantity} were given")]
    #[non_exhaustive]
    LengthMismatch { body: BodyId, quantity: &'static str, expected: usize, found: usize },

    /// The margin is negative, not finite or above [`MAX_COORDINATE`].
    #[error("the margin is {value:?}, but must be from 0 to {MAX_COORDINATE:e}")]
    #[non_exhaustive]
    InvalidMargin { value: f32 },

    /// The scene has no body with this id.
    #[error("{body} is not in this scene")]
    #[non_exhaustive]
    UnknownBody { body: BodyId },

    /// The input does not fit in the device's largest buffer.
    #[error("too large for the device: {needed} {what}, where at most {limit} fit")]
    #[non_exhaustive]
    TooLarge { what: &'static str, needed: u64, limit: u64 },

    /// The query found more results than its limit allows, and stopped.
    #[error("more contacts than the limit of {limit}: check the radii and margin, or raise the limit")]
    #[non_exhaustive]
    TooManyContacts { limit: u64 },

    /// No GPU, hardware or software, was found.
    #[error(
        "no GPU adapter found ({reason}); install your GPU's driver, or software Vulkan: \
         the package mesa-vulkan-drivers on Debian, Ubuntu and Fedora, vulkan-swrast on Arch"
    )]
    #[non_exhaustive]
    NoAdapter { reason: String },

    /// The GPU was reset, removed or destroyed. Its engine and scenes are of no further use.
    #[error("the GPU device was lost: {reason}")]
    #[non_exhaustive]
    DeviceLost { reason: String },

    /// An allocation failed. A smaller query may still succeed.
    #[error("out of {memory} memory")]
    #[non_exhaustive]
    OutOfMemory { memory: &'static str },

    /// The device could not be opened, or refused its work.
    #[error("the device failed: {reason}")]
    #[non_exhaustive]
    Device { reason: String },
}

impl Error {
    /// Whether the machine failed, rather than the input being at fault.
    pub fn is_device_failure(&self) -> bool {
        matches!(
            self,
            Self::NoAdapter { .. } | Self::DeviceLost { .. } | Self::OutOfMemory { .. } | Self::Device { .. }
        )
    }

    /// The element at fault, if a single one is.
    pub fn element(&self) -> Option<Element> {
        match self {
            Self::NotFinite { element, .. }
            | Self::OutOfRange { element, .. }
            | Self::NegativeRadius { element, .. }
            | Self::InvertedBox { element, .. } => Some(*element),
            _ => None,
        }
    }
}

/// The piece of input that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// A particle of a body.
    Particle {
        /// The body; for one that failed to be added, the id that it would have had.
        body: BodyId,
        /// The particle's place in the body, from 0.
        index: usize,
    },
    /// A box given to the [`Broadphase`](crate::Broadphase).
    Bounds {
        /// 0 for the first or only set, 1 for the second.
        set: usize,
        /// The box's place in the set, from 0.
        index: usize,
    },
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Particle { body, index } => write!(f, "{body}, particle {index}"),
            Self::Bounds { set, index } => write!(f, "set {set}, box {index}"),
        }
    }
}
