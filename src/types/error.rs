//! Everything that can go wrong in a scene or a query.

use std::fmt;

use super::MAX_COORDINATE;
use super::ids::BodyId;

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

    /// A radius or another length is below zero.
    #[error("{element}: {quantity} is {value}, which is negative")]
    #[non_exhaustive]
    Negative { element: Element, quantity: &'static str, value: f32 },

    /// A quaternion or an axis is zero or not finite.
    #[error("{element}: the rotation is zero or not finite")]
    #[non_exhaustive]
    InvalidRotation { element: Element },

    /// A cast's direction, or a character's up, is zero or not finite.
    #[error("{element}: the direction is zero or not finite")]
    #[non_exhaustive]
    InvalidDirection { element: Element },

    /// A character's setting is outside the range that makes sense for it.
    #[error("{element}: {quantity} is {value:?}, but must be {range}")]
    #[non_exhaustive]
    InvalidSetting { element: Element, quantity: &'static str, value: f32, range: &'static str },

    /// A query's region falls on an axis, or has a NaN.
    #[error("the region runs from {lower:?} to {upper:?} in {axis}, but must not fall")]
    #[non_exhaustive]
    InvalidRegion { axis: &'static str, lower: f32, upper: f32 },

    /// A box's lower corner lies above its upper corner.
    #[error("{element}: the lower corner lies above the upper one in {axis}")]
    #[non_exhaustive]
    InvertedBox { element: Element, axis: &'static str },

    /// A slice does not have one entry for each vertex of the body.
    #[error("{body} has {expected} vertices, but {found} {quantity} were given")]
    #[non_exhaustive]
    LengthMismatch { body: BodyId, quantity: &'static str, expected: usize, found: usize },

    /// A triangle or segment names a vertex that its body does not have.
    #[error("{element}: vertex {index} is out of range, since the body has {vertices} vertices")]
    #[non_exhaustive]
    IndexOutOfRange { element: Element, index: u32, vertices: usize },

    /// A periodic box has no extent on an axis, or lies beyond [`MAX_COORDINATE`].
    #[error(
        "the periodic box runs from {lower:?} to {upper:?} in {axis}, but must rise within ±{MAX_COORDINATE:e}"
    )]
    #[non_exhaustive]
    InvalidPeriodicBox { axis: &'static str, lower: f32, upper: f32 },

    /// No longer returned: a periodic box may be of any size.
    #[error(
        "the periodic box is too small: its side in {axis} is {side}, but must be more than twice {reach}, \
         the two largest radii plus the margin"
    )]
    #[non_exhaustive]
    PeriodicBoxTooSmall { axis: &'static str, side: f32, reach: f32 },

    /// The call asks for something that the library does not do.
    #[error("{what} is not supported")]
    #[non_exhaustive]
    Unsupported { what: &'static str },

    /// An option of a query or a scene, such as the margin or the skin, is outside its range.
    #[error("the {option} is {value:?}, but must be {range}")]
    #[non_exhaustive]
    InvalidOption { option: &'static str, value: f32, range: &'static str },

    /// The scene has no body with this id.
    #[error("{body} is not in this scene")]
    #[non_exhaustive]
    UnknownBody { body: BodyId },

    /// The input does not fit in the device's largest buffer.
    #[error("too large for the device: {needed} {what}, where at most {limit} fit")]
    #[non_exhaustive]
    TooLarge { what: &'static str, needed: u64, limit: u64 },

    /// The query found more results than its limit allows, and stopped.
    #[error("more results than the limit of {limit}: check the sizes and the margin, or raise the limit")]
    #[non_exhaustive]
    TooManyContacts { limit: u64 },

    /// A buffer cannot give a body's positions, radii or on/off flags.
    #[error("{body} cannot take its values from this buffer: {reason}")]
    #[non_exhaustive]
    InvalidBuffer { body: BodyId, reason: &'static str },

    /// A position in a buffer is not finite, is beyond [`MAX_COORDINATE`], or is too far from its periodic cell. Or a
    /// radius there is negative, or too large in the same way.
    #[error(
        "{element}: its position in the buffer is not finite, or is beyond ±{MAX_COORDINATE:e} or 10000 widths of a periodic cell; \
         or its radius there is negative, not finite, or in a periodic box above the largest that the host gave the body"
    )]
    #[non_exhaustive]
    BadPosition { element: Element },

    /// A recording's buffers were too small for its contacts or its work.
    #[error("the recording lacked room, with at least {contacts} contacts: call make_room, and record again")]
    #[non_exhaustive]
    NeedsRoom { contacts: u64 },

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

    /// A body's [rings](crate::Filter::rings) join more pairs of vertices than can be listed.
    #[error("{rings} rings join more pairs of vertices than the limit of {limit}: ask for fewer")]
    #[non_exhaustive]
    TooManyRings { rings: u32, limit: u64 },

    /// A periodic cell's vectors are degenerate or out of range.
    #[error("the periodic cell is invalid: {reason}")]
    #[non_exhaustive]
    InvalidCell { reason: &'static str },

    /// A periodic cell is so thin, beside the radii, margin, motion and walls in it, that too many of its images could meet.
    #[error(
        "the periodic cell of world {world} is too thin for the sizes in it: it needs {} × {} × {} images, \
         and the limits are 1001 along one vector and 100000 in all",
        images[0], images[1], images[2]
    )]
    #[non_exhaustive]
    TooManyImages { world: u32, images: [u64; 3] },

    /// A particle lies so many cells away that `f32` no longer places it within one.
    #[error("{element}: it lies more than 10000 cell widths from the periodic cell, so wrap it first")]
    #[non_exhaustive]
    TooFarFromCell { element: Element },

    /// An index names a particle, vertex or box that its body does not have.
    #[error("{element}: there is none, since the body has {count}")]
    #[non_exhaustive]
    UnknownElement { element: Element, count: usize },

    /// The particles to be appended do not have one radius each.
    #[error("{body}: {centres} centres were given to append, but {radii} radii")]
    #[non_exhaustive]
    RadiiMismatch { body: BodyId, centres: usize, radii: usize },

    /// A buffer cannot give the rays or points of a recording.
    #[error("the rays or points cannot be taken from this buffer: {reason}")]
    #[non_exhaustive]
    InvalidQueryBuffer { reason: &'static str },

    /// A ray or point in a buffer has a value that is not finite or is out of range.
    #[error(
        "{element}: its origin in the buffer is not finite or is beyond ±{MAX_COORDINATE:e}, its direction is zero or not finite, \
         or its reach is negative or NaN"
    )]
    #[non_exhaustive]
    BadQuery { element: Element },

    /// A mode does not have one displacement for each vertex of its body.
    #[error("{element}: it has {found} displacements, but the body has {expected} vertices")]
    #[non_exhaustive]
    ModeMismatch { element: Element, expected: usize, found: usize },

    /// There is not one modal coordinate for each of a body's modes.
    #[error("{body}: the number of coordinates is {found}, but that of its modes is {modes}")]
    #[non_exhaustive]
    CoordinatesMismatch { body: BodyId, modes: usize, found: usize },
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
            | Self::Negative { element, .. }
            | Self::InvalidRotation { element }
            | Self::InvalidDirection { element }
            | Self::InvalidSetting { element, .. }
            | Self::BadPosition { element }
            | Self::BadQuery { element }
            | Self::ModeMismatch { element, .. }
            | Self::TooFarFromCell { element }
            | Self::IndexOutOfRange { element, .. }
            | Self::UnknownElement { element, .. }
            | Self::InvertedBox { element, .. } => Some(*element),
            _ => None,
        }
    }
}

/// The piece of input that an [`Error`] is about.
///
/// Indices count from 0. A body that failed to be added has the id that it would have had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are alike in every variant")]
pub enum Element {
    /// A body as a whole.
    #[non_exhaustive]
    Body { body: BodyId },
    /// A particle of a body.
    #[non_exhaustive]
    Particle { body: BodyId, index: usize },
    /// A vertex of a mesh or of strands.
    #[non_exhaustive]
    Vertex { body: BodyId, index: usize },
    /// A segment, as it was given.
    #[non_exhaustive]
    Segment { body: BodyId, index: usize },
    /// A triangle of a mesh.
    #[non_exhaustive]
    Triangle { body: BodyId, index: usize },
    /// A solid box of a body.
    #[non_exhaustive]
    Box { body: BodyId, index: usize },
    /// A cast or probe, by its place in the batch.
    #[non_exhaustive]
    Query { index: usize },
    /// A character, by its place in the batch.
    #[non_exhaustive]
    Character { index: usize },
    /// A box given to the [`Broadphase`](crate::Broadphase).
    #[non_exhaustive]
    Bounds {
        /// 0 for the first or only set, 1 for the second.
        set: usize,
        /// The box's place in the set, from 0.
        index: usize,
    },
    /// A mode of a body, or its coordinate.
    #[non_exhaustive]
    Mode { body: BodyId, index: usize },
    /// What a mode does to one vertex.
    #[non_exhaustive]
    Displacement { body: BodyId, mode: usize, vertex: usize },
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Particle { body, index } => write!(f, "{body}, particle {index}"),
            Self::Body { body } => body.fmt(f),
            Self::Vertex { body, index } => write!(f, "{body}, vertex {index}"),
            Self::Segment { body, index } => write!(f, "{body}, segment {index}"),
            Self::Triangle { body, index } => write!(f, "{body}, triangle {index}"),
            Self::Box { body, index } => write!(f, "{body}, box {index}"),
            Self::Query { index } => write!(f, "query {index}"),
            Self::Character { index } => write!(f, "character {index}"),
            Self::Bounds { set, index } => write!(f, "set {set}, box {index}"),
            Self::Mode { body, index } => write!(f, "{body}, mode {index}"),
            Self::Displacement { body, mode, vertex } => write!(f, "{body}, mode {mode}, vertex {vertex}"),
        }
    }
}
